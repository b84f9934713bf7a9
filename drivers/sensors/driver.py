"""What a live driver must provide."""

import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import ClassVar

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Input

#: The longest that a driver should wait for its library at a time, in seconds.
WAIT = 0.2


class Driver(ABC):
    """One sensor through one vendor's library.

    It is made in the daemon, which calls only `check_library`, and then pickled to a process of its own,
    where it is free to crash, hang or exit. Failures that it can explain are `KinactError`s.
    """

    #: For people to read. `frames` may add what it learns, such as a serial number.
    name: str
    inputs: ClassVar[frozenset[Input]]

    @abstractmethod
    def check_library(self) -> None:
        """Raise, with the way to install it, if the library is missing. Runs none of its code."""

    @abstractmethod
    def attached(self) -> bool:
        """Whether the sensor is plugged in. Asked twice a second, so it must be cheap."""

    @abstractmethod
    def frames(self) -> Generator[Frame | str]:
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


def require_module(name: str, remedy: str) -> None:
    """Raise unless a vendor's Python package is installed, without importing it."""
    if importlib.util.find_spec(name) is None:
        raise KinactError(f"{name} is not installed. {remedy}")
