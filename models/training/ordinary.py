"""A generative model of ordinary motion, which gives every training the negatives that users do not record.

It is a mixture of probabilistic PCAs over a few seconds of limb directions: weights, from which no recording
can be had back. `tools/train_ordinary.py` fits it, and docs/starter-model.md is its card.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg.body import facing, lengths
from kinact.models.descriptors.mtg.bones import ARMS, LEGS, rotation, to_bones, to_joints, unit
from kinact.models.track import RATE

WEIGHTS = Path(__file__).with_name("ordinary.npz")
#: The ticks of one sample, and the cosines that describe them: up to 4 Hz.
TICKS, COSINES = 4 * RATE, 32
#: The standard deviation, in radians, of the heading at which a sample is performed.
HEADING = 0.5

#: The bones that are described, by their far joints. Trackers differ too much in the others.
_LIMBS = [joint for limb in (*ARMS, *LEGS) for joint in (limb.start, limb.start + 1)]
_HANDS = [arm.stop - 1 for arm in ARMS]
_SHOULDERS, _HIPS = [s.SHOULDER_LEFT, s.SHOULDER_RIGHT], [s.HIP_LEFT, s.HIP_RIGHT]
_BASIS = np.cos(np.pi * np.outer(np.arange(COSINES), np.arange(TICKS) + 0.5) / TICKS).astype(np.float32)
_BASIS /= lengths(_BASIS)[:, None]


def encode(joints: NDArray) -> NDArray:
    """The vector of a motion (TICKS, 20, 3): the pelvis's way, the trunk's two axes and the limbs' directions."""
    pelvis = joints[:, _HIPS].mean(axis=1)
    up = joints[:, _SHOULDERS].mean(axis=1) - pelvis
    right = (joints[:, [_SHOULDERS[1], _HIPS[1]]] - joints[:, [_SHOULDERS[0], _HIPS[0]]]).sum(axis=1)
    directions = unit(np.concatenate([np.stack([up, right], axis=1), to_bones(joints)[:, _LIMBS]], axis=1))
    vectors = np.concatenate([(pelvis - pelvis.mean(axis=0))[:, None], directions], axis=1)
    x, _, z = right.mean(axis=0)
    return (_BASIS @ (vectors @ rotation(np.array([0, np.arctan2(z, x), 0]))).reshape(TICKS, -1)).ravel()


def decode(vector: NDArray, pose: NDArray) -> NDArray:
    """The motion (TICKS, 20, 3) of a vector, by the body of `pose`, lest a model tell the negatives by theirs."""
    vectors = (_BASIS.T @ vector.reshape(COSINES, -1)).reshape(TICKS, -1, 3)
    up = unit(vectors[:, 1])
    right = unit(vectors[:, 2] - np.vecdot(vectors[:, 2], up)[:, None] * up)
    own = to_bones(pose) @ facing(pose)
    bones = own @ np.stack([right, up, np.cross(right, up)], axis=1)
    bones[:, _LIMBS] = unit(vectors[:, 3:]) * lengths(own[_LIMBS])[:, None]
    bones[:, _HANDS] = unit(bones[:, np.subtract(_HANDS, 1)]) * lengths(own[_HANDS])[:, None]
    bones[:, s.HIP_CENTER] = vectors[:, 0]
    return to_joints(bones)


class OrdinaryMotion(NamedTuple):
    """For each of K components: its share, its mean (D,), its principal axes (R, D) and the spread (D,) left over."""

    shares: NDArray
    means: NDArray
    axes: NDArray
    noise: NDArray

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> Self:
        """By default, the one that ships."""
        with np.load(path) as arrays:
            return cls(**arrays)

    def samples(self, poses: Sequence[NDArray], rng: Generator) -> Iterator[NDArray]:
        """A motion (TICKS, 20, 3) by the body of each pose."""
        for pose, k in zip(poses, rng.choice(len(self.shares), len(poses), p=self.shares), strict=True):
            along, around = (rng.standard_normal(size, np.float32) for size in self.axes.shape[1:])
            vector = self.means[k] + along @ self.axes[k] + rng.random() * around * self.noise[k]
            yield (
                decode(vector, pose) @ rotation(np.array([0, rng.normal(0, HEADING), 0])) + pose[s.HIP_CENTER]
            )
