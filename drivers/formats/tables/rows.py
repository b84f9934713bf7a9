"""Skeleton files as blocks of rows, one body in each row, and their way into frames."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import NO_FRAMES, ONLY_PERSON, FormatError, Recording
from kinact.drivers.frame import MAX_PEOPLE, Frame, Person
from kinact.drivers.layouts import likely_layout
from kinact.drivers.timing import SAME_FRAME, find_origin, without_strays

#: The most people that one file may name.
MAX_IDS = 100_000
#: A larger id, such as the Kinect v2's, would not survive a JSON parser that has only doubles.
MAX_ID = 2**31 - 1
#: The id of a row that names no person. Should it hold a body after all, that is person 0.
NOBODY = -1


class Rows(NamedTuple):
    """Seconds (N,) from any origin, joints (N, 20, 3) in metres, confidence (N, 20) and person ids (N,).

    A body of zeros or NaN is not tracked. Without `ids` there is one person, and each row is a frame.
    `lines` says where in the file each row is, for messages.
    """

    times: NDArray[np.float64]
    joints: NDArray[np.floating]
    confidence: NDArray[np.floating] | None = None
    ids: NDArray[np.int64] | None = None
    lines: Sequence[int] | None = None


class PersonIds(dict[str, int]):
    """Gives each name of a person in a file an integer: its own if it is a small one."""

    def __init__(self) -> None:
        super().__init__({"": NOBODY})
        self._taken: set[int] = set()
        self._free = count(1)

    def __missing__(self, name: str) -> int:
        if len(self) >= MAX_IDS:
            raise FormatError(f"it names more than {MAX_IDS} people. Split it into shorter files.")
        # A column with gaps comes out of a data frame as 1.0.
        plain = re.sub(r"[.,]0+$", "", name.strip())
        self[name] = self._new_id(plain) if plain == name else self[plain]
        return self[name]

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
        blocks = self._rows()
        if (first := next(blocks, None)) is None:
            raise FormatError(NO_FRAMES)
        origin, counted, alone = find_origin(first.times.tolist()), count(1), first.ids is None
        bodies = chain.from_iterable(_bodies(rows, origin, counted) for rows in chain([first], blocks))
        time = None
        people: tuple[Person, ...] = ()
        for now, person, _ in without_strays(bodies, lambda body: self._drop(body[2])):
            if time is None:
                time = now
            elif alone or not -SAME_FRAME <= now - time <= SAME_FRAME or _is_among(person, people):
                yield Frame(time, people)
                time, people = now, ()
            if person is not None:
                people += (person,)
                if len(people) > MAX_PEOPLE:
                    raise FormatError(f"more than {MAX_PEOPLE} people share the frame at {time:.3f} s.")
        if time is None:
            raise FormatError(NO_FRAMES)
        yield Frame(time, people)


def refuse_wrong_order(joints: NDArray, layout: str, fields: str = "") -> None:
    """Refuse bodies (N, J, 3) that are human in another layout, but not in this one."""
    if (likely := likely_layout(joints, layout)) != layout:
        raise FormatError(
            f"its joints make no body in the order of {layout}, but do in that of {likely}. "
            f"Name that in --read layout=..., as in --read layout={likely}{fields}."
        )


def _is_among(person: Person | None, people: tuple[Person, ...]) -> bool:
    return person is not None and any(other.id == person.id for other in people)


def _bodies(rows: Rows, origin: float, counted: Iterator[int]) -> Iterator[tuple[float, Person | None, int]]:
    """Each row's time since `origin`, its person if tracked, and its line or else its count."""
    with np.errstate(over="ignore", invalid="ignore"):
        joints = rows.joints.astype(np.float32, order="C")
        times = np.round(rows.times - origin, 9)
        trust = (
            None if rows.confidence is None else np.nan_to_num(rows.confidence.astype(np.float32)).clip(0, 1)
        )
    ids = repeat(ONLY_PERSON) if rows.ids is None else np.maximum(rows.ids, 0).tolist()
    people: list[Person | None] = list(
        map(Person, ids, joints, repeat(None) if trust is None else trust, strict=False)
    )
    for index in np.flatnonzero(~(np.isfinite(joints) & (joints != 0)).any(axis=(1, 2))).tolist():
        people[index] = None
    return zip(times.tolist(), people, rows.lines or counted, strict=False)
