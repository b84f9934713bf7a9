"""What all readers have in common."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from kinact.drivers.arrays import Arrays, gather
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.frame import Frame, Input
from kinact.drivers.timing import running_on

log = logging.getLogger(__name__)

#: The rate of every Kinect, and so of a file that tells nothing else.
DEFAULT_FPS = 30.0
#: The id of the person in a file that does not number its people.
ONLY_PERSON = 1
#: Bytes that a format is recognised by.
HEAD = 1 << 14
#: How many of a file's stray times are named.
NAMED_STRAYS = 5
NO_FRAMES = "it holds no frames. Record or copy it again."


class FormatError(Exception):
    """What is wrong with a file's content, and the remedy. `reading` adds the file's name."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the failures of reading `path` into the message that users see."""
    try:
        yield
    except FormatError as error:
        raise KinactError(f"{path}: {error}") from error
    except FileNotFoundError as error:
        raise KinactError(f"{error.filename or path} does not exist. Check the path.") from error
    except OSError as error:
        raise KinactError(f"{path} could not be read: {error.strerror or error}.") from error


@dataclass(frozen=True)
class Probe:
    """What a format is recognised by: a file's first bytes, or a folder, whose `head` is empty."""

    path: Path
    head: bytes
    options: ReadOptions

    @classmethod
    def of(cls, path: Path, options: ReadOptions) -> Probe:
        if path.is_dir():
            return cls(path, b"", options)
        if path.exists() and not path.is_file():
            raise FormatError("it is a pipe or a device. Save the recording to a file first.")
        with path.open("rb") as file:
            return cls(path, file.read(HEAD), options)

    @property
    def is_text(self) -> bool:
        return bool(self.head) and b"\0" not in self.head

    @cached_property
    def text(self) -> str:
        """The beginning as text, without the blanks around it."""
        return self.head.decode("utf-8-sig", errors="replace").strip()

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank, or one empty line."""
        return [line for line in self.text.splitlines() if line.strip()] or [""]


class Recording(ABC):
    """A file or folder of frames. Opening one reads only its beginning."""

    format: str
    inputs: frozenset[Input]
    #: What messages call the place of a frame in the file.
    row_name = "frame"
    #: What to tell the user if nobody is found in it.
    nobody_hint = "`kinact info` shows how the file is read."

    def __init__(self, path: Path) -> None:
        self.path = path
        #: How the file was understood, for `kinact info`.
        self.notes: dict[str, str] = {}
        self._strays: list[int] = []

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        """Whether a file or folder is of this format. Those in the registry are then given (path, options)."""
        return False

    @abstractmethod
    def _read(self, start: float) -> Iterator[Frame]:
        """The frames in order. Raises FormatError at a fault."""

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """Stream the frames as they were recorded: neither cleaned nor tracked.

        A reader may leave out frames before `start` seconds, where that saves work.
        """
        with reading(self.path):
            yield from self._read(start)

    def _drop(self, row: int) -> None:
        """Say that a row is left out for its stray time: once, however often the file is read."""
        if row in self._strays or len(self._strays) > NAMED_STRAYS:
            return
        self._strays.append(row)
        more = " and more" * (len(self._strays) > NAMED_STRAYS)
        named = ", ".join(map(str, sorted(self._strays)))
        self.notes["dropped"] = f"{self.row_name} {named}{more}, for a time that does not fit its neighbours'"
        log.warning(
            "%s: %s %d is dropped, as its time does not fit its neighbours'.%s",
            *(self.path, self.row_name, row, " Further ones are not named." * bool(more)),
        )

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def arrays(self, person: int | None = None, depth: bool = True) -> Arrays:
        """All frames at once: `times` (T,), one person's `joints` (T, 20, 3) and, if wanted, `depth` (T, H, W).

        `person` is an id, which is needed only if several people are in view together.
        """
        return gather(running_on(self.frames()), str(self.path), person, "skeleton" in self.inputs, depth)

    @cached_property
    def duration(self) -> float:
        """The time of the latest frame, in seconds."""
        return duration_of(self.frames())

    def describe(self) -> dict[str, Any]:
        """How the file was understood and what it holds, as plain values. Reads all of it."""
        count, tracked, duration = 0, 0, 0.0
        people: set[int] = set()
        for frame in running_on(self.frames()):
            count += 1
            tracked += any(person.joints is not None for person in frame.people)
            duration = max(duration, frame.time)
            people.update(person.id for person in frame.people)
        return {
            "file": str(self.path),
            "format": self.format,
            "inputs": sorted(self.inputs),
            "frames": count,
            "frames_with_skeleton": tracked,
            "duration": round(duration, 3),
            "fps": round((count - 1) / duration, 2) if duration else None,
            # Nobody has looked for the people in a raw room yet.
            "people": len(people) if people or "depth" not in self.inputs else None,
            **self.notes,
        }


def duration_of(frames: Iterable[Frame]) -> float:
    """The time of the latest of these frames in seconds, which runs on where their clock restarts."""
    return max((frame.time for frame in running_on(frames)), default=0.0)


def assumed_rate(fps: float) -> str:
    """The note on the clock of a file that has none."""
    return f"none in the file: {fps:g} frames a second (--read fps=...)"
