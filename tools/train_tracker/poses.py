"""Poses for rendered bodies: real skeletons, stood upright, recombined and bent into rarer shapes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from benchmarks import data_folder
from benchmarks.real_motion import SOLE, falls, walks
from kinact.drivers import skeleton as sk
from kinact.drivers.simulator.solids import rotation
from tools.train_tracker.footage import skeletons

#: Each set's skeleton files, and its share of the poses. UTD-MHAD's other subjects are kept for measuring.
SETS = {
    "msrc12": ("*.csv", 0.3),
    "kinder-gator": ("*.csv", 0.3),
    "utkinect": ("joints_*.txt", 0.12),
    "precog": ("*.csv", 0.1),
    "utd-mhad": ("skeleton/a*_s[123]_*.mat", 0.18),
}
#: A pose is kept each time the fastest joint has travelled this many metres, so that rest does not dominate.
STEP = 0.1
#: A skeleton with a long bone this far from its usual length, as a fraction, is the SDK's mistake.
STRETCH = 0.3
#: The share of the upright poses that are of real walkers. A head under this many metres is on its way down.
WALKING, LOW = 0.12, 1.15

_ARMS = (slice(sk.SHOULDER_LEFT, sk.HAND_LEFT + 1), slice(sk.SHOULDER_RIGHT, sk.HAND_RIGHT + 1))
_LEGS = (slice(sk.HIP_LEFT, sk.FOOT_LEFT + 1), slice(sk.HIP_RIGHT, sk.FOOT_RIGHT + 1))
_LONG_BONES = [limb.start + bone for limb in (*_ARMS, *_LEGS) for bone in (1, 2)]


def grounded(joints: NDArray) -> NDArray:
    """Poses (..., 20, 3) moved to stand on the floor, with the hips above the origin."""
    origin = joints[..., :1, :].copy()
    origin[..., 1] = joints[..., 1].min(axis=-1, keepdims=True) - SOLE
    return joints - origin


def _distinct_poses(path: Path) -> NDArray[np.float32]:
    joints = skeletons(path)
    joints = joints[np.isfinite(joints).all(axis=(1, 2))]
    if not len(joints):
        return joints
    spine = joints[:, sk.SHOULDER_CENTER] - joints[:, [sk.ANKLE_LEFT, sk.ANKLE_RIGHT]].mean(axis=1)
    _, rise, lean = np.median(spine[spine[:, 1] >= np.median(spine[:, 1])], axis=0)
    joints = grounded(joints @ rotation(0, np.degrees(np.arctan2(lean, rise))))
    bones = np.linalg.norm(joints - joints[:, sk.PARENTS], axis=-1)[:, _LONG_BONES]
    joints = joints[(np.abs(bones / np.median(bones, axis=0) - 1) < STRETCH).all(axis=1)]
    travel = np.linalg.norm(np.diff(joints, axis=0), axis=-1).max(axis=1, initial=0).clip(max=STEP).cumsum()
    return joints[np.unique(travel // STEP, return_index=True)[1]].astype(np.float32)


class Poses:
    """A supply of poses (20, 3) in room coordinates, at the origin and facing the camera."""

    def __init__(self) -> None:
        self._sets = [
            np.concatenate([_distinct_poses(path) for path in sorted(data_folder(name).glob(pattern))])
            for name, (pattern, _) in SETS.items()
        ]
        self._shares = np.cumsum([share for _, share in SETS.values()])
        self._walking, falling = np.concatenate(walks(1)), np.concatenate(falls(1))
        self._fallen = falling[falling[:, sk.HEAD, 1] < LOW]

    def fallen(self, rng: np.random.Generator) -> NDArray:
        """Somebody real who falls, lies or gets up, or an upright pose that has been tipped over."""
        if rng.random() < 0.65:
            return grounded(_either_side(self._fallen[rng.integers(len(self._fallen))], rng))
        tip = rotation(rng.choice((0, 2)), rng.choice((-1, 1)) * min(90, rng.uniform(20, 200)))
        return grounded(self.draw(rng, seated=rng.random() < 0.15) @ tip.T)

    def draw(self, rng: np.random.Generator, seated: bool) -> NDArray:
        if not seated and rng.random() < WALKING:
            return grounded(_either_side(self._walking[rng.integers(len(self._walking))], rng))
        pose = self._real(rng)
        for arm in _ARMS:
            if rng.random() < 0.2:
                other = self._real(rng)[arm]
                pose[arm] = other - other[0] + pose[arm.start]
            if rng.random() < 0.25:
                for joint in (arm.start, arm.start + 1):
                    _bend(pose[joint : arm.stop], Rotation.from_rotvec(rng.normal(0, 0.4, 3)).as_matrix())
        luck = rng.random()
        crouching = not seated and luck < 0.07
        if seated or crouching:
            _fold_legs(pose, rng, crouching)
        elif luck > 0.92:
            kick = rotation(1, rng.uniform(-100, 100)) @ rotation(0, rng.uniform(20, 95))
            _bend(pose[_LEGS[rng.integers(2)]], kick)
        if seated and rng.random() < 0.4:  # leaning back
            _bend(pose[: sk.HIP_LEFT], rotation(0, rng.uniform(5, 30)))
        elif rng.random() < (0.7 if crouching else 0.14):
            lean = rotation(0, rng.uniform(-85, 15)) @ rotation(2, rng.normal(0, 10))
            _bend(pose[: sk.HIP_LEFT], lean)
            for arm in _ARMS if rng.random() < 0.6 else ():
                _bend(pose[arm], lean.T)  # still hanging down
        elif rng.random() < 0.12:
            _bend(pose[: sk.HIP_LEFT], rotation(1, rng.normal(0, 35)))
        return grounded(pose)

    def _real(self, rng: np.random.Generator) -> NDArray:
        poses = self._sets[np.searchsorted(self._shares[:-1], rng.random())]
        return _either_side(poses[rng.integers(len(poses))], rng)


def _either_side(pose: NDArray, rng: np.random.Generator) -> NDArray:
    """A copy of the pose, or its mirror image."""
    return pose[list(sk.MIRRORED)] * (-1.0, 1, 1) if rng.random() < 0.5 else pose.astype(float)


def _bend(chain: NDArray, turn: NDArray) -> None:
    """Turn a chain of joints about its first."""
    chain[:] = (chain - chain[0]) @ turn.T + chain[0]


def _fold_legs(pose: NDArray, rng: np.random.Generator, crouching: bool) -> None:
    """Sit, or crouch with the shins tucked under. The SDK's hips lie high, so its thighs slope."""
    slope, tuck = rng.uniform(0.1, 0.6), rng.uniform(0.5, 2.5) if crouching else rng.uniform(-0.6, 0.3)
    for leg, outward in zip(_LEGS, (-1, 1), strict=True):
        thigh = (outward * rng.uniform(-0.05, 0.4), -slope, -1)
        directions = np.array([thigh, (0, -1, tuck), (0, -0.5, -1)]) + rng.normal(0, 0.08, (3, 3))
        lengths = np.linalg.norm(np.diff(pose[leg], axis=0), axis=1) / np.linalg.norm(directions, axis=1)
        pose[leg][1:] = pose[leg.start] + np.cumsum(directions * lengths[:, None], axis=0)
