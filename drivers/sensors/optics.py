"""What the Kinects' depth cameras see: their nominal intrinsics, and the Kinect v1's raw disparity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics

#: Rows and columns of a full depth image.
KINECT1_SHAPE = (480, 640)
KINECT2_SHAPE = (424, 512)
REALSENSE_SHAPE = (480, 848)

#: A typical Kinect v2. Each unit has its own calibration, which a live driver should prefer.
KINECT2 = Intrinsics(362.4, 362.4, 260.0, 206.0)
#: The focal length that the Kinect v1 SDK projects with, in pixels of an image that is 320 wide.
SDK_FOCAL = 285.6

#: The raw value of a pixel without a reading.
RAW_INVALID = 2047
#: libfreenect trusts nothing beyond this many millimetres.
MAX_DEPTH = 10_000


@dataclass(frozen=True)
class Calibration:
    """A Kinect v1's factory calibration, under libfreenect's names. The defaults are a typical unit's."""

    const_shift: float = 200.0
    reference_pixel_size: float = 0.1042
    reference_distance: float = 120.0
    dcmos_emitter_distance: float = 7.5

    @property
    def intrinsics(self) -> Intrinsics:
        """The camera of a mirrored image: mirroring moves the centre from column 320 to 319."""
        focal = self.reference_distance / (2 * self.reference_pixel_size)
        return Intrinsics(focal, focal, 319.0, 240.0)

    @cached_property
    def table(self) -> NDArray[np.uint16]:
        """Millimetres for each 11-bit raw value, 0 where it means nothing."""
        disparity = (np.arange(RAW_INVALID + 1) / 4 - self.const_shift - 0.375) * self.reference_pixel_size
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = 10 * self.reference_distance / (1 - disparity / self.dcmos_emitter_distance)
        return np.where((depth > 0) & (depth <= MAX_DEPTH), depth, 0).astype(np.uint16)

    def to_mm(self, raw: NDArray[np.uint16]) -> NDArray[np.uint16]:
        """Millimetres for raw disparities of any shape, 0 where there is no reading."""
        return self.table.take(raw, mode="clip")

    def to_raw(self, depth: NDArray) -> NDArray[np.uint16]:
        """The disparities that the sensor reports for these millimetres; 0 becomes `RAW_INVALID`."""
        disparity = self.dcmos_emitter_distance * (1 - 10 * self.reference_distance / np.maximum(depth, 1))
        raw = np.rint(4 * (disparity / self.reference_pixel_size + self.const_shift + 0.375))
        return np.where(raw >= 0, raw, RAW_INVALID).astype(np.uint16)


TYPICAL = Calibration()
KINECT1 = TYPICAL.intrinsics


def nominal_intrinsics(shape: tuple[int, ...]) -> Intrinsics:
    """The camera that an SDK image of these rows and columns most likely came from."""
    if shape == KINECT2_SHAPE:
        return KINECT2
    rows, columns = shape
    focal = SDK_FOCAL * columns / 320
    return Intrinsics(focal, focal, columns / 2, rows / 2)
