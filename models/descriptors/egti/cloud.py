"""A person's depth pixels as a small cloud of points, whatever the image's resolution."""

import math

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Person

#: Pixels are thinned to about this many at most, which leaves 1.5 to 3 cm between an adult's points.
MAX_POINTS = 3000
#: Fewer points than this have no shape.
MIN_POINTS = 16


def person_cloud(frame: Frame, person: Person) -> NDArray[np.float32] | None:
    """Points (N, 3) in camera space, or None if the frame shows next to nothing of the person.

    They are in metres if the depth is in millimetres. Nothing in this package depends on the unit.
    """
    mask, intrinsics = person.mask, frame.intrinsics
    if mask is None or frame.depth is None or intrinsics is None:
        return None
    step = max(math.ceil(math.sqrt(np.count_nonzero(mask.pixels) / MAX_POINTS)), 1)
    # The lattice is fixed to the image: one fixed to the patch would crawl whenever a limb moves its corner.
    down, across = -mask.top % step, -mask.left % step
    pixels = mask.pixels[down::step, across::step]
    top, left = mask.top + down, mask.left + across
    depth = frame.depth[top::step, left::step][: pixels.shape[0], : pixels.shape[1]] * pixels
    found = np.flatnonzero(depth > 0)
    if len(found) < MIN_POINTS:
        return None
    rows = found // depth.shape[1]
    u = (found - rows * depth.shape[1]).astype(np.float32) * step + left
    v = rows.astype(np.float32) * step + top
    return intrinsics.unproject(u, v, depth.take(found) * np.float32(0.001)).astype(np.float32, copy=False)
