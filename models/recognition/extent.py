"""When an action started and ended, measured from the motion around the spotter's estimates."""

import numpy as np
from numpy.typing import NDArray

from kinact.models.motion import LANDMARKS, STILL

#: The seconds before and after an estimate in which the motion is searched.
REACH = 0.6, 0.3
#: How much a second's distance from the estimate counts against a moment, beside its speed as a share of the top.
PULL = 1.0
#: Below this share of the top speed, all is rest alike.
REST = 0.3


def nearest_pause(times: NDArray, joints: NDArray, estimate: float) -> float:
    """The moment near `estimate` at which joints (T, 20, 3) come closest to rest."""
    if len(times) < 4:
        return estimate
    points = joints[:, LANDMARKS]
    moved, seconds = points[3:] - points[:-3], times[3:] - times[:-3]
    speed = np.linalg.norm(moved, axis=-1).max(axis=1) / seconds
    moments = (times[3:] + times[:-3]) / 2
    share = np.maximum(speed / max(speed.max(), STILL / REST), REST)
    return float(moments[np.argmin(share + PULL * np.abs(moments - estimate))])
