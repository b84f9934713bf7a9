"""What the network sees of a person: a few points of the surface, each with the shape around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask

#: Metres between the pixels that are used, at the person's distance, whatever the sensor.
PITCH = 0.02
#: Pixels further than this from the person's middle, in metres, are strays of the mask.
REACH = 1.6
_REACH_MM = round(1000 * REACH)
#: Fewer pixels than this (0.04 square metres) are too little of a body to place its joints.
MIN_PIXELS = 100
#: Points are spread evenly over cubes of this side in metres, so a hand gets nearly as many as a chest.
CUBE = 0.2
#: Points are chosen in every second column. A cube counts as if it held this many more of those, so that
#: specks attract few points.
CUBE_PRIOR = 8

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


class Points(NamedTuple):
    """The points of the P people whose masks have the indices `people` (P,).

    `positions` (P, N, 3) are metres from `centres` (P, 3). `probes` (P, N, len(PROBES)) are int8 readings.
    """

    people: list[int]
    centres: NDArray[np.float32]
    positions: NDArray[np.float32]
    probes: NDArray[np.int8]


class _Patch(NamedTuple):
    """A person's millimetres at `PITCH`, which of them count, and the image's rows and columns that they are."""

    image: NDArray[np.uint16]
    known: NDArray[np.bool_]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


def people_points(
    depth: NDArray[np.uint16], lens: Intrinsics, masks: Sequence[Mask], count: int
) -> Points | None:
    """`count` points for each mask that shows enough in a depth image in millimetres, or None if none does."""
    patches = {n: patch for n, mask in enumerate(masks) if (patch := _resampled(depth, lens, mask))}
    if not patches:
        return None
    # The patches go one under the other on a sheet, so that everybody's points are made in one pass.
    width = max(len(patch.columns) for patch in patches.values()) // 2 * 2 + _MARGIN + 2
    tops = np.cumsum([_MARGIN + 1, *(len(patch.rows) + _MARGIN for patch in patches.values())])
    sheet = np.full((tops[-1], width), _NOTHING, np.int32)
    across, up = np.empty(sheet.shape, np.float32), np.empty(len(sheet), np.float32)
    for top, (image, known, rows, columns) in zip(tops, patches.values(), strict=False):
        window = np.s_[top : top + len(rows), : len(columns)]
        np.copyto(sheet[window], image, where=known)
        across[window], up[window[0]] = (columns - lens.cx) / lens.fx, (lens.cy - rows) / lens.fy

    places = 2 * np.flatnonzero(sheet[:, ::2] < _NOTHING)
    millimetres, starts = sheet.take(places), np.searchsorted(places, tops * width)
    z, sizes = millimetres.astype(np.float32) * 0.001, np.diff(starts)
    cloud = np.array([across.take(places) * z, up.take(places // width) * z, z])
    centres = np.add.reduceat(cloud, starts[:-1], axis=1) / sizes.astype(np.float32)
    cloud -= centres.repeat(sizes, axis=1)
    chosen = _spread(cloud, starts, count)

    around = sheet.take(places[chosen, None] + PROBES @ (width, 1), mode="clip")
    around -= millimetres[chosen, None] - _SPAN
    return Points(list(patches), centres.T, cloud.T[chosen], _READINGS.take(around, mode="clip"))


def _resampled(depth: NDArray[np.uint16], lens: Intrinsics, mask: Mask) -> _Patch | None:
    height, width = mask.pixels.shape
    patch = depth[mask.top : mask.top + height, mask.left : mask.left + width]
    step = 1 + min(height, width) // 12
    known = patch[::step, ::step][mask.pixels[::step, ::step]]
    if not len(known := known[known > 0]):
        return None
    known.partition(len(known) // 2)
    distance = int(known[len(known) // 2])
    rows = _every(height, PITCH * lens.fy * 1000 / distance)
    columns = _every(width, PITCH * lens.fx * 1000 / distance)
    image = patch[rows].take(columns, axis=1)
    own = mask.pixels[rows].take(columns, axis=1)
    # What is nearer than the least wraps around to a great depth.
    least = max(distance - _REACH_MM, 1)
    own &= image - least < distance + _REACH_MM - least
    if np.count_nonzero(own) < MIN_PIXELS:
        return None
    return _Patch(image, own, rows + mask.top, columns + mask.left)


def _every(length: int, step: float) -> NDArray[np.intp]:
    """Indices `step` apart, across no more than a person can span."""
    span = min(length, 4 * REACH / PITCH * step)
    return np.arange((length - span + min(step, span)) / 2, (length + span) / 2 - 1e-6, step).astype(np.intp)


def _spread(cloud: NDArray[np.float32], starts: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Indices (P, count) into centred clouds (3, N) that begin at `starts`, neighbours in space side by side."""
    side = round(2 * REACH / CUBE)
    x, y, z = np.minimum(np.maximum(cloud * (1 / CUBE) + (side - 1) / 2, 0), side - 1).astype(np.uint16)
    # numpy sorts 16-bit numbers many times faster than wider ones.
    offsets = np.arange(len(starts) - 1) * side**3
    cubes = (y * side + x) * side + z
    cubes = cubes + offsets.astype(np.min_scalar_type(offsets[-1])).repeat(np.diff(starts))
    order = cubes.argsort(kind="stable")
    sizes = np.bincount(cubes)
    sizes = np.append(0, sizes[sizes > 0])
    # Each cube's share of the points, summed up over its pixels.
    ends, shares = sizes.cumsum(), (sizes / (sizes + CUBE_PRIOR)).cumsum()
    bounds = np.interp(starts, ends, shares)
    wanted = bounds[:-1, None] + np.diff(bounds)[:, None] * ((np.arange(count) + 0.5) / count)
    return order[np.interp(wanted, shares, ends).astype(np.intp)]
