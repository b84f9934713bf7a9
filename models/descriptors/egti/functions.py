"""The steps of E-GTI as plain functions of a clip, which check their input.

After the paper on energy-based global ternary images; docs/egti.md lists where the code departs from it.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.joint_arrays import as_numbers
from kinact.models.clips import depth_clouds
from kinact.models.descriptors.egti.clips import level_gtis
from kinact.models.descriptors.egti.projection import SIZE, clip_maps
from kinact.models.descriptors.egti.radon import describe

_MAPS = (3, SIZE, SIZE)


def depth_maps(clip: ArrayLike, *, name: str = "The clip") -> NDArray[np.uint8]:
    """The front, side and top maps (T, 3, 32, 32) of depth images (T, H, W) that hold one person and else 0.

    Depth may have any unit, and frames that show nobody are left out. A map is 0 where it sees nothing, and
    brighter where the person is nearer. Maps pass as they are, so they may stand for a clip in `gti`, `egti`
    and `EGTI`, which saves time and memory. An error calls the clip `name`.
    """
    array = as_numbers(clip, name, "(T, H, W)")
    if array.shape[1:] == _MAPS and array.dtype == np.uint8 and len(array) > 1:
        return array
    return clip_maps([cloud for cloud in depth_clouds(array, name) if cloud is not None])


def gti(clip: ArrayLike) -> NDArray[np.int8]:
    """The global ternary images (T - 1, 3, 32, 32) between the successive frames of a clip (T, H, W).

    A cell is 1 where its map rose by more than Otsu's threshold, -1 where it fell, and else 0.
    """
    return level_gtis(depth_maps(clip), [0])[0]


def egti(clip: ArrayLike, frames: int = 20) -> NDArray[np.int8]:
    """The GTIs (frames - 1, 3, 32, 32) between so many frames of a clip (T, H, W), equal motion energy apart."""
    if not isinstance(frames, int | np.integer) or frames < 2:
        raise InputError(f"frames must be a whole number from 2, not {frames!r}.")
    return level_gtis(depth_maps(clip), [frames])[0]


def radon_features(gtis: ArrayLike) -> NDArray[np.float32]:
    """The descriptors (N, 576) of GTIs (N, 3, 32, 32): 3 views, 2 signs, 6 angles and 16 offsets."""
    array = as_numbers(gtis, "gtis", "(N, 3, 32, 32)")
    if array.shape[1:] != _MAPS:
        raise InputError(f"gtis must have the shape (N, 3, 32, 32), as gti() gives them, not {array.shape}.")
    return describe(array)
