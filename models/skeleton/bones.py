"""A skeleton as its bones, in which form a motion can be given to another body or changed limb by limb."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.skeleton import body

# A bone is named by the joint at its far end.
ARMS = slice(s.ELBOW_LEFT, s.HAND_LEFT + 1), slice(s.ELBOW_RIGHT, s.HAND_RIGHT + 1)
LEGS = slice(s.KNEE_LEFT, s.FOOT_LEFT + 1), slice(s.KNEE_RIGHT, s.FOOT_RIGHT + 1)
UPPER_BODY = slice(s.SPINE, s.HAND_RIGHT + 1)

_TO_BONES = np.eye(s.JOINTS, dtype=np.float32)
_TO_BONES[range(1, s.JOINTS), s.PARENTS[1:]] = -1
_TO_JOINTS = np.linalg.inv(_TO_BONES).round()


def to_bones(joints: NDArray) -> NDArray:
    """Each of (..., 20, 3) minus its parent. Row 0 stays the hip centre's position."""
    return _TO_BONES @ joints


def to_joints(bones: NDArray) -> NDArray:
    """The inverse of `to_bones`."""
    return _TO_JOINTS @ bones


def mirrored(joints: NDArray) -> NDArray:
    """The same motion, (..., 20, 3), performed with the other side of the body."""
    return joints[..., s.MIRRORED, :] * np.array([-1, 1, 1], joints.dtype)


def facing(pose: NDArray) -> NDArray:
    """The rotation (3, 3) whose columns are the right, up and back of one pose (20, 3)."""
    measured = body.vectors(pose)
    return body.axes([*body.bearing(measured, body.lengths(measured))[:6].tolist(), 1.0]).astype(np.float32)


def unit(vectors: NDArray) -> NDArray:
    """Vectors (..., 3) scaled to length 1."""
    return vectors / (body.lengths(vectors)[..., None] + 1e-6)


def rotation(vector: NDArray) -> NDArray:
    """The matrix that turns row vectors about `vector` by its length, in radians."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_rotvec(vector).as_matrix().swapaxes(-1, -2).astype(np.float32)
