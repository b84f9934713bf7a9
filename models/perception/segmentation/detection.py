"""Noticing people whom nobody is following yet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.background import backdrop
from kinact.models.perception.segmentation.grid import (
    FAR,
    Cells,
    Depth,
    blobs,
    grown,
    in_front_of,
    tolerance,
    without_specks,
)
from kinact.models.perception.segmentation.shapes import find_heads
from kinact.models.perception.segmentation.tracks import ARMS, LAP, REACH, TRUNK
from kinact.models.perception.segmentation.view import View

#: This many square metres in motion are a sign of life: about a hand.
STIR = 0.01
#: Changes within this many seconds of each other are one movement.
_MOMENT = 0.5
#: The height of a chair's back, in metres.
_CHAIR = 0.97
#: Points that keep within this many metres of a plane, as a standard deviation, are no body.
_FLAT = 0.025
#: Metres from the top of a head down to the face, the chest and the lower thighs.
_FACE, _CHEST, _THIGHS = 0.12, 0.5, 1.2


class Arrival(NamedTuple):
    """The top of somebody's head in level coordinates, their cells, and a guess at the room behind them."""

    top: NDArray[np.float32]
    cells: Cells
    behind: Depth


class Motion:
    """Finds where something keeps coming into view. A flickering hole or a single jump does not count."""

    def __init__(self, depth: Depth) -> None:
        self._last = depth.copy()
        self._arrived = np.full(depth.shape, -np.inf)

    def update(self, depth: Depth, time: float) -> Cells:
        """The cells that have come nearer, close to cells that did so a moment ago."""
        arrived = without_specks(depth < in_front_of(self._last))
        moving = arrived & grown(self._arrived > time - _MOMENT, 7)
        np.putmask(self._arrived, arrived, time)
        # A cell keeps its old reading until it has changed by enough, so that slow movement adds up.
        receded = (depth > self._last + tolerance(self._last)) & (depth < FAR)
        np.putmask(self._last, arrived | receded, depth)
        return moving


def with_heads(
    view: View, free: Cells, new: Cells, moving: Cells, hints: Sequence[NDArray]
) -> Iterator[Arrival]:
    """The people among the `free` cells: likely by their shape and moving, or known from `hints`.

    This looks at the image alone, so it also finds whoever has been learnt as part of the room. Shape is
    enough only among `new` cells: asked every second for months, noise would make a person of any coat.
    """
    stirred = view.points[:, moving]
    for top, sure in [*((top, True) for top in hints), *_sure_heads(view, free, new)]:
        # Movement low down does not count: it may be a chair's.
        lowest = max(top[1] - _CHEST, min(_CHAIR, top[1] - 2 * _FACE))
        near = (np.hypot(stirred[0] - top[0], stirred[2] - top[2]) < LAP) & (stirred[1] > lowest)
        if not sure and not near.any():
            continue
        behind = _behind(view, top)
        body, trunk = _body(view, blobs(view.depth, free & (view.depth < in_front_of(behind))), top)
        upper = trunk & (view.points[1] > lowest)
        if trunk.any() and (sure or view.area(upper & moving) > STIR) and not _is_door(view.points[:, trunk]):
            yield Arrival(top, body, behind)


def _sure_heads(view: View, free: Cells, new: Cells) -> Iterator[tuple[NDArray, bool]]:
    for top, certain in find_heads(view, free):
        yield top, certain and bool(new.take(view.stage.locate(top - (0, _FACE, 0))[0]))


def _behind(view: View, top: NDArray) -> Depth:
    """A guess at the room behind the person under a head."""
    behind = backdrop(view.depth)
    # A crowd or a counter can fill a row. What is behind the head then has to stand for that row too.
    row = view.stage.locate(top - (0, _FACE, 0))[0] // behind.shape[1]
    away = view.stage.rays[2].clip(0.1)
    wall = np.minimum(behind[row] * away[row], top[2] + LAP) / away
    return np.maximum(behind, wall * (view.points[1] > max(top[1] - _THIGHS, 0.25)))


def headless(view: View, cells: Cells, moving: Cells, room: Depth) -> Iterator[Arrival]:
    """People so close that their heads are above the image: moving, a body wide, and not flat like a door."""
    if not cells[0].any():
        return
    labels = blobs(view.depth, cells)
    for label in np.unique(labels[0][cells[0]]):
        body = labels == label
        points = view.points[:, body]
        if not 0.2 < view.area(body) < 1.2 or view.area(body & moving) < STIR:
            continue
        thickness, width, _ = _spreads(points)
        clear = np.median((room - view.depth)[body]) > 0.4
        if clear and thickness > _FLAT and 0.06 < width < 0.25 and np.ptp(points[1]) > 0.7:
            x, _, z = np.median(points, axis=1)
            yield Arrival(np.array([x, points[1].max(), z], np.float32), body, room)


def _spreads(points: NDArray) -> NDArray:
    """The standard deviations of points (3, N) along their own three axes, the least first."""
    offsets = points - points.mean(axis=1, keepdims=True)
    return np.sqrt(np.abs(np.linalg.eigvalsh(offsets @ offsets.T / points.shape[1])))


def _is_door(points: NDArray) -> bool:
    thickness, width, _ = _spreads(points)
    return bool(thickness < _FLAT and width > 0.17)


def _body(view: View, labels: NDArray[np.int32], top: NDArray) -> tuple[Cells, Cells]:
    """The cells of the body under a head, and those of the blobs that hold its chest.

    The body has the whole of each blob that lies mostly under the head, and of a larger one only that part.
    """
    across, behind = np.abs(view.points[0] - top[0]), view.points[2] - top[2]
    drop = top[1] - view.points[1]
    under = (labels > 0) & (across < ARMS) & (behind > -LAP) & (behind < 0.8 * TRUNK) & (drop > -0.1)
    column = under & (behind > -TRUNK)
    sizes = np.bincount(labels.ravel())
    mostly = np.bincount(labels[under], minlength=len(sizes)) > 0.6 * sizes
    chest = np.bincount(labels[column & (across < TRUNK / 2) & (drop < _CHEST)], minlength=len(sizes)) > 0
    return column | (mostly.take(labels) & (np.hypot(across, behind) < REACH)), chest.take(labels)
