"""What each depth camera makes of the true depth: noise, steps, ragged edges, shadows and holes."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics
from kinact.drivers.sensors.optics import KINECT1, KINECT1_SHAPE, KINECT2, KINECT2_SHAPE, REALSENSE_SHAPE

#: A typical Kinect v1 counts DISPARITY_AT_INFINITY - DISPARITY_PER_DIOPTRE / z, for z in metres, in whole steps.
DISPARITY_PER_DIOPTRE = 345.5
DISPARITY_AT_INFINITY = 1089.4
#: A RealSense D400 counts disparity in these parts of a pixel.
SUBPIXELS = 32
#: A jump in depth between neighbouring pixels that is an edge, not a slope, in metres.
EDGE = 0.12
#: The side of the square of stored noise, from which each frame cuts its own patches.
NOISE_SIDE = 1024


@dataclass(frozen=True, slots=True)
class Sensor:
    """A depth camera's image and flaws."""

    shape: tuple[int, int]
    intrinsics: Intrinsics
    #: The nearest and the farthest reading, in metres.
    limits: tuple[float, float]
    #: Metres from the camera to its light or its second camera, which casts the shadows.
    baseline: float
    #: How far outlines wander, as a standard deviation in pixels.
    raggedness: float
    principle: Literal["structured light", "time of flight", "stereo"]
    #: The size of the noise's blotches, in pixels.
    blotch: float = 1.5
    #: A pixel on an edge is lost where the noise passes this many standard deviations.
    edge_tolerance: float = 0.9
    #: For stereo, the RMS error of a match in pixels of disparity: about 0.1 on a good target, 0.2 at worst.
    matching_error: float = 0.12

    def measure(
        self, true: NDArray[np.float32], owners: NDArray[np.uint8], rng: np.random.Generator
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """Readings in millimetres for the true depth in metres, and `owners` with the same outlines."""
        rows, columns = np.ogrid[: true.shape[0], : true.shape[1]]
        u = columns.astype(np.float32) + self.raggedness * _noise(rng, true.shape, self.blotch)
        v = rows.astype(np.float32) + self.raggedness * _noise(rng, true.shape, self.blotch)
        depth, seen = (
            cv2.remap(image, u, v, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
            for image in (true, owners)
        )
        depth = np.minimum(depth, 2 * self.limits[1])
        edges = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > EDGE
        dropout = _noise(rng, true.shape, self.blotch)
        valid = ~self._shadows(depth) & (dropout < 3.2) & ~(edges & (dropout > self.edge_tolerance))
        match self.principle:
            case "structured light":
                depth = self._triangulated(depth, rng)
            case "time of flight":
                depth = _timed(depth, edges, rng)
            case "stereo":
                depth = self._matched(depth, edges, rng)
        valid &= (depth >= self.limits[0]) & (depth <= self.limits[1])
        return (depth * valid * 1000 + 0.5).astype(np.uint16), np.asarray(seen * valid, np.uint8)

    def _shadows(self, depth: NDArray) -> NDArray[np.bool_]:
        """Pixels that the light cannot reach: seen from there, something nearer has passed over them."""
        lit_from = np.arange(depth.shape[1], dtype=np.float32) + self.intrinsics.fx * self.baseline / depth
        return np.maximum.accumulate(lit_from, axis=1) - lit_from > 0.5

    def _triangulated(self, depth: NDArray, rng: np.random.Generator) -> NDArray:
        """Disparity is counted in whole steps."""
        disparity = DISPARITY_AT_INFINITY - DISPARITY_PER_DIOPTRE / depth
        disparity += 0.35 * _noise(rng, depth.shape, self.blotch)
        return DISPARITY_PER_DIOPTRE / (DISPARITY_AT_INFINITY - np.rint(disparity))

    def _matched(self, depth: NDArray, edges: NDArray, rng: np.random.Generator) -> NDArray:
        """Block matching: near things swell, edges slope, and surfaces ripple by the square of the distance.

        The projector's dots stand still, so half of the ripple's variance does too. The rest flickers.
        """
        rows, columns = depth.shape
        pixel_metres = self.intrinsics.fx * self.baseline
        if not pixel_metres:
            return depth
        disparity = pixel_metres / depth
        swelling = edges & (_noise(rng, depth.shape, self.blotch) > -0.5)
        disparity = np.where(swelling, cv2.dilate(disparity, np.ones((3, 3), np.uint8)), disparity)
        sloping = _noise(rng, depth.shape, self.blotch) > 0.3
        disparity = np.where(sloping, cv2.GaussianBlur(disparity, (0, 0), 1.0), disparity)
        still = _noise_field(2 * self.blotch)[:rows, :columns]
        ripple = (still + _noise(rng, depth.shape, 1.5 * self.blotch)) * (self.matching_error * 0.5**0.5)
        matched = np.maximum(np.rint((disparity + ripple) * SUBPIXELS), 1) / SUBPIXELS
        # At one side of the image, the second camera does not see what the first does.
        return np.where(np.arange(columns) + disparity < columns, pixel_metres / matched, 0)


def _timed(depth: NDArray, edges: NDArray, rng: np.random.Generator) -> NDArray:
    """A pixel on an edge may mix both surfaces and fly between them."""
    grain = _noise(rng, depth.shape, 0.3)
    depth = np.where(edges & (grain > 0.8), cv2.blur(depth, (3, 3)), depth)
    return depth + grain * (0.001 + 0.0004 * depth * depth)


def _noise(rng: np.random.Generator, shape: tuple[int, ...], blur: float) -> NDArray[np.float32]:
    """Noise of unit variance, in blotches of about `blur` pixels."""
    top, left = (rng.integers(NOISE_SIDE - side) for side in shape)
    return _noise_field(blur)[top : top + shape[0], left : left + shape[1]]


@cache
def _noise_field(blur: float) -> NDArray[np.float32]:
    white = np.random.default_rng(0).standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32)
    field = cv2.GaussianBlur(white, (0, 0), blur)
    return np.asarray(field / field.std(), np.float32)


SENSORS = {
    "kinect1": Sensor(KINECT1_SHAPE, KINECT1, (0.5, 8.0), 0.075, 0.8, "structured light"),
    "kinect2": Sensor(KINECT2_SHAPE, KINECT2, (0.5, 4.5), 0.03, 0.3, "time of flight"),
    # A D435, which has the widest lens and the shortest baseline of its family, and so the most noise.
    "realsense": Sensor(
        REALSENSE_SHAPE, Intrinsics(424.0, 424.0, 423.5, 239.5), (0.3, 10.0), 0.05, 1.0, "stereo", 2.5, 1.3
    ),
}
