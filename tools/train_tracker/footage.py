"""Real depth with the Kinect SDK's skeletons, from UTD-MHAD."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.datasets import numbers
from kinact.drivers import skeleton as sk
from kinact.drivers.formats import open_recording
from kinact.drivers.frame import Frame

#: The subjects who have depth.
SUBJECTS = (1, 2, 3, 4, 5, 6)
#: Depth runs this many frames behind the skeletons: mostly two.
LAGS = (1, 2, 3)


@dataclass(frozen=True)
class Take:
    """One clip's depth frames, and its skeletons (T, 20, 3) as they were stored."""

    action: int
    subject: int
    frames: list[Frame]
    joints: NDArray[np.float32]

    def pairs(self, lag: int) -> list[tuple[Frame, NDArray[np.float32]]]:
        """Each depth frame that shows someone, with the skeleton of `lag` frames before."""
        return [pair for pair in zip(self.frames[lag:], self.joints, strict=False) if pair[0].people]

    def best_lag(self) -> int:
        """The lag that puts the hands nearest to the measured surface."""
        clouds = [cloud(frame)[::3] if frame.people else np.zeros((1, 3)) for frame in self.frames]
        hands = self.joints[: len(clouds) - max(LAGS), [sk.HAND_LEFT, sk.HAND_RIGHT], None]

        def miss(lag: int) -> float:
            gaps = (((a - b) ** 2).sum(-1).min(-1) for a, b in zip(hands, clouds[lag:], strict=False))
            return float(np.sqrt(list(gaps)).clip(max=0.15).mean())

        return min(LAGS, key=miss)


def cloud(frame: Frame) -> NDArray[np.float32]:
    """The points (N, 3), in metres, of the first person in a frame."""
    mask = frame.people[0].mask
    patch = mask.cut(frame.depth)
    v, u = np.nonzero(patch)
    return frame.intrinsics.unproject(u + mask.left, v + mask.top, patch[v, u] / 1000).astype(np.float32)


def skeletons(path: Path) -> NDArray[np.float32]:
    """The first person's joints (T, 20, 3) in the frames of a recording that have any."""
    people = (frame.people[0] for frame in open_recording(path).frames() if frame.people)
    return np.array([person.joints for person in people], np.float32).reshape(-1, sk.JOINTS, 3)


def takes(subjects: Iterable[int]) -> Iterator[Take]:
    folder = data_folder("utd-mhad")
    for subject in subjects:
        for path in sorted((folder / "depth").glob(f"a*_s{subject}_*.mat")):
            joints = skeletons(folder / "skeleton" / path.name.replace("depth", "skeleton"))
            yield Take(numbers(path.stem)[0], subject, list(open_recording(path).frames()), joints)
