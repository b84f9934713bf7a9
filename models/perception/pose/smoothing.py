"""Takes the tremble out of estimated joints without making them late."""

import numpy as np
from numpy.typing import NDArray

#: Seconds over which a joint that stays within its own noise is averaged.
CALM = 0.25
#: A joint's noise from frame to frame, as a share of its expected error.
NOISE = 0.3
#: Seconds over which the direction of a joint's movement is judged.
TREND = 0.1


class Steadier:
    """A low-pass filter for each joint that opens as the joint moves, as the 1-euro filter does (Casiez, 2012).

    Movement is measured against the joint's expected error, so a hand in plain view is followed at once, while
    a hidden one, whose estimate leaps about, is held back.
    """

    def __init__(self, joints: NDArray[np.float32]) -> None:
        self._joints = joints
        self._drift = np.zeros_like(joints)

    def update(self, joints: NDArray[np.float32], errors: NDArray, elapsed: float) -> NDArray[np.float32]:
        """Steady joints (20, 3) for new estimates with expected errors (20,), `elapsed` seconds after the last."""
        step = joints - self._joints
        self._drift += (step - self._drift) * (elapsed / (elapsed + TREND))
        haste = 1 + (self._drift**2).sum(axis=1) / (NOISE * errors) ** 2
        self._joints = self._joints + step * (elapsed / (elapsed + CALM / haste))[:, None]
        return self._joints
