"""Proposing candidates for people whom nobody is following yet."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.background import backdrop
from kinact.models.perception.segmentation.grid import Cells, Depth
from kinact.models.perception.segmentation.motion import STIR
from kinact.models.perception.segmentation.shapes import STANDING, find_heads
from kinact.models.perception.segmentation.tracks import ARMS, LAP, REACH, TRUNK
from kinact.models.perception.segmentation.view import View

#: What counts against a candidate at each look, in the units of a body score: that it keeps still, that no
#: head is to be seen on it, and that its head would be above the image.
STILL, HEADLESS, CROPPED = 3.0, 2.0, 0.5
#: What counts for it: an outline with all the measures of an adult, and having walked in upright.
ADULT, UPRIGHT = 2.0, 2.0
#: The height of a chair's back, in metres.
_CHAIR = 0.97
#: Metres from the top of a head down to the face, the chest and the lower thighs.
_FACE, _CHEST, _THIGHS = 0.12, 0.5, 1.2
#: The square metres that somebody covers whose head is not found: at least a chest, and at most a whole body.
_BODY = (0.12, 1.3)
#: Metres within which somebody may fill most of the image's width, and have their head above it.
_FILLING, _CLOSE = 1.3, 3.0
#: Whoever has this share of their cells in the foreground was never learnt as part of the room.
_UNLEARNT = 0.6


class Candidate(NamedTuple):
    """Its top in level coordinates, its cells, a guess at the room behind it, and what counts against it."""

    top: NDArray[np.float32]
    cells: Cells
    behind: Depth
    doubt: float
    #: Whether it has a head at an adult's height, moves, and is no part of the room.
    upright: bool = False
    adult: bool = False
    #: Those of its cells that are surely one thing, if that is not all of them.
    core: Cells | None = None

    @property
    def prior(self) -> float:
        """What is added to its body score."""
        return ADULT * self.adult + UPRIGHT * self.upright - self.doubt

    @property
    def scored(self) -> Cells:
        """The cells by which it is judged."""
        return self.cells if self.core is None else self.cells & self.core


def with_heads(view: View, free: Cells, new: Cells, moving: Cells) -> Iterator[Candidate]:
    """What has the outline of a head and shoulders among the `free` cells, and is `new` or `moving`.

    This looks at the image alone, so it also finds whoever has been learnt as part of the room. What is old and
    still is left alone: asked every second for months, noise would make a person of any coat.
    """
    stirred, heads = view.points[:, moving], find_heads(view, free)
    for top, adult in heads:
        # Movement low down does not count: it may be a chair's.
        lowest = max(top[1] - _CHEST, min(_CHAIR, top[1] - 2 * _FACE))
        near = (np.hypot(stirred[0] - top[0], stirred[2] - top[2]) < LAP) & (stirred[1] > lowest)
        is_new = bool(new.take(view.stage.locate(top - (0, _FACE, 0))[0]))
        if not is_new and not near.any():
            continue
        own = free
        # People who touch share a surface.
        for other, _ in heads:
            if other is not top and math.dist(top, other) < REACH and other[1] > STANDING:
                own = own & nearer_to(view, top, other)
        if candidate := under_head(view, own, top):
            if view.area(candidate.cells & moving & (view.points[1] > lowest)) > STIR:
                yield candidate._replace(adult=adult)
            elif is_new:
                # Stillness says little against an adult's outline, or where so little is seen that scores are low.
                yield candidate._replace(
                    doubt=STILL / 8 if adult else STILL if top[2] > _FILLING else STILL / 2, adult=adult
                )


def nearer_to(view: View, head: NDArray, other: NDArray) -> Cells:
    """The cells that are nearer to the upright line through one head than to that through the other."""
    across, _, away = head - other
    middle = (head + other) / 2
    return np.asarray((view.points[0] - middle[0]) * across + (view.points[2] - middle[2]) * away > 0)


def under_head(view: View, free: Cells, top: NDArray) -> Candidate | None:
    """The body under the top of a head, if the `free` cells hold a chest there."""
    grid, behind = view.stage.grid, _behind(view, top)
    body, core = _body(view, grid.blobs(view.depth, free & (view.depth < grid.in_front_of(behind))), top)
    return Candidate(top, body, behind, 0.0, core=core) if core.any() else None


def moving_blobs(view: View, cells: Cells, moving: Cells, room: Depth) -> Iterator[Candidate]:
    """The surfaces among `cells` that move and are as large as a body: somebody who crawls, or is half in view."""
    for top, body in _surfaces(view, cells, moving):
        if view.area(body & moving) > STIR:
            yield Candidate(top, body, room, HEADLESS)


def too_close(view: View, free: Cells, moving: Cells, opening: bool) -> Iterator[Candidate]:
    """What is near and reaches out of the top of the image, and moves or is seen in the `opening` frames."""
    edge = np.zeros_like(free)
    edge[view.stage.grid.first[1] :][:3] = True
    if not (edge & free & (view.depth < _CLOSE)).any():
        return
    behind = backdrop(view.depth)
    near = view.depth < view.stage.grid.in_front_of(behind).clip(_FILLING, _CLOSE)
    for top, body in _surfaces(view, free & near, edge):
        moves = view.area(body & moving) > STIR
        if moves or opening:
            room = np.maximum(behind, (view.depth + LAP) * (body & (view.depth < _FILLING)))
            yield Candidate(top, body, room, CROPPED + STILL * (not moves))


def trimmed(candidate: Candidate, foreground: Cells) -> Candidate:
    """Somebody who has walked in, without the parts of the room that they are close to."""
    new = candidate.cells & foreground
    walked_in = np.count_nonzero(new) > _UNLEARNT * np.count_nonzero(candidate.cells)
    upright = bool(not candidate.doubt and candidate.top[1] > STANDING)
    return candidate._replace(cells=new, upright=upright) if walked_in else candidate


def _surfaces(view: View, cells: Cells, seeds: Cells) -> Iterator[tuple[NDArray[np.float32], Cells]]:
    """The top and the cells of each blob that holds some of `seeds` and is the size of a body."""
    if not (seeds := seeds & cells).any():
        return
    labels = view.stage.grid.blobs(view.depth, cells)
    areas = np.bincount(labels[cells], view.stage.grid.area(view.depth[cells]))
    seeded = np.bincount(labels[seeds], minlength=len(areas)) > 0
    for label in np.flatnonzero(seeded & (areas > _BODY[0]) & (areas < _BODY[1])):
        body = labels == label
        x, height, z = view.points[:, body]
        yield np.array([np.median(x), height.max(), np.median(z)], np.float32), body


def _behind(view: View, top: NDArray) -> Depth:
    """A guess at the room behind the person under a head."""
    behind = backdrop(view.depth)
    # A crowd or a counter can fill a row. What is behind the head then has to stand for that row too.
    row = view.stage.locate(top - (0, _FACE, 0))[0] // behind.shape[1]
    away = view.stage.rays[2].clip(0.1)
    wall = np.minimum(behind[row] * away[row], top[2] + LAP) / away
    return np.maximum(behind, wall * (view.points[1] > max(top[1] - _THIGHS, 0.25)))


def _body(view: View, labels: NDArray[np.int32], top: NDArray) -> tuple[Cells, Cells]:
    """The cells of the body under a head, and those of them that hang together with its chest.

    The body has the whole of each blob that lies mostly under the head, and of a larger one only that part.
    """
    across, behind = np.abs(view.points[0] - top[0]), view.points[2] - top[2]
    drop = top[1] - view.points[1]
    under = (labels > 0) & (across < ARMS) & (behind > -LAP) & (behind < 0.8 * TRUNK) & (drop > -0.1)
    column = under & (behind > -TRUNK)
    sizes = np.bincount(labels.ravel())
    mostly = np.bincount(labels[under], minlength=len(sizes)) > 0.6 * sizes
    chest = np.bincount(labels[column & (across < TRUNK / 2) & (drop < _CHEST)], minlength=len(sizes)) > 0
    body = column | (mostly.take(labels) & (np.hypot(across, behind) < REACH))
    return body, body & chest.take(labels)
