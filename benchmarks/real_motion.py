"""Real walks and falls as joints (T, 20, 3) at 30 Hz in room coordinates, to be rendered as bodies.

`parity` picks the odd subjects (1), who may be trained on, or the even ones (0), who are for measuring.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from benchmarks import data_folder
from kinact.drivers import skeleton as sk
from kinact.drivers.formats import open_recording
from kinact.drivers.simulator.solids import rotation

#: A skeleton is lost where the hips or the head jump by this many metres between frames: walking, and falling.
_WALKING_JUMP, _FALLING_JUMP = 0.15, 0.45
#: The lowest joint is this far above the floor, in metres.
SOLE = 0.04
#: Somebody has landed when their head is under this share of its height when they stood.
LANDED = 0.45


@cache
def walks(parity: int) -> list[NDArray]:
    """Unbroken runs of the `walking` set of five seconds or more, around the origin."""
    runs = [_levelled(run) for run in _runs("walking", "*/s*.csv", parity, _WALKING_JUMP) if len(run) > 150]
    return [run - np.median(run[:, sk.HIP_CENTER], axis=0) * (1, 0, 1) for run in runs]


@cache
def falls(parity: int) -> list[NDArray]:
    """The `smartfall` falls that are tracked from standing to landing. They start at the origin."""
    runs = [run for run in _runs("smartfall", "fall_*/s*.csv", parity, _FALLING_JUMP) if len(run) > 60]
    runs = [_levelled(run, np.s_[:10]) for run in runs if _stands(run[0])]
    return [run - run[0, sk.HIP_CENTER] * (1, 0, 1) for run in runs if landing(run)]


def landing(joints: NDArray) -> int:
    """The frame in which a fall lands, or 0 if it never does."""
    heights = joints[:, sk.HEAD, 1]
    return int(np.argmax(heights < LANDED * heights[0]))


def _stands(pose: NDArray) -> bool:
    return pose[sk.HEAD, 1] - pose[[sk.FOOT_LEFT, sk.FOOT_RIGHT], 1].max() > 1.2


def _runs(name: str, pattern: str, parity: int, jump: float) -> Iterator[NDArray]:
    """The stretches of a set's files in which the skeleton is not lost, without the tracker's tremble."""
    for path in sorted(data_folder(name).glob(pattern)):
        if int(path.stem[1:3]) % 2 != parity:
            continue
        joints = np.array([frame.people[0].joints for frame in open_recording(path).frames() if frame.people])
        steps = np.linalg.norm(np.diff(joints[:, [sk.HIP_CENTER, sk.HEAD]], axis=0), axis=-1).max(axis=1)
        for run in np.split(joints, np.flatnonzero(~(steps < jump)) + 1):
            if np.isfinite(run).all():
                yield gaussian_filter1d(median_filter(run, (5, 1, 1)), 1.0, axis=0)


def _levelled(joints: NDArray, upright: slice = np.s_[:]) -> NDArray:
    """Turned so that the `upright` frames are, and with the lowest joint kept on the floor."""
    spine = joints[upright, sk.SHOULDER_CENTER] - joints[upright, [sk.ANKLE_LEFT, sk.ANKLE_RIGHT]].mean(
        axis=1
    )
    _, rise, lean = np.median(spine, axis=0)
    joints = joints @ rotation(0, np.degrees(np.arctan2(lean, rise)))
    joints[..., 1] -= gaussian_filter1d(joints[..., 1].min(axis=1), 5)[:, None] - SOLE
    return joints
