"""What the network sees of a person: a few points of the surface, each with the shape around it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask

#: Metres between the pixels that are used, at the person's distance, whatever the sensor.
PITCH = 0.02
#: Pixels further than this from the person's middle, in metres, are strays of the mask.
REACH = 1.6
#: Fewer pixels than this (0.04 square metres) are too little of a body to place its joints.
MIN_PIXELS = 100
#: Points are spread evenly over cubes of this side in metres, so a hand gets nearly as many as a chest.
CUBE = 0.2
#: A cube counts as if it held this many more pixels, so that specks attract few points.
CUBE_PRIOR = 16

#: Where a point probes its surroundings, as (row, column) in pixels: finely nearby, coarsely up to 48 cm.
PROBES = np.array(
    [
        (row * step, column * step)
        for half, step in ((2, 1), (3, 3), (3, 8))
        for row in range(-half, half + 1)
        for column in range(-half, half + 1)
        if row or column
    ]
)
_MARGIN = int(PROBES.max())
#: A probe's reading for each difference in depth, in millimetres: fine near zero, levelling off at +-80.
_SPAN = 1000
_STEPS = np.arange(-_SPAN, _SPAN + 1)
_READINGS = np.rint(80 * _STEPS / (np.abs(_STEPS) + 120)).astype(np.int8)
#: What a probe reads beside the person.
_READINGS[-1] = 127
_NOTHING = 1 << 20


@dataclass(frozen=True, slots=True)
class Points:
    """`positions` (N, 3) are metres from `centre` (3,). `probes` (N, len(PROBES)) are int8 readings."""

    centre: NDArray[np.float32]
    positions: NDArray[np.float32]
    probes: NDArray[np.int8]


def person_points(depth: NDArray[np.uint16], intrinsics: Intrinsics, mask: Mask, count: int) -> Points | None:
    """`count` points of one person in a depth image in millimetres, or None if too little is seen."""
    patch = mask.cut(depth)
    known = patch[::2, ::2][patch[::2, ::2] > 0]
    if not len(known):
        return None
    distance = int(np.partition(known, len(known) // 2)[len(known) // 2]) / 1000
    rows = _every(patch.shape[0], PITCH * intrinsics.fy / distance)
    columns = _every(patch.shape[1], PITCH * intrinsics.fx / distance)
    image = patch[rows][:, columns].astype(np.int32)
    v, u = np.nonzero((image > 0) & (np.abs(image - int(distance * 1000)) < REACH * 1000))
    if len(v) < MIN_PIXELS:
        return None

    millimetres = image[v, u]
    cloud = intrinsics.unproject(columns[u] + mask.left, rows[v] + mask.top, millimetres / 1000)
    centre = np.ones(len(cloud)) @ cloud / len(cloud)
    cloud -= centre
    chosen = _spread(cloud, count)

    width = image.shape[1] + 2 * _MARGIN
    padded = np.full((image.shape[0] + 2 * _MARGIN) * width, _NOTHING, np.int32)
    places = (v + _MARGIN) * width + u + _MARGIN
    padded[places] = millimetres
    around = padded.take(places[chosen, None] + PROBES @ (width, 1))
    probes = _READINGS.take(around - (millimetres[chosen, None] - _SPAN), mode="clip")
    return Points(centre.astype(np.float32), cloud[chosen].astype(np.float32), probes)


def _every(length: int, step: float) -> NDArray[np.intp]:
    """Indices `step` apart, across no more than a person can span."""
    span = min(length, 4 * REACH / PITCH * step)
    return np.arange((length - span + min(step, span)) / 2, (length + span) / 2 - 1e-6, step).astype(np.intp)


def _spread(cloud: NDArray, count: int) -> NDArray[np.intp]:
    """Indices of `count` points of a centred cloud, neighbours in space being neighbours in the result."""
    side = round(2 * REACH / CUBE)
    cells = (cloud / CUBE + (side - 1) / 2).clip(0, side - 1).astype(np.int16)
    cubes = (cells[:, 1] * side + cells[:, 0]) * side + cells[:, 2]
    order = np.argsort(cubes, kind="stable")
    shares = np.cumsum(1 / (np.bincount(cubes)[cubes[order]] + CUBE_PRIOR))
    return order[np.searchsorted(shares, (np.arange(count) + 0.5) * (shares[-1] / count))]
