"""Which side of the body performed an action."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s

Limbs = Literal["arms", "legs"]
Side = Literal["left", "right", "both"]

_ENDS = {"arms": [s.WRIST_LEFT, s.WRIST_RIGHT], "legs": [s.ANKLE_LEFT, s.ANKLE_RIGHT]}
_ROOTS = {"arms": [s.SHOULDER_LEFT, s.SHOULDER_RIGHT], "legs": [s.HIP_LEFT, s.HIP_RIGHT]}
#: The quieter limb takes part if it does at least this share of the other's work.
BOTH = 0.7
#: An action in which the head travels further than this, in metres, belongs to the whole body.
WHOLE_BODY = 0.25


def _work(joints: NDArray, limbs: Limbs) -> NDArray:
    """How far the left and the right limb travel and are lifted, in metres."""
    reach = joints[:, _ENDS[limbs]] - joints[:, _ROOTS[limbs]]
    travel = np.linalg.norm(np.ptp(reach, axis=0), axis=-1)
    lift = (np.linalg.norm(reach, axis=-1) + reach[..., 1]).max(axis=0)
    return travel + lift / 2


def leading_limbs(joints: NDArray) -> Limbs | None:
    """The limbs that carry the action in a clip (T, 20, 3), or None if it is the whole body's."""
    legs = _work(joints, "legs")
    if legs.max() > 0.5 and legs.min() < BOTH * legs.max() and 1.5 * legs.max() > _work(joints, "arms").max():
        return "legs"
    return None if np.ptp(joints[:, s.HEAD, 1]) > WHOLE_BODY else "arms"


def side(joints: NDArray, limbs: Limbs) -> Side:
    """Which of `limbs` did the work in a clip (T, 20, 3)."""
    left, right = _work(joints, limbs)
    if min(left, right) >= BOTH * max(left, right):
        return "both"
    return "left" if left > right else "right"
