"""Checks the clips that callers of the library hand over, and says what is wrong with them."""

from collections.abc import Iterable, Mapping
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.frame import Frame, Input, Mask, Person
from kinact.drivers.joint_arrays import as_numbers, fill_gaps, to_skeletons
from kinact.drivers.sensors.optics import nominal_intrinsics
from kinact.models.descriptors.egti.cloud import person_cloud

#: Depth values that are all smaller than this are metres.
METRES = 20
#: An image is no person alone if this share of its border has depth.
ROOM = 0.6


def listed(clips: Iterable[ArrayLike]) -> list[tuple[str, ArrayLike]]:
    """Each of some clips, with what an error calls it."""
    if isinstance(clips, str | bytes | PathLike | Mapping) or not isinstance(clips, Iterable):
        raise InputError(
            f"X must be a list of clips, not {type(clips).__name__}. "
            "Take them from load_dataset(...).clips or open_recording(...).arrays()."
        )
    if isinstance(clips, np.ndarray) and clips.dtype != object and clips.ndim < 4 and clips.size:
        hint = (
            "For one clip, pass [clip]." if clips.ndim == 3 else "Pass the clips, not vectors made of them."
        )
        raise InputError(f"X must be a list of clips, each (T, J, 3) or (T, H, W), not {clips.shape}. {hint}")
    if not (named := [(f"Clip {index}", clip) for index, clip in enumerate(clips)]):
        raise InputError("X holds no clips.")
    return named


def input_of(clip: ArrayLike, what: str) -> Input:
    """Whether a clip is of skeletons or of depth."""
    array = as_numbers(clip, what, "(T, J, 3) or (T, H, W)")
    if array.ndim != 3:
        raise InputError(f"{what} must have the shape (T, J, 3) or (T, H, W), not {array.shape}.")
    return "skeleton" if min(array.shape[1:]) <= 4 else "depth"


def skeleton_clip(clip: ArrayLike, what: str, as_ours: bool = False) -> NDArray[np.floating]:
    """Joints (T, J, 3), or `as_ours` (T, 20, 3), without untracked frames and with missing joints filled in."""
    array = as_numbers(clip, what, "(T, J, 3)")
    if array.ndim != 3 or array.shape[2] != 3:
        depth = array.ndim == 3 and min(array.shape[1:]) > 4
        hint = " That looks like depth, which EGTI describes." if depth else ""
        raise InputError(f"{what} must be skeletons with the shape (T, J, 3), not {array.shape}.{hint}")
    joints = fill_gaps(to_skeletons(array, what) if as_ours else array)
    if len(joints) < 2:
        raise InputError(f"{what} has {len(joints)} tracked frames of {len(array)}, and a motion needs two.")
    return joints


def depth_clouds(clip: ArrayLike, what: str) -> list[NDArray | None]:
    """The points (N, 3) of the person in each of the images (T, H, W), or None where nobody is."""
    array = as_numbers(clip, what, "(T, H, W)")
    if array.ndim != 3 or min(array.shape[1:]) <= 4:
        hint = " That looks like skeletons, which MTG describes." if array.shape[2:] == (3,) else ""
        raise InputError(f"{what} must be depth images with the shape (T, H, W), not {array.shape}.{hint}")
    images = _as_uint16(array)
    edges = np.concatenate([images[:, 2], images[:, -3], images[:, :, 2], images[:, :, -3]], axis=1)
    if len(images) and (edges > 0).mean() > ROOM:
        raise InputError(
            f"{what} shows a whole room. Set every pixel but the person's to 0, or let Engine.process find them."
        )
    camera, clouds = nominal_intrinsics(images.shape[1:]), []
    for image in images:
        person = Person(1, mask=Mask.from_image(image > 0))
        clouds.append(person_cloud(Frame(0.0, (person,), image, camera), person))
    if (seen := sum(cloud is not None for cloud in clouds)) < 2:
        raise InputError(f"{what} shows somebody in {seen} frames of {len(array)}, and a motion needs two.")
    return clouds


def _as_uint16(images: NDArray) -> NDArray[np.uint16]:
    """Millimetres for metres. Any other unit stays, if it fits."""
    if images.dtype == np.uint16:
        return images
    valid = np.where(np.isfinite(images) & (images > 0), images, 0).astype(np.float32)
    most = float(valid.max(initial=0))
    return np.rint(valid * (1000 if most < METRES else min(1, 60_000 / most))).astype(np.uint16)
