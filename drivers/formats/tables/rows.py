"""Skeleton files as blocks of rows, one body in each row, and their way into frames."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import NO_FRAMES, ONLY_PERSON, FormatError, Recording
from kinact.drivers.frame import MAX_PEOPLE, Frame, Person

#: Rows parsed at once: enough to spread numpy's overhead, and too few to hold up a paced replay.
BLOCK = 64
#: The most people that one file may name.
MAX_IDS = 100_000
#: A larger id, such as the Kinect v2's, would not survive a JSON parser that has only doubles.
MAX_ID = 2**31 - 1
#: The id of a row that names no person. Should it hold a body after all, that is person 0.
NOBODY = -1
#: Rows of different people within this many seconds are one frame: loggers stamp each row as they write it.
SAME_FRAME = 0.003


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
        self._ids = {"": NOBODY}
        self._taken: set[int] = set()
        self._free = count(1)

    def __getitem__(self, name: str) -> int:
        if name not in self._ids:
            if len(self._ids) >= MAX_IDS:
                raise FormatError(f"it names more than {MAX_IDS} people. Split it into shorter files.")
            # A column with gaps comes out of a data frame as 1.0.
            plain = re.sub(r"[.,]0+$", "", name.strip())
            self._ids[name] = self._new_id(plain) if plain == name else self[plain]
        return self._ids[name]

    def _new_id(self, name: str) -> int:
        number = int(name) if name.isdecimal() and len(name) <= 10 else MAX_ID + 1
        if number > MAX_ID or number in self._taken:
            number = next(free for free in self._free if free not in self._taken)
        self._taken.add(number)
        return number


class SkeletonRecording(Recording):
    """A recording that is read as `Rows`."""

    inputs = frozenset({"skeleton"})

    @abstractmethod
    def _rows(self) -> Iterator[Rows]:
        """The file's rows, in the order of play."""

    def _read(self, start: float) -> Iterator[Frame]:
        origin, time = None, None
        people: dict[int, Person] = {}
        for rows in self._rows():
            if not np.isfinite(rows.times).all():
                raise FormatError("one of its times is not a number. Remove that line.")
            origin = rows.times[0] if origin is None else origin
            for now, person in _bodies(rows, origin):
                if time is None:
                    time = now
                elif (
                    rows.ids is None or not abs(now - time) <= SAME_FRAME or (person and person.id in people)
                ):
                    yield Frame(time, tuple(people.values()))
                    time, people = now, {}
                if person:
                    people[person.id] = person
                    if len(people) > MAX_PEOPLE:
                        raise FormatError(f"more than {MAX_PEOPLE} people share the frame at {time:.3f} s.")
        if time is None:
            raise FormatError(NO_FRAMES)
        yield Frame(time, tuple(people.values()))


def _bodies(rows: Rows, origin: float) -> Iterator[tuple[float, Person | None]]:
    """Each row's time since `origin`, and its person if tracked."""
    with np.errstate(over="ignore", invalid="ignore"):
        joints = rows.joints.astype(np.float32, order="C")
        times = np.round(rows.times - origin, 9)
        confidence = None if rows.confidence is None else rows.confidence.astype(np.float32)
    tracked = (np.isfinite(joints) & (joints != 0)).any(axis=(1, 2))
    for time, number, known, body, trust in zip(
        times.tolist(),
        repeat(ONLY_PERSON) if rows.ids is None else np.maximum(rows.ids, 0).tolist(),
        tracked.tolist(),
        joints,
        repeat(None) if confidence is None else np.nan_to_num(confidence).clip(0, 1),
        strict=False,
    ):
        yield time, Person(number, body, trust) if known else None
