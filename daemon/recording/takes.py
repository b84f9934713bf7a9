"""Examples of a gesture, captured from a stream and saved as ordinary training data."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import check_label
from kinact.drivers.frame import Frame
from kinact.models.motion import motion_span

#: Seconds of rest that a trimmed take keeps on either side of its motion.
REST = 0.4
#: The performer is the nearest of those who were seen in this share of the best-seen person's frames.
PRESENCE = 0.8
#: With fewer frames than this there is no motion to judge.
MIN_FRAMES = 5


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
        times = np.array([frame.time for frame in self.frames])
        return motion_span(times, np.array([frame.people[0].joints for frame in self.frames]))

    def trimmed(self) -> tuple[float, float] | None:
        """The part to keep: the motion with a little rest on either side."""
        motion = self.motion()
        return motion and (max(motion[0] - REST, 0.0), min(motion[1] + REST, self.duration))

    def save(self, folder: Path, label: str, span: tuple[float, float] | None = None) -> Path:
        """Write the take, or a span of it in seconds, to a new file in `folder/label/`."""
        start, end = span or (0.0, self.duration)
        frames = _from_zero(frame for frame in self.frames if start <= frame.time <= end)
        if len(frames) < MIN_FRAMES:
            raise KinactError(f"{start:.2f} s to {end:.2f} s is too short for an example. Keep more of it.")
        folder = label_folder(folder, label)
        taken = {path.stem for path in folder.iterdir()}
        stem = next(stem for number in itertools.count(1) if (stem := f"take-{number:03}") not in taken)
        path = folder / (stem + (".csv" if frames[0].depth is None else ".mcap"))
        write_recording(path, frames)
        return path


def label_folder(folder: Path, label: str) -> Path:
    """The folder of a label's examples, made if need be."""
    folder /= check_label(label)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KinactError(f"The folder {folder} cannot be made: {error.strerror}. Choose another.") from error
    return folder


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
