"""A recording as whole arrays, for those who would rather slice than iterate."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.skeleton import JOINTS

#: The most bytes of depth images that are gathered: 2 minutes of a Kinect v1, twice over while they are joined.
MAX_DEPTH_BYTES = 2 << 30


@dataclass(frozen=True)
class Arrays:
    """One person in the T frames of a recording.

    `times` (T,) is in seconds. `joints` (T, 20, 3) is in metres, with NaN wherever the person is not tracked.
    `depth` (T, H, W) holds whole images, in millimetres if `intrinsics.metric`, with 0 where unknown.
    What the recording does not hold is None.
    """

    times: NDArray[np.float64]
    joints: NDArray[np.float32] | None
    depth: NDArray[np.uint16] | None
    intrinsics: Intrinsics | None


def gather(frames: Iterable[Frame], name: str, person: int | None, skeleton: bool, depth: bool) -> Arrays:
    """The arrays of some frames. Without a `person`, never more than one may be in view."""
    times, poses, images, camera = [], [], [], None
    seen: set[int] = set()
    nobody, size = np.full((JOINTS, 3), np.nan, np.float32), 0
    for frame in frames:
        bodies = {one.id: one.joints for one in frame.people if one.joints is not None}
        seen.update(bodies)
        if person is None and len(bodies) > 1:
            raise InputError(
                f"{name} has several people in view at {frame.time:.1f} s. "
                f"Choose one of {sorted(bodies)} with arrays(person=...), or go through frames()."
            )
        times.append(frame.time)
        poses.append(next(iter(bodies.values()), nobody) if person is None else bodies.get(person, nobody))
        if depth:
            images.append(frame.depth)
            camera = camera or frame.intrinsics
            size += 0 if frame.depth is None else frame.depth.nbytes
            if size > MAX_DEPTH_BYTES:
                raise InputError(
                    f"{name} has over {MAX_DEPTH_BYTES >> 30} GB of depth. "
                    "Go through frames(), or take only the joints with arrays(depth=False)."
                )
    if person is not None and person not in seen:
        raise InputError(f"{name} has no skeleton of person {person!r}. Its people are {sorted(seen)[:20]}.")
    joints = np.array(poses, np.float32).reshape(-1, JOINTS, 3)
    joints[~joints.any(axis=2)] = np.nan
    return Arrays(np.array(times), joints if skeleton else None, _stacked(images, name), camera)


def _stacked(images: list[NDArray[np.uint16] | None], name: str) -> NDArray[np.uint16] | None:
    shapes = {image.shape for image in images if image is not None}
    if len(shapes) > 1:
        raise InputError(f"The depth images of {name} differ in size. Go through frames().")
    if not shapes:
        return None
    blank = np.zeros(shapes.pop(), np.uint16)
    return np.stack([blank if image is None else image for image in images])
