"""3DMTG as plain functions of a clip, which check their input. docs/3dmtg.md says what the paper leaves open.

After "A novel skeleton joints descriptor based on 3D Moving Trend and Geometry property".
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.joint_arrays import as_numbers
from kinact.drivers.layouts import LAYOUTS
from kinact.drivers.skeleton import HIP_CENTER, JOINTS
from kinact.models.clips import skeleton_clip
from kinact.models.descriptors.mtg import camera_frame, histograms
from kinact.models.descriptors.mtg.camera_frame import LENGTH, SMOOTHING, TREND_WEIGHT

#: The joint that others are measured from, in the layouts that are described as they are.
HIPS = {JOINTS: HIP_CENTER, len(LAYOUTS["openni"]): LAYOUTS["openni"].index("Torso")}


def trend_histogram(clip: ArrayLike) -> NDArray[np.float64]:
    """How far each joint of a clip (T, J, 3) moved in each of the 26 `DIRECTIONS`: (J, 26), in the clip's unit.

    Each step votes for its two nearest directions, with its length times the cosine.
    """
    return histograms.trend(skeleton_clip(clip, "The clip"))


def geometry(clip: ArrayLike, length: int = LENGTH, hip: int | None = None) -> NDArray[np.float64]:
    """Each joint's displacement since the first frame, relative to the hip: (length, J, 3), in the clip's unit.

    A cubic spline resamples the clip (T, J, 3) at `length` moments. `hip` is as for `mtg`.
    """
    joints, hip = _prepared(clip, "The clip", length, hip)
    return histograms.geometry(joints, length, hip)


def mtg(
    clip: ArrayLike,
    length: int = LENGTH,
    trend_weight: float = TREND_WEIGHT,
    smoothing: float = SMOOTHING,
    hip: int | None = None,
    *,
    name: str = "The clip",
) -> NDArray[np.float32]:
    """The 3DMTG vector (J * (26 + 3 * length),) of a clip (T, J, 3) in any unit.

    It is `trend_histogram` scaled to the length `trend_weight`, followed by `geometry` scaled to length 1,
    after a Gaussian of `smoothing` frames. Clips of 15 or 20 joints are described as they are, and those of
    25, 32 or 33 by kinact's 20. With the index of a `hip`, any number of joints is described as it is.
    An error calls the clip `name`.
    """
    if not (trend_weight >= 0 and smoothing >= 0):
        raise InputError(f"trend_weight and smoothing must be 0 or more, not {trend_weight} and {smoothing}.")
    joints, hip = _prepared(clip, name, length, hip)
    smoothed = camera_frame.cleaned(joints, smoothing) if smoothing else joints
    return camera_frame.describe(smoothed, hip, length, trend_weight)


def _prepared(clip: ArrayLike, name: str, length: int, hip: int | None) -> tuple[NDArray, int]:
    if not isinstance(length, int | np.integer) or length < 2:
        raise InputError(f"length must be a whole number from 2, not {length!r}.")
    array = as_numbers(clip, name, "(T, J, 3)")
    joints = skeleton_clip(
        array, name, as_ours=hip is None and array.ndim == 3 and array.shape[1] not in HIPS
    )
    if hip is not None and hip not in range(joints.shape[1]):
        raise InputError(f"hip must be the index of one of the {joints.shape[1]} joints, not {hip!r}.")
    return joints, HIPS[joints.shape[1]] if hip is None else hip
