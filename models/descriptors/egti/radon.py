"""The Radon transform of maps of one size, as a matrix, and the descriptor of a GTI that it gives."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.egti.projection import SIZE

#: The paper's P.
ANGLES = 6
#: Each projection is read at this many offsets, through a Gaussian of so many cells, so that a limb which
#: passes a little to the side still gives the same word.
OFFSETS = 16
BLUR = 2.5
#: The front, side and top views' say. The last two are coarse: a Kinect's depth comes in steps of centimetres.
VIEW_WEIGHTS = np.array([1.0, 0.7, 0.7], np.float32)
#: The length of a GTI's descriptor.
LENGTH = 3 * 2 * ANGLES * OFFSETS


def radon_matrix(size: int, angles: int = ANGLES) -> NDArray:
    """The weights (angles, offsets, size * size) that integrate a flattened square image along lines.

    The angles are pi / P, 2 pi / P, ... pi. Offsets are one cell apart and span the diagonal. The centre and
    the directions are those of `skimage.transform.radon` with `circle=False`.
    """
    down, across = np.indices((size, size)).reshape(2, -1) - size // 2
    theta = np.arange(1, angles + 1)[:, None, None] * np.pi / angles
    count = math.ceil(size * math.sqrt(2))
    offsets = np.arange(count)[:, None] - count // 2
    return np.maximum(1 - np.abs(across * np.cos(theta) - down * np.sin(theta) - offsets), 0)


@cache
def _blurred_matrix(width: float) -> NDArray:
    exact = radon_matrix(SIZE)
    offsets = np.arange(exact.shape[1])
    apart = np.linspace(1, offsets[-2], OFFSETS)[:, None] - offsets
    blur = np.exp(-0.5 * (apart / width) ** 2)
    # Cutting the tails keeps denormal numbers, which are slow, out of every later product.
    blur[blur < 1e-3] = 0
    return np.ascontiguousarray((blur @ exact).reshape(-1, SIZE * SIZE).T, np.float32)


def describe(gtis: NDArray) -> NDArray[np.float32]:
    """The descriptors (N, LENGTH) of GTIs (N, 3, SIZE, SIZE).

    They are the square roots of the Radon transforms of each view's positive and negative part. The root
    keeps a hand from drowning beside a torso.
    """
    parts = np.stack([gtis > 0, gtis < 0], axis=2).reshape(-1, SIZE * SIZE)
    moving = np.flatnonzero(parts.any(axis=0))
    transforms = parts.take(moving, axis=1).astype(np.float32) @ _blurred_matrix(BLUR).take(moving, axis=0)
    views = np.sqrt(transforms).reshape(len(gtis), 3, LENGTH // 3)
    return (views * VIEW_WEIGHTS[:, None]).reshape(len(gtis), LENGTH)
