"""3D Moving Trend and Geometry (3DMTG) for a cut clip.

After "A novel skeleton joints descriptor based on 3D Moving Trend and Geometry property", whose equation
numbers are cited below. Every function takes any number of joints, in any unit.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

_CUBE = np.array([v for v in itertools.product((-1, 0, 1), repeat=3) if any(v)], dtype=float)
#: The 26 unit directions of equation 1, (26, 3): to the faces, edges and corners of a cube.
DIRECTIONS = _CUBE / np.linalg.norm(_CUBE, axis=1, keepdims=True)
# A step along an axis ties four ways for second place. A vanishing handicap gives it to the earliest.
_BALLOT = DIRECTIONS.T * (1 - 1e-12 * np.arange(len(DIRECTIONS)))


def votes(steps: NDArray) -> NDArray:
    """What steps (..., 3) add to the direction bins (..., 26), by equations 4 to 6.

    The two nearest directions each get the step's length times its cosine, which is their dot product.
    """
    along = steps.reshape(-1, 3).dot(_BALLOT)
    ranked = along.copy()
    ranked.sort()
    along *= along >= ranked[:, -2:-1]
    return along.reshape(*steps.shape[:-1], len(DIRECTIONS))


def trend(joints: NDArray) -> NDArray:
    """The histogram of moving directions (J, 26) of a clip (T, J, 3), before normalisation."""
    return votes(np.diff(joints.astype(float), axis=0)).sum(axis=0)


def geometry(joints: NDArray, length: int, hip: int = 0) -> NDArray:
    """Hip-relative displacement from the first frame (equations 8 and 9), as `length` spline samples.

    Takes (T, J, 3) and returns (length, J, 3), before normalisation.
    """
    from scipy.interpolate import CubicSpline

    relative = joints.astype(float) - joints[:, hip : hip + 1]
    if len(joints) < 2:
        return np.zeros((length, *joints.shape[1:]))
    spline = CubicSpline(np.linspace(0, 1, len(joints)), relative - relative[0])
    return spline(np.linspace(0, 1, length))


def combine(histogram: NDArray, displacement: NDArray, weight: float, floor: float = 1e-12) -> NDArray:
    """Both flattened parts, each scaled to unit length (equation 11), with `weight` on the histogram.

    A part that is shorter than `floor` is not scaled up further.
    """
    parts = [
        part / np.maximum(np.linalg.norm(part, axis=-1, keepdims=True), floor)
        for part in (histogram, displacement)
    ]
    return np.concatenate([weight * parts[0], parts[1]], axis=-1, dtype=np.float32)
