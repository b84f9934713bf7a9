"""What a live driver must provide."""

import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Input
from kinact.drivers.sensors.usb import UsbModel

#: The longest that a driver should wait for its library at a time, in seconds.
WAIT = 0.2


@dataclass(frozen=True)
class Step:
    """What a driver is about to try, for libraries that crash or fall silent instead of reporting errors."""

    #: What the user is told if no frame ever follows.
    failure: str
    #: The driver's `variant` for the next try in that case: "" for its first, or None for the same.
    next_variant: str | None = None


class Driver(ABC):
    """One sensor through one vendor's library.

    It is made in the daemon, which calls only `check_library`, and then pickled to a process of its own,
    where it is free to crash, hang or exit. Failures that it can explain are `KinactError`s.
    """

    #: For people to read. `frames` may add what it learns, such as a serial number.
    name: str
    inputs: ClassVar[frozenset[Input]]
    #: The sensor on the command line, and in sentences.
    source: ClassVar[str] = "sensor"
    title: ClassVar[str] = "sensor"
    #: The values of `sys.platform` that it serves.
    platforms: ClassVar[tuple[str, ...]] = ("linux", "darwin", "win32")
    #: Its table under `[driver]`, if it has settings, and the struct that holds them.
    table: ClassVar[str | None] = None
    Config: ClassVar[Any] = None
    #: How the sensor shows on Linux, for `doctor`.
    usb: ClassVar[UsbModel | None] = None
    #: Whether `attached` may deny a healthy sensor for the first seconds.
    slow_to_appear: ClassVar[bool] = False

    #: Which unit `attached` found, to be locked. None if processes can share it.
    serial: str | None = None
    #: Which way of opening it to try, as an earlier `Step` named it.
    variant = ""

    def __init__(self, config: Any = None) -> None:
        self.config = config

    def inputs_at(self, rotation: int) -> frozenset[Input]:
        """What it delivers when mounted so. An SDK finds no bodies in a turned image."""
        return self.inputs - {"skeleton"} if rotation else self.inputs

    @abstractmethod
    def check_library(self) -> None:
        """Raise, with the way to install it, if the library is missing. Runs none of its code."""

    @abstractmethod
    def attached(self) -> bool:
        """Whether the sensor is plugged in. Asked twice a second, so it must be cheap."""

    @abstractmethod
    def frames(self) -> Generator[Frame | str | Step]:
        """Open the sensor, yield its frames with any origin of time, and close it when closed.

        Whenever a wait brings no frame, yield what is missing, in words: that is what the user is told
        if it lasts.
        """


class TickClock:
    """Seconds from a 32-bit counter that wraps."""

    def __init__(self, ticks_per_second: int) -> None:
        self._rate = ticks_per_second
        self._ticks: int | None = None

    def seconds(self, counter: int) -> float:
        """The time nearest to the previous one that the counter can stand for."""
        previous = counter if self._ticks is None else self._ticks
        self._ticks = previous + (counter - previous + 2**31) % 2**32 - 2**31
        return self._ticks / self._rate


def choose_serial(serials: Sequence[str], wanted: str | None) -> str | None:
    """The wanted one of the attached sensors, by default the first, or None if there is none at all."""
    if serials and wanted is not None and wanted not in serials:
        raise KinactError(f"none has the serial number {wanted}. Attached: {', '.join(serials)}.")
    return (wanted or serials[0]) if serials else None


def require_module(name: str, remedy: str) -> None:
    """Raise unless a vendor's Python package is installed, without importing it."""
    if importlib.util.find_spec(name) is None:
        raise KinactError(f"{name} is not installed. {remedy}")
