"""Takes the tremble out of estimated joints without making them late."""

import numpy as np
from numpy.typing import NDArray

#: Seconds over which a joint that stays within its own noise is averaged.
CALM = 0.25
#: A joint's noise from frame to frame, as a share of its expected error.
NOISE = 0.3
#: Seconds over which the direction of a joint's movement is judged.
TREND = 0.1


def smooth(
    joints: NDArray, drift: NDArray, estimates: NDArray, errors: NDArray, elapsed: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The next smoothed `joints` (..., 3) and their `drift`, for estimates that come `elapsed` seconds later.

    This is a low-pass filter that opens as a joint moves, as the 1-euro filter does (Casiez, 2012). Movement is
    measured against the joint's expected error, so a hand in plain view is followed at once, while a hidden one,
    whose estimate leaps about, is held back.
    """
    step = estimates - joints
    drift = drift + (step - drift) * (elapsed / (elapsed + TREND))
    haste = 1 + (drift**2).sum(axis=-1) / (NOISE * errors) ** 2
    return joints + step * (elapsed / (elapsed + CALM / haste))[..., None], drift
