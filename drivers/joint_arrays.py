"""Joints that a caller hands over as an array: their shape, layout, gaps, unit and axes."""

import warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers import skeleton as s
from kinact.drivers.errors import InputError
from kinact.drivers.layouts import layouts_of, to_skeleton
from kinact.drivers.orientation import KINECT, find_orientation

AZURE, MEDIAPIPE = 32, 33
#: The least and the greatest length, in metres, from the hip centre to the head.
TRUNK = (0.1, 2.0)
#: A coordinate beyond this is a fault in any unit.
FAULT = 1e6
#: A trunk counts as upright or inverted if its cosine with the y axis is beyond this.
VERTICAL = 0.6
#: A stream is judged by its first so many skeletons.
FIRST_SKELETONS = 30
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
    """A copy of joints (..., J, 3) of any known layout as ours, (..., 20, 3)."""
    if not layouts_of(joints.shape[-2]):
        raise InputError(
            f"{what} has {joints.shape[-2]} joints. The known layouts have 15 (OpenNI), 20 (Kinect v1), "
            "25 (Kinect v2), 32 (Azure Kinect) or 33 (MediaPipe)."
        )
    return to_skeleton(joints).copy()


def fill_gaps(joints: NDArray) -> NDArray[np.floating]:
    """A clip (T, J, 3) without its untracked frames, and with each missing joint interpolated over time.

    NaN marks a missing joint, and so does (0, 0, 0), but for a root that the others are measured from. A joint
    that is never seen goes with its parent, or in a foreign layout with the middle of the body.
    """
    finite, placed = np.asarray((np.abs(joints) < FAULT).all(axis=2)), np.asarray(joints.any(axis=2))
    tracked = (finite & placed).any(axis=1)
    joints, finite, placed = (
        joints[tracked].astype(np.result_type(joints, np.float32)),
        finite[tracked],
        placed[tracked],
    )
    always_origin = ~placed.any(axis=0)
    known = finite & (placed | (always_origin if always_origin.sum() == 1 and _is_centred(joints) else False))
    frames, seen = np.arange(len(joints)), known.any(axis=0)
    for joint in np.flatnonzero(seen & ~known.all(axis=0)):
        at = known[:, joint]
        for axis in range(3):
            joints[:, joint, axis] = np.interp(frames, frames[at], joints[at, joint, axis])
    for joint in np.flatnonzero(~seen) if len(joints) else ():
        has_parent = joint and len(seen) == s.JOINTS
        joints[:, joint] = joints[:, s.PARENTS[joint]] if has_parent else joints[:, seen].mean(axis=1)
    return joints


def _is_centred(joints: NDArray) -> bool:
    """Whether the origin lies within the body."""
    points = joints[(np.abs(joints) < FAULT).all(axis=2) & joints.any(axis=2)]
    return bool(len(points) and np.linalg.norm(points.mean(axis=0)) < 2 * np.linalg.norm(points.std(axis=0)))


def find_conversion(skeletons: NDArray, layout: int, what: str) -> NDArray[np.float32] | None:
    """The factors (3,) that bring skeletons (N, 20, 3) into our metres and axes, or None if none stands up.

    The layouts of the Azure Kinect and of MediaPipe may come as those deliver them, with y down and the Azure's
    in millimetres. For any other, what is upside down could be turned in two ways, and is refused.
    """
    known = np.where((np.abs(skeletons) < FAULT) & skeletons.any(axis=-1, keepdims=True), skeletons, np.nan)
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


def orientation_fault(skeletons: NDArray, certain: bool = False) -> str | None:
    """What some seconds of skeletons (N, 20, 3) in metres show to be wrong with their axes, if anything.

    With `certain`, people who may as well be lying down pass.
    """
    found = find_orientation(skeletons)
    if found.sides_exchanged:
        return (
            f"The joints show a mirror image: either left and right are exchanged, or x is reversed. {AXES}."
        )
    if found.axes == KINECT or (certain and found.may_be_lying):
        return None
    return (
        f"The joints seem to have {found.up} up, and other axes than kinact's. {AXES}. If so, convert them "
        f"with joints[..., {list(found.axes.order)}] * {found.axes.signs}."
    )


class AxesCheck:
    """Warns, once, if a stream's first skeletons have other axes or another unit than ours."""

    def __init__(self) -> None:
        self._first: list[NDArray] = []
        self.done = False

    def add(self, skeleton: NDArray | None, doubts: bool) -> None:
        """Take a skeleton (20, 3). With `doubts`, also warn of what might be a person who lies down."""
        if self.done or skeleton is None or not np.nan_to_num(skeleton).any():
            return
        self._first.append(skeleton.copy())
        self.done = len(self._first) == FIRST_SKELETONS
        if self.done:
            try:
                find_conversion(np.array(self._first), s.JOINTS, "The joints")
                fault = orientation_fault(np.array(self._first)) if doubts else None
            except InputError as error:
                fault = str(error)
            if fault:
                warnings.warn(fault, stacklevel=2)
