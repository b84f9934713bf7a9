"""A skeleton as its bones, in which form a motion can be given to another body or changed limb by limb."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg import body

# A bone is named by the joint at its far end.
ARMS = slice(s.ELBOW_LEFT, s.HAND_LEFT + 1), slice(s.ELBOW_RIGHT, s.HAND_RIGHT + 1)
LEGS = slice(s.KNEE_LEFT, s.FOOT_LEFT + 1), slice(s.KNEE_RIGHT, s.FOOT_RIGHT + 1)
UPPER_BODY = slice(s.SPINE, s.HAND_RIGHT + 1)

_TO_BONES = np.eye(s.JOINTS, dtype=np.float32)
_TO_BONES[range(1, s.JOINTS), s.PARENTS[1:]] = -1
_TO_JOINTS = np.linalg.inv(_TO_BONES).round()
# Rodrigues's formula is written out here, as scipy's Rotation would double the time to vary a clip.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)


def to_bones(joints: NDArray) -> NDArray:
    """Each of (..., 20, 3) minus its parent. Row 0 stays the hip centre's position."""
    return _TO_BONES @ joints


def to_joints(bones: NDArray) -> NDArray:
    """The inverse of `to_bones`."""
    return _TO_JOINTS @ bones


def mirrored(joints: NDArray) -> NDArray:
    """The same motion, (..., 20, 3), performed with the other side of the body."""
    return joints[..., s.MIRRORED, :] * np.array([-1, 1, 1], joints.dtype)


def unit(vectors: NDArray) -> NDArray:
    """Vectors (..., 3) scaled to length 1."""
    return vectors / (body.lengths(vectors)[..., None] + 1e-6)


def rotation(vector: NDArray) -> NDArray:
    """The matrices (..., 3, 3) that turn row vectors about vectors (..., 3) by their length, in radians."""
    angle = body.lengths(vector)[..., None, None] + 1e-9
    cross = (vector @ _CROSS).reshape(*vector.shape, 3) / angle
    return (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross).astype(np.float32)
