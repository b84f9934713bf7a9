"""Keeps limbs that the tracker does not see from performing anything."""

import math

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.drivers.frame import Person
from kinact.models.descriptors.mtg.body import facing, lengths
from kinact.models.descriptors.mtg.bones import ARMS, LEGS, to_bones, to_joints

#: The confidence of a joint that the tracker only guesses.
INFERRED = 0.5
#: A limb that was hidden for longer than this, in seconds, may have come back anywhere: that is no motion.
BRIEF = 0.25
#: The time constant, in seconds, with which such a limb is then drawn to where it really is.
SETTLING = 1.0
#: A limb that comes back less far than this, in metres, from where it is drawn has settled.
_SETTLED = 0.01

_LIMBS = np.zeros((4, s.JOINTS), bool)
for _row, _limb in zip(_LIMBS, (*ARMS, *LEGS), strict=True):
    _row[_limb] = True
#: The bones of hanging arms and standing legs as (right, up, back), in lengths of the trunk.
_RESTING = np.zeros((s.JOINTS, 3), np.float32)
for _arm, _leg, _side in zip(ARMS, LEGS, (-1, 1), strict=True):
    _RESTING[_arm] = (0.1 * _side, -0.56, 0), (0.02 * _side, -0.48, -0.1), (0, -0.15, -0.03)
    _RESTING[_leg] = (0.04 * _side, -0.9, -0.03), (0.02 * _side, -0.78, 0.08), (0, -0.1, -0.17)


def hidden_joints(confidence: NDArray) -> NDArray:
    """Which joints (20,) are unseen: a limb's that are missing, and all of a limb that is wholly guessed."""
    guessed = ((_LIMBS * confidence).max(axis=1) <= INFERRED) & (confidence.max() > INFERRED)
    return _LIMBS[guessed].any(axis=0) | (_LIMBS.any(axis=0) & (confidence == 0))


def resting_bones(joints: NDArray) -> NDArray:
    """The limbs' bones (20, 3) of an upright person with the trunk and heading of `joints`."""
    trunk = joints[[s.SHOULDER_LEFT, s.SHOULDER_RIGHT]] - joints[[s.HIP_LEFT, s.HIP_RIGHT]]
    right = facing(joints)[:, 0] * (1, 0, 1) + (1e-3, 0, 0)
    x, _, z = right / lengths(right)
    return _RESTING @ np.array([(x, 0, z), (0, 1, 0), (-z, 0, x)], np.float32) * lengths(trunk.mean(axis=0))


class HiddenLimbs:
    """Holds one person's unseen limbs still: as they were last seen, or at rest if they never were."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._last: NDArray | None = None
        #: Since when each joint has been hidden, and how far its bone is drawn from where it is. None if all is well.
        self._hidden_since: NDArray | None = None
        self._offsets = np.zeros((s.JOINTS, 3), np.float32)

    def fill(self, time: float, person: Person) -> NDArray | None:
        """The joints (20, 3) that recognition is to see."""
        joints, confidence = person.joints, person.confidence
        if joints is None:
            return None
        if self._hidden_since is not None or (
            confidence is not None and min(confidence.tolist()) <= INFERRED
        ):
            joints = self._filled(time, joints, np.ones(s.JOINTS) if confidence is None else confidence)
        self._time, self._last = time, joints
        return joints

    def _filled(self, time: float, joints: NDArray, confidence: NDArray) -> NDArray:
        hidden = hidden_joints(confidence)
        if self._hidden_since is None:
            if not hidden.any():
                return joints
            self._hidden_since = np.full(s.JOINTS, np.inf if self._last is not None else -np.inf)
            self._hidden_since[~hidden] = np.inf
        bones = to_bones(joints)
        held = resting_bones(joints) if self._last is None else to_bones(self._last)
        self._offsets *= math.exp((self._time - time) / SETTLING)
        returned = ~hidden & (self._hidden_since < time - BRIEF)
        self._offsets[returned] = (held - bones)[returned]
        self._hidden_since = np.where(hidden, np.minimum(self._hidden_since, time), np.inf)
        bones = np.where(hidden[:, None], held, bones + self._offsets)
        if not hidden.any() and np.abs(self._offsets).max() < _SETTLED:
            self._hidden_since = None
        return to_joints(bones).astype(np.float32)
