"""Global ternary images and energy-based sampling.

Sections 3.1 to 3.3 of the E-GTI paper; docs/egti.md lists the choices that it leaves open.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

#: A smaller change of a map's value is never motion. Otsu's method alone splits even pure noise in two.
FLOOR = 35


def ternary(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> NDArray[np.int8]:
    """The GTIs of pairs of maps (..., rows, columns): 1 where a map rose, -1 where it fell, else 0.

    Each pair has its own threshold: Otsu's over all of its absolute differences, or `FLOOR` if that is higher.
    The paper's binary image, the GBI, is the absolute value.
    """
    change = after.astype(np.int16) - before
    sizes = np.abs(change).astype(np.uint8).reshape(-1, *change.shape[-2:])
    otsu = [max(cv2.threshold(size, 0, 1, cv2.THRESH_OTSU)[0], FLOOR) for size in sizes]
    threshold = np.array(otsu, np.int16).reshape(*change.shape[:-2], 1, 1)
    return (change > threshold).view(np.int8) - (change < -threshold).view(np.int8)


def accumulated_energy(gtis: NDArray) -> NDArray:
    """The moving cells up to each of T frames, given the GTIs (T - 1, 3, rows, columns) between them."""
    return np.concatenate([[0], np.count_nonzero(gtis, axis=(1, 2, 3)).cumsum()])


def sample_by_energy(energy: NDArray, count: int) -> NDArray:
    """The indices of `count` frames with equal energy between them, from the first frame to the last.

    A frame that passes several steps at once is taken as often.
    """
    frames = np.searchsorted(energy, np.linspace(0, energy[-1], count))
    frames[-1] = len(energy) - 1
    return frames
