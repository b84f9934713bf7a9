"""Real people, cut out of depth recordings such as UTD-MHAD's, placed into simulated rooms."""

from collections.abc import Iterable, Iterator
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame
from kinact.drivers.simulator.render import Renderer


def place_in_room(
    clip: Iterable[Frame], renderer: Renderer, x: float = 0.0, z: float = 2.8
) -> Iterator[tuple[Frame, NDArray[np.bool_]]]:
    """Raw frames of the renderer's room with the clip's person standing over (x, z), and their true pixels.

    The clip must be metric, with nothing but the person in it, and taken by a sensor that was about level.
    """
    frames = iter(clip)
    first = next(frames)
    shift = shift_into_room(first, x, z)
    intrinsics, shape = renderer.sensor.intrinsics, renderer.sensor.shape
    # Enough points for each pixel of the new image to get one.
    density = int(1.3 * intrinsics.fx / first.intrinsics.fx * (z - shift[2]) / z) + 1
    for frame in chain([first], frames):
        points = renderer.camera.from_room(_points(frame, density) + shift)
        pixels = np.rint(intrinsics.project(points)).astype(int)
        inside = ((pixels >= 0) & (pixels < shape[::-1])).all(axis=1)
        depth = renderer.background.copy()
        np.minimum.at(depth, (pixels[inside, 1], pixels[inside, 0]), points[inside, 2])
        # Seen from elsewhere, the steps of the recorded depth open into cracks.
        mended = cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        depth = np.where(depth - mended > 0.1, mended, depth)
        owners = (depth < renderer.background - 0.01).astype(np.uint8)
        depth, owners = renderer.measure(depth, owners)
        yield Frame(frame.time, depth=depth, intrinsics=intrinsics), owners > 0


def shift_into_room(first: Frame, x: float, z: float) -> NDArray:
    """What to add to a clip's points, or joints, for its person to stand over (x, z) in its first frame."""
    body = _points(first, 1)
    return np.array([x - np.median(body[:, 0]), -np.percentile(body[:, 1], 0.2), z - np.median(body[:, 2])])


def _points(frame: Frame, density: int) -> NDArray:
    """The person as points (N, 3) in metres, `density` of them along each side of a pixel."""
    depth = cv2.resize(frame.depth, None, fx=density, fy=density, interpolation=cv2.INTER_NEAREST)
    v, u = np.nonzero(depth)
    return frame.intrinsics.unproject(
        (u + 0.5) / density - 0.5, (v + 0.5) / density - 0.5, depth[v, u] / 1000
    )
