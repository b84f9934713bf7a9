"""Joints that a caller hands over as an array: their shape, layout, unit and which way is up."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers import skeleton as s
from kinact.drivers.errors import InputError
from kinact.drivers.layouts import layouts_of, to_skeleton

AZURE, MEDIAPIPE = 32, 33
#: The least and the greatest length, in metres, from the hip centre to the head.
TRUNK = (0.1, 2.0)
#: A trunk counts as upright or inverted if its cosine with the y axis is beyond this.
VERTICAL = 0.6
AXES = "kinact needs y up, z away from the sensor, and the right hand of someone who faces it at the larger x"


def as_numbers(values: ArrayLike, what: str, shape: str) -> NDArray:
    """The values as an array of real numbers. `what` and `shape` go into the error if they are none."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biuf":
            return array
    except ValueError:  # Rows of unequal length.
        pass
    raise InputError(
        f"{what} must be an array of numbers with the shape {shape}, not this {type(values).__name__}."
    )


def to_skeletons(joints: NDArray, what: str) -> NDArray[np.float32]:
    """Joints (..., J, 3) of any known layout as ours, (..., 20, 3). A joint at (0, 0, 0) stays missing."""
    if not layouts_of(joints.shape[-2]):
        raise InputError(
            f"{what} has {joints.shape[-2]} joints. The known layouts have 15 (OpenNI), 20 (Kinect v1), "
            "25 (Kinect v2), 32 (Azure Kinect) or 33 (MediaPipe)."
        )
    return to_skeleton(joints).copy()


def find_conversion(skeletons: NDArray, layout: int, what: str) -> NDArray[np.float32] | None:
    """The factors (3,) that bring skeletons (N, 20, 3) into our metres and axes, or None if none stands up.

    The layouts of the Azure Kinect and of MediaPipe may come as those deliver them, with y down and the Azure's
    in millimetres. For any other, what is upside down could be turned in two ways, and is refused.
    """
    known = np.where(np.isfinite(skeletons) & skeletons.any(axis=-1, keepdims=True), skeletons, np.nan)
    hips = (known[:, s.HIP_LEFT] + known[:, s.HIP_RIGHT]) / 2
    trunks = known[:, s.HEAD] - hips
    lengths = np.linalg.norm(trunks, axis=-1)
    if not (seen := lengths > 0).any():
        return None
    length = float(np.median(lengths[seen]))
    scale = 0.001 if layout == AZURE and length > 100 else 1.0
    if not TRUNK[0] < length * scale < TRUNK[1]:
        remedy = "Divide millimetres by 1000, or centimetres by 100." if length > 1 else "Scale them."
        raise InputError(f"{what} must be in metres, but the head is {length:.3g} from the hips. {remedy}")
    slopes = trunks[seen, 1] / lengths[seen]
    # Someone who touches their toes has the head down too, but not the feet up.
    inverted = (slopes < -VERTICAL) & ~(known[seen, s.ANKLE_LEFT, 1] < hips[seen, 1])
    upright = slopes > VERTICAL
    if inverted.sum() <= 9 * upright.sum():
        return np.full(3, scale, np.float32) if upright.any() else None
    if layout not in (AZURE, MEDIAPIPE):
        raise InputError(
            f"{what} show a person upside down. {AXES}. If y points down and x to the right of the "
            "camera's image, as in OpenCV, multiply them by (-1, -1, 1)."
        )
    return np.array([-scale, -scale, scale], np.float32)
