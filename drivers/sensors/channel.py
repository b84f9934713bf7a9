"""What passes between the daemon and a driver's process.

The child gets a pickled `Job` on its standard input and answers with a line of JSON for each event. Frames
go through slots of shared memory, used in turn: `Delivered` lends one to the daemon, which gives it back
with the byte `SLOT_FREE`. The memory has no name in any file system, so it cannot outlive the two processes.
"""

import mmap
import os
import sys
import tempfile
import uuid
from dataclasses import dataclass

import msgspec

from kinact.drivers.frame import Frame, Input
from kinact.drivers.network.codec import MAX_FRAME_BYTES, decode_frame, encode_frame
from kinact.drivers.sensors.driver import Driver, Step

SLOTS = 4
#: Address space only: pages that no frame reaches cost nothing.
SIZE = SLOTS * MAX_FRAME_BYTES

#: The daemon's side of the talk: a slot comes back, and the two answers to `Found`.
SLOT_FREE, OPEN, LEAVE = b".", b"y", b"n"


class Looking(msgspec.Struct, tag=True):
    """A sign of life, while it is too early to open a sensor or to call it absent."""


class Absent(msgspec.Struct, tag=True):
    """No sensor was found. `errors` holds the drivers that could not look, by their index in the job."""

    errors: dict[int, str]


class Found(msgspec.Struct, tag=True):
    """The driver of this index has found a sensor, and asks whether it may open it."""

    index: int
    name: str
    serial: str | None


class Trying(msgspec.Struct, tag=True):
    """How far the driver has come in opening its sensor."""

    step: Step


class Started(msgspec.Struct, tag=True):
    """The first frame follows."""

    name: str
    inputs: frozenset[Input]


class Delivered(msgspec.Struct, tag=True):
    """A slot holds a frame. `skipped` frames before it found no free slot."""

    slot: int
    size: int
    skipped: int


class Trouble(msgspec.Struct, tag=True):
    """Why no frames come. It is `final` if the driver has given up."""

    reason: str
    final: bool = False


Event = Looking | Absent | Found | Trying | Started | Delivered | Trouble


@dataclass(frozen=True)
class Job:
    """Stream from the first of `drivers` to find its sensor. One already attached gets `backoff` seconds."""

    drivers: tuple[Driver, ...]
    backoff: float
    #: Seconds that a sensor which is slow to appear gets before it counts as absent.
    patience: float
    rotation: int
    memory: int | str


class Slots:
    """The shared memory: new, or the one whose `handle` (a descriptor, or on Windows a name) is given."""

    def __init__(self, handle: int | str | None = None) -> None:
        self.handle: int | str
        if sys.platform == "win32":
            self.handle = handle or f"kinact-{uuid.uuid4().hex}"
            self._memory = mmap.mmap(-1, SIZE, str(self.handle))
        else:
            self.handle = _nameless_file() if handle is None else int(handle)
            self._memory = mmap.mmap(self.handle, SIZE)

    def write(self, slot: int, frame: Frame) -> int:
        """Copy `frame` into a slot, and return its size."""
        self._memory.seek(slot * MAX_FRAME_BYTES)
        return sum(self._memory.write(piece) for piece in encode_frame(frame))

    def read(self, slot: int, size: int) -> Frame:
        """Copy a frame out of a slot."""
        start = slot * MAX_FRAME_BYTES
        return decode_frame(memoryview(self._memory)[start : start + size])

    def close(self) -> None:
        """Give the memory back."""
        self._memory.close()
        if isinstance(self.handle, int):
            os.close(self.handle)


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("kinact-frames")
    else:
        descriptor, path = tempfile.mkstemp()
        os.unlink(path)  # noqa: PTH108
    os.ftruncate(descriptor, SIZE)
    return descriptor
