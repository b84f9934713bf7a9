"""What every sensor, recording and simulator delivers.

There is one coordinate system: metres from the depth camera, +y up, +z away from the sensor, and +x to
the sensor's left, so that a person who faces it has the right hand at the larger x. A vendor's
conventions end in its driver or reader.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.layouts import to_skeleton
from kinact.drivers.skeleton import JOINTS

#: What a source can deliver and a model can be fed.
Input = Literal["skeleton", "depth"]

#: The most people that one frame may hold.
MAX_PEOPLE = 32
#: A clock that steps back by more than this many seconds has been reset; a smaller step is a late frame.
CLOCK_RESET = 1.0


@dataclass(frozen=True, slots=True)
class Intrinsics:
    """The pinhole model of a depth image, in pixels.

    Images are always mirrored, as the Kinect SDKs deliver them: pixel (u, v) at distance z lies at
    x = (u - cx) z / fx and y = (cy - v) z / fy. Depth is in millimetres unless `metric` is false,
    which marks a clip whose unit is unknown.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    metric: bool = True

    def unproject(self, u: NDArray, v: NDArray, z: NDArray) -> NDArray:
        """Points (..., 3), in the unit of `z`, for columns `u` and rows `v`."""
        return np.stack([(u - self.cx) * z / self.fx, (self.cy - v) * z / self.fy, z], axis=-1)

    def project(self, points: NDArray) -> NDArray:
        """Pixel positions (..., 2), column first, for points (..., 3)."""
        x, y, z = points[..., 0], points[..., 1], points[..., 2]
        return np.stack([self.cx + self.fx * x / z, self.cy - self.fy * y / z], axis=-1)


@dataclass(frozen=True, slots=True)
class Mask:
    """One person's pixels: a boolean patch, and where its corner lies in the depth image."""

    top: int
    left: int
    pixels: NDArray[np.bool_]

    @classmethod
    def from_image(cls, image: NDArray[np.bool_]) -> Mask | None:
        """The tightest patch around the true pixels of a whole image, or None if it has none."""
        rows, columns = np.flatnonzero(image.any(axis=1)), np.flatnonzero(image.any(axis=0))
        if not len(rows):
            return None
        patch = image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return cls(int(rows[0]), int(columns[0]), patch.copy())

    def cut(self, depth: NDArray[np.uint16]) -> NDArray[np.uint16]:
        """The patch of `depth`, with zero wherever the person is not."""
        height, width = self.pixels.shape
        return depth[self.top : self.top + height, self.left : self.left + width] * self.pixels


@dataclass(slots=True)
class Person:
    """Someone in view, known by skeleton, by depth pixels or by both.

    `joints` is float32 (20, 3), and is converted if it is given in another known layout.
    A source marks a missing joint with NaN. `confidence` is (20,): 1 tracked,
    0.5 inferred, 0 missing, and None when the source does not tell. `centre` is the middle of the
    person's pixels, in metres, for someone without a skeleton.
    """

    id: int
    joints: NDArray[np.float32] | None = None
    confidence: NDArray[np.float32] | None = None
    mask: Mask | None = None
    centre: NDArray[np.float32] | None = None

    def __post_init__(self) -> None:
        if self.joints is not None and getattr(self.joints, "shape", None) != (JOINTS, 3):
            self.joints = to_skeleton(self.joints)
            if self.joints.ndim != 2:
                raise ValueError(f"joints must have the shape (J, 3) of one frame, not {self.joints.shape}")
        if self.confidence is not None and self.confidence.shape != (JOINTS,):
            raise ValueError(f"confidence must have the shape ({JOINTS},), not {self.confidence.shape}")

    @property
    def position(self) -> NDArray[np.float32] | None:
        """The hip centre, or failing that the middle of the person's pixels."""
        return self.centre if self.joints is None else self.joints[0]


@dataclass(slots=True)
class Frame:
    """One instant. A frame with nobody in it is an ordinary frame.

    `time` is in seconds since the source's first frame. `depth` is uint16 (rows, columns), 0 where
    unknown. `segmented` says that the source has already told people from the room, so that whoever is
    in the depth image is in `people`, with a mask. `cut` says that this frame does not continue the one
    before it: a replay looped, or a sensor came back.
    """

    time: float
    people: tuple[Person, ...] = ()
    depth: NDArray[np.uint16] | None = None
    intrinsics: Intrinsics | None = None
    segmented: bool = False
    cut: bool = False

    def __post_init__(self) -> None:
        if self.depth is None:
            return
        if self.depth.ndim != 2 or self.depth.dtype != np.uint16:
            raise ValueError(
                f"depth must be uint16 (rows, columns), not {self.depth.dtype} {self.depth.shape}"
            )
        if self.intrinsics is None:
            raise ValueError("a frame with depth needs intrinsics")


def without_depth(frame: Frame) -> Frame:
    """Only the skeletons of a frame."""
    if frame.depth is None:
        return frame
    people = tuple(replace(person, mask=None) for person in frame.people if person.joints is not None)
    return Frame(frame.time, people, cut=frame.cut)
