"""Noticing people whom nobody is following yet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.vision.background import backdrop
from kinact.drivers.vision.grid import FAR, Cells, Depth, blobs, in_front_of
from kinact.drivers.vision.shapes import find_heads
from kinact.drivers.vision.tracks import REACH, TRUNK
from kinact.drivers.vision.view import View

#: This many square metres in motion are a sign of life: about a hand.
STIR = 0.01


class Arrival(NamedTuple):
    """The top of somebody's head in level coordinates, and their cells."""

    top: NDArray[np.float32]
    cells: Cells


class Motion:
    """Finds where something keeps coming into view. A flickering hole or a single jump does not count."""

    def __init__(self, depth: Depth) -> None:
        self._last = depth.copy()
        self._arrived = np.zeros(depth.shape, np.uint8)

    def update(self, depth: Depth) -> Cells:
        """The cells that are nearer than at the last call, close to cells that were so then."""
        arrived = depth < in_front_of(self._last)
        moving = arrived & (cv2.dilate(self._arrived, np.ones((15, 15), np.uint8)) > 0)
        self._arrived = arrived.view(np.uint8)
        np.copyto(self._last, depth, where=depth < FAR)
        return moving


def among(view: View, cells: Cells, moving: Cells, hints: Sequence[NDArray] = ()) -> Iterator[Arrival]:
    """The people among `cells`: beyond doubt by their shape, or likely and moving, or known from `hints`."""
    heads = [*((top, True) for top in hints), *find_heads(view, cells)]
    labels = blobs(view.depth, cells) if heads else None
    for top, certain in heads:
        body = _body(view, labels, top)
        if body.any() and (certain or view.areas[body & moving].sum() > STIR):
            yield Arrival(top, body)


def standing_out(view: View) -> tuple[Cells, Depth]:
    """The cells that stand out in this one image, whatever has been learnt, and what may be behind them."""
    behind = backdrop(view.depth)
    return view.depth < np.minimum(in_front_of(behind), view.stage.floor_depth), behind


def headless(view: View, cells: Cells, moving: Cells, room: Depth) -> Iterator[Arrival]:
    """People so close that their heads are above the image: moving, a body wide, and not flat like a door."""
    if not cells[0].any():
        return
    labels = blobs(view.depth, cells)
    for label in np.unique(labels[0][cells[0]]):
        body = labels == label
        points = view.points[:, body]
        if not 0.2 < view.areas[body].sum() < 1.2 or view.areas[body & moving].sum() < STIR:
            continue
        thickness, width, _ = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(points))))
        clear = np.median((room - view.depth)[body]) > 0.4
        if clear and thickness > 0.025 and 0.06 < width < 0.25 and np.ptp(points[1]) > 0.7:
            x, _, z = np.median(points, axis=1)
            yield Arrival(np.array([x, points[1].max(), z], np.float32), body)


def _body(view: View, labels: NDArray[np.int32], top: NDArray) -> Cells:
    """The cells of the body under a head: whole blobs that lie mostly there, and of larger ones that part."""
    across, behind = np.abs(view.points[0] - top[0]), view.points[2] - top[2]
    under = (labels > 0) & (across < 1.3 * TRUNK) & (behind > -0.7) & (behind < 0.35)
    under &= view.points[1] < top[1] + 0.1
    trunk = under & (np.abs(behind) < TRUNK)
    sizes = np.bincount(labels.ravel())
    mostly = np.bincount(labels[under], minlength=len(sizes)) > 0.6 * sizes
    return trunk | (mostly.take(labels) & (np.hypot(across, behind) < REACH))
