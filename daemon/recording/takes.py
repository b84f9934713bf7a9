"""Examples of a gesture, captured from a stream and saved as ordinary training data."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.daemon.config import Config, ConsoleConfig
from kinact.drivers import skeleton
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import BACKGROUND, check_label
from kinact.drivers.frame import Frame
from kinact.models.motion import motion_span

#: Seconds of rest that a trimmed take keeps on either side of its motion.
REST = 0.4
#: The performer is the nearest of those who were seen in this share of the best-seen person's frames.
PRESENCE = 0.8
#: With fewer frames than this there is no motion to judge.
MIN_FRAMES = 5
#: Someone whose head, hand or foot is this many metres from where it was at first is not back at rest.
AWAY = 0.25
#: Seconds of stillness that a take keeps if it ends away from rest, as a held pose does.
HOLD = 2.0
#: Where `kinact record` saves takes, unless it is told otherwise.
RECORD_FOLDER = Path("data")

_ENDS = [skeleton.HEAD, skeleton.WRIST_LEFT, skeleton.WRIST_RIGHT, skeleton.ANKLE_LEFT, skeleton.ANKLE_RIGHT]


class Take:
    """One performer's frames, with time counted from the first. Bystanders are left out.

    The frames must have been through `Perception`. Raises KinactError if nobody in them has a skeleton.
    """

    def __init__(self, frames: Sequence[Frame]) -> None:
        performer = _performer(frames)
        own = [(frame, person) for frame in frames for person in frame.people if person.id == performer]
        own = [(frame, person) for frame, person in own if person.joints is not None]
        self.frames = _from_zero(replace(frame, people=(person,), cut=False) for frame, person in own)

    @property
    def duration(self) -> float:
        return self.frames[-1].time

    def motion(self) -> tuple[float, float] | None:
        """When the performer began and ceased to move, or None if they never did."""
        return motion_span(*_arrays(self.frames))

    def is_away(self, time: float) -> bool:
        """Whether the performer's pose at this time differs from the first. A step aside does not count."""
        times, joints = _arrays(self.frames)
        ends = joints[:, _ENDS] - joints[:, [skeleton.HIP_CENTER]] * (1, 0, 1)
        last = max(int(np.searchsorted(times, time, side="right")), MIN_FRAMES)
        moved = np.median(ends[last - MIN_FRAMES : last], axis=0) - np.median(ends[:MIN_FRAMES], axis=0)
        return bool(np.linalg.norm(moved, axis=1).max() > AWAY)

    def trimmed(self) -> tuple[float, float] | None:
        """The part to keep: the motion with a little rest on either side, or with the pose that it ends in."""
        motion, after = self.motion(), HOLD if self.is_away(self.duration) else REST
        return motion and (max(motion[0] - REST, 0.0), min(motion[1] + after, self.duration))

    def save(self, folder: Path, label: str, span: tuple[float, float] | None = None) -> Path:
        """Write the take, or a span of it in seconds, to a new file in `folder/label/`."""
        start, end = span or (0.0, self.duration)
        frames = _from_zero(frame for frame in self.frames if start <= frame.time <= end)
        if len(frames) < MIN_FRAMES:
            raise KinactError(f"{start:.2f} s to {end:.2f} s is too short for an example. Keep more of it.")
        if label != BACKGROUND and motion_span(*_arrays(frames)) is None and not self.is_away(end):
            raise KinactError(
                f"Nothing moves from {start:.2f} s to {end:.2f} s. Keep the part with the gesture."
            )
        path = next_take(label_folder(folder, label), self.suffix)
        write_recording(path, frames)
        return path

    @property
    def suffix(self) -> str:
        """That of a format which holds all of the take."""
        return ".csv" if self.frames[0].depth is None else ".mcap"


def next_take(folder: Path, suffix: str) -> Path:
    """The first name of a take that is free in this folder."""
    taken = {path.stem for path in folder.glob("take-*")}
    stem = next(stem for number in itertools.count(1) if (stem := f"take-{number:03}") not in taken)
    return folder / (stem + suffix)


def holds_takes(folder: Path) -> bool:
    return any(folder.glob("[!.]*/take-[0-9][0-9][0-9].*"))


def record_folder(config: Config) -> Path:
    """Where `kinact record` saves takes: in the console's folder, if the settings name one."""
    return RECORD_FOLDER if config.console.data == ConsoleConfig().data else config.console.data


def example_folders(config: Config) -> list[Path]:
    """The console's folder, and that of `kinact record` if it has saved any takes there."""
    return list(dict.fromkeys([config.console.data, *filter(holds_takes, [record_folder(config)])]))


def spelling(text: str, folders: Iterable[Path]) -> str:
    """The label that this text stands for. `Wave` joins the examples of `wave`, as it would on macOS."""
    label = check_label(text)
    taken = [path.name for folder in folders for path in folder.glob("*/") if any(path.glob("[!.]*"))]
    return label if label in taken else next((t for t in taken if t.casefold() == label.casefold()), label)


def label_folder(folder: Path, label: str) -> Path:
    """The folder of a label's examples, made if need be."""
    folder /= check_label(label)
    with suppress(OSError):
        folder.rmdir()  # Where letter case does not count, an empty one would impose its spelling.
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KinactError(f"The folder {folder} cannot be made: {error.strerror}. Choose another.") from error
    return folder


def _arrays(frames: Sequence[Frame]) -> tuple[NDArray, NDArray]:
    return np.array([frame.time for frame in frames]), np.array([frame.people[0].joints for frame in frames])


def _performer(frames: Sequence[Frame]) -> int:
    distances = defaultdict(list)
    for frame in frames:
        for person in frame.people:
            if person.joints is not None:
                distances[person.id].append(np.linalg.norm(person.joints[0]))
    most = max(map(len, distances.values()), default=0)
    if most < MIN_FRAMES:
        raise KinactError("Nobody was in view. Stand 2 to 3 m from the sensor, and face it.")
    present = [id for id in distances if len(distances[id]) >= PRESENCE * most]
    return min(present, key=lambda id: float(np.median(distances[id])))


def _from_zero(frames: Iterable[Frame]) -> list[Frame]:
    frames = list(frames)
    return [replace(frame, time=frame.time - frames[0].time) for frame in frames]
