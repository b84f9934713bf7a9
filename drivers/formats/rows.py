"""Skeleton files as blocks of rows, one body in each row, and their way into frames."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import ONLY_PERSON, FormatError, Recording
from kinact.drivers.frame import MAX_PEOPLE, Frame, Person

#: Rows parsed at once: enough to spread numpy's overhead, and too few to hold up a paced replay.
BLOCK = 64
#: The most people that one file may name.
MAX_IDS = 100_000
#: A larger id, such as the Kinect v2's, would not survive a JSON parser that has only doubles.
MAX_ID = 2**31 - 1


class Rows(NamedTuple):
    """Seconds (N,) from any origin, joints (N, 20, 3) in metres, confidence (N, 20) and person ids (N,).

    A body of zeros or NaN is not tracked. Without `ids` there is one person, and each row is a frame.
    """

    times: NDArray[np.float64]
    joints: NDArray[np.floating]
    confidence: NDArray[np.floating] | None = None
    ids: NDArray[np.int64] | None = None


class PersonIds:
    """Gives each name of a person in a file an integer: its own if it is a small one."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._taken: set[int] = set()
        self._free = 1

    def __getitem__(self, name: str) -> int:
        if name not in self._ids:
            if len(self._ids) >= MAX_IDS:
                raise FormatError(f"it names more than {MAX_IDS} people. Split it into shorter files.")
            while self._free in self._taken:
                self._free += 1
            own = (
                name.isdecimal() and len(name) <= 10 and int(name) <= MAX_ID and int(name) not in self._taken
            )
            self._ids[name] = int(name) if own else self._free
            self._taken.add(self._ids[name])
        return self._ids[name]


class SkeletonRecording(Recording):
    """A recording that is read as `Rows`."""

    inputs = frozenset({"skeleton"})

    @abstractmethod
    def _rows(self) -> Iterator[Rows]:
        """The file's rows, in the order of play."""

    def _read(self, start: float) -> Iterator[Frame]:
        origin, time = None, None
        seen: dict[int, Person | None] = {}
        for rows in self._rows():
            if origin is None and len(rows.times):
                origin = rows.times[0]
            for now, number, person in _bodies(rows, origin or 0.0):
                if time is not None and (now != time or number in seen):
                    yield Frame(time, tuple(filter(None, seen.values())))
                    seen = {}
                time, seen[number] = now, person
                if len(seen) > MAX_PEOPLE:
                    raise FormatError(f"more than {MAX_PEOPLE} people share the frame at {time:.3f} s.")
        if time is None:
            raise FormatError("it holds no frames. Record it again.")
        yield Frame(time, tuple(filter(None, seen.values())))


def _bodies(rows: Rows, origin: float) -> Iterator[tuple[float, int, Person | None]]:
    """Each row's time since `origin`, its person's id, and the person if tracked."""
    with np.errstate(over="ignore", invalid="ignore"):
        joints = rows.joints.astype(np.float32, order="C")
        times = np.round(rows.times - origin, 9)
        confidence = None if rows.confidence is None else rows.confidence.astype(np.float32)
    tracked = (np.isfinite(joints) & (joints != 0)).any(axis=(1, 2))
    for time, number, known, body, trust in zip(
        times.tolist(),
        repeat(ONLY_PERSON) if rows.ids is None else rows.ids.tolist(),
        tracked.tolist(),
        joints,
        repeat(None) if confidence is None else np.nan_to_num(confidence).clip(0, 1),
        strict=False,
    ):
        yield time, number, Person(number, body, trust) if known else None
