"""What a depth image shows of its own unit."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.sensors.optics import KINECT1_SHAPE

#: Millimetres a unit, where they are not 1: 5000 and 4000 a metre, the Kinect v1 SDK's packing, tenths, cm.
USUAL_SCALES = (0.2, 0.25, 0.125, 0.1, 10.0)
#: A Kinect v1's readings at z mm lie z**2 / DISPARITY mm apart.
DISPARITY = 345_500.0
#: The nearest reading of a Kinect, in millimetres.
NEAREST = 400
#: The least and the greatest height of a person's outline, crouching child to raised arms, in metres.
HEIGHTS = (0.45, 3.0)


def finer_scale(image: NDArray) -> float | None:
    """The unit below a millimetre that a whole room's values prove, if any. Invalid pixels are 0."""
    values, counts = np.unique(image[image > 0], return_counts=True)
    if image.dtype.kind == "f" or len(values) < 30:
        return None
    values, counts = values.astype(np.int64), counts.cumsum()
    nearest = values[np.searchsorted(counts, counts[-1] / 1000)]
    # Whole millimetres that were multiplied.
    scale = 1 / int(np.gcd.reduce(values))
    if not 0.1 <= scale <= 0.25 and image.shape == KINECT1_SHAPE:
        # The steps of a Kinect v1's disparity.
        measured = np.median(np.diff(values) * DISPARITY / values[1:] ** 2)
        scale = 0.2 if 0.18 < measured < 0.22 and np.median(np.diff(values)) > 2 else 1
    return scale if scale in USUAL_SCALES and nearest * scale >= NEAREST else None


def outline_height(image: NDArray, focal: float) -> float:
    """The height in metres of what is left in a cut-out image, if its values are millimetres."""
    rows, _ = np.nonzero(image)
    top, bottom = np.percentile(rows, [1, 99])
    return float((bottom - top) * np.median(image[image > 0].astype(float)) / focal / 1000)


def scale_for_height(height: float) -> float | None:
    """The usual unit that makes an outline this high, in millimetres' terms, that of an adult."""
    scale = min(USUAL_SCALES, key=lambda scale: abs(scale * height - 1.6))
    return scale if 1 < scale * height < 2.2 else None
