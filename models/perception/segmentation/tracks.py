"""Following the people who have been found, and sharing out the foreground among them."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.grid import Cells
from kinact.models.perception.segmentation.view import View

#: For each cell, the index of its owner in a list of tracks, or `NOBODY`.
type Owners = NDArray[np.int8]
NOBODY = -1

#: Metres from a person's upright axis: to the edge of the trunk, of hanging arms, of bent legs, and of
#: an outstretched limb.
TRUNK, ARMS, LAP, REACH = 0.28, 0.38, 0.65, 1.15
#: Metres from the top of a head down to the waist, and up to the highest that a hand goes.
WAIST, _OVERHEAD = 0.75, 0.6
#: Square metres: the least that shows a person, and the most that a limb on its own covers.
_GLIMPSE, _LIMB = 0.04, 0.13
#: Seconds for which somebody out of sight is expected to keep going, and over which their speed is averaged.
_COAST, _SMOOTHING = 0.8, 0.25
#: Somebody whose top is under this many metres is on the floor, and reaches this many times as far.
_LOW, _SPRAWL = 0.8, 1.4
#: Metres a second.
_WALKING, _RUNNING = 0.4, 3.0
#: These of the foreground's cells are enough to tell whose each blob is.
_SAMPLE = np.s_[::3]


@dataclass(slots=True, eq=False)
class Target:
    """One person. `place` is across and away in level coordinates, and times are those of the frames."""

    id: int
    place: NDArray[np.float32]
    #: The height of their highest point now, and of their head when it was highest.
    top: float
    stature: float
    #: When they were last seen, last got a body score, and were last trusted.
    seen: float
    scored: float
    trusted: float
    #: The evidence that this is a person: body scores summed over time. Below zero, it is not reported.
    trust: float
    #: The last body score, and whether they have ever moved.
    score: float = 0.0
    moved: bool = False
    #: When they last went at a walking pace, and last showed a head, and the outline of an adult.
    walked: float = -math.inf
    headed: float = -math.inf
    outlined: float = -math.inf
    #: When they were last told from the room, of which they had been learnt as a part.
    uncovered: float = -math.inf
    #: The middle of their cells, in level coordinates.
    centre: NDArray[np.float32] = field(default_factory=lambda: np.zeros(3, np.float32))
    velocity: NDArray[np.float32] = field(default_factory=lambda: np.zeros(2, np.float32))

    def expected(self, time: float) -> NDArray[np.float32]:
        """Where they should be by now."""
        return self.place + self.velocity * min(time - self.seen, _COAST)

    def could_be(self, place: NDArray, time: float) -> NDArray[np.bool_]:
        """Whether they can have got to each of these places (..., 2) while out of sight."""
        return np.linalg.norm(place - self.expected(time), axis=-1) < min(0.5 + time - self.seen, 1.2)

    def move(self, place: NDArray[np.float32], top: float, time: float) -> None:
        """Note a sighting."""
        if (seconds := time - self.seen) > 0:
            velocity = np.minimum(np.maximum((place - self.place) / seconds, -_RUNNING), _RUNNING)
            self.velocity += (velocity - self.velocity) * min(seconds / _SMOOTHING, 1)
            if math.hypot(*self.velocity.tolist()) > _WALKING:
                self.walked = time
        self.place, self.top, self.seen = place, top, time


class _Pieces:
    """The foreground's cells as flat arrays, and the blobs that they form."""

    def __init__(self, view: View, foreground: Cells) -> None:
        self.index = np.flatnonzero(foreground)
        self.points, self.area = view.points_at(self.index), view.stage.grid.area(view.depth.take(self.index))
        self.blob = view.stage.grid.blobs(view.depth, foreground).take(self.index).astype(np.intp) - 1
        self.sizes = np.bincount(self.blob, self.area)

    def middles(self, blobs: NDArray[np.bool_]) -> NDArray:
        """The level coordinates (3, blobs) of the middles of some blobs, and zero for the others."""
        cells = blobs.take(self.blob).nonzero()[0]
        blob, moments = self.blob.take(cells), self.points.take(cells, axis=1) * self.area.take(cells)
        return np.array([np.bincount(blob, axis, len(blobs)) for axis in moments]) / self.sizes

    def shares(self, owner: NDArray, tracks: int) -> NDArray:
        """The square metres (tracks, blobs) that each track has of each blob, given the owners of `_SAMPLE`."""
        count = len(self.sizes)
        pairs = (owner.astype(np.intp) + 1) * count + self.blob[_SAMPLE]
        return (
            _SAMPLE.step * np.bincount(pairs, self.area[_SAMPLE], (tracks + 1) * count).reshape(-1, count)[1:]
        )


def follow(tracks: list[Target], view: View, foreground: Cells, before: Owners) -> Owners:
    """Say whose each foreground cell is, and move the tracks there. `before` has the owners that hold."""
    owners = np.full(view.depth.shape, NOBODY, np.int8)
    if not foreground.any():
        return owners
    pieces = _Pieces(view, foreground)
    x, height, z = pieces.points
    expected = np.array([track.expected(view.time) for track in tracks], np.float32)
    distance = cv2.magnitude(x - expected[:, :1], z - expected[:, 1:])
    if low := [number for number, track in enumerate(tracks) if track.top < _LOW]:
        distance[low] /= _SPRAWL
    distance[:, (height > max(max(t.stature, t.top) for t in tracks) + _OVERHEAD).nonzero()[0]] = np.inf

    # A track claims the blobs that hold its trunk, and those that were mostly its own and are still close.
    nearest, gap = _nearest(np.ascontiguousarray(distance[:, _SAMPLE]))
    claims = pieces.shares(np.where(gap < TRUNK, nearest, NOBODY), len(tracks)) > _GLIMPSE
    kept = np.where(gap < LAP, before.take(pieces.index[_SAMPLE]), NOBODY)
    claims |= pieces.shares(kept, len(tracks)) > np.maximum(pieces.sizes / 2, _GLIMPSE)
    # Whoever walks through the place of somebody who has gone from sight stays themselves.
    seen = [track.seen for track in tracks]
    if min(seen) < max(seen):
        gone = np.array(seen) < max(seen)
        claims[gone] &= ~claims[~gone].any(axis=0)
    _recover(claims, tracks, pieces, view.time)
    _add_limbs(claims, tracks, pieces, expected)

    distance += np.where(claims, np.float32(0), np.float32(np.inf)).take(pieces.blob, axis=1)
    owner, gap = _nearest(distance)
    owner[gap >= REACH] = NOBODY
    _move(tracks, pieces, owner, view.time)
    owners.put(pieces.index, owner)
    return owners


def _nearest(distance: NDArray) -> tuple[Owners, NDArray]:
    """For distances (tracks, cells), each cell's nearest track and its distance. Quicker than `argmin`."""
    least = distance.min(axis=0)
    return ((distance == least) * np.arange(len(distance), dtype=np.int8)[:, None]).max(axis=0), least


def _recover(claims: NDArray[np.bool_], tracks: list[Target], pieces: _Pieces, time: float) -> None:
    """Give each track that has nothing the nearest unclaimed blob that could be its person."""
    for number in np.flatnonzero(~claims.any(axis=1)):
        track, places = tracks[number], pieces.middles(claims.sum(axis=0) == 0)[::2].T
        high = np.bincount(pieces.blob, pieces.points[1] > track.top - WAIST) > 0
        likely = (pieces.sizes > _GLIMPSE) & high & track.could_be(places, time)
        if len(free := np.flatnonzero(likely & ~claims.any(axis=0))):
            claims[number, free[np.linalg.norm(places[free] - track.expected(time), axis=1).argmin()]] = True


def _add_limbs(claims: NDArray[np.bool_], tracks: list[Target], pieces: _Pieces, places: NDArray) -> None:
    """Offer small blobs to those whose limbs they could be: a hand held out, a foot under a table."""
    if not (loose := ~claims.any(axis=0) & (pieces.sizes < _LIMB)).any():
        return
    x, height, z = pieces.middles(loose)
    raised = height > np.array([[track.top - WAIST] for track in tracks])
    across, behind = np.abs(x - places[:, :1]), z - places[:, 1:]
    likely = (behind < ARMS) & (across < np.where(raised, REACH - TRUNK, ARMS))
    claims |= loose & likely & claims.any(axis=1, keepdims=True)


def _move(tracks: list[Target], pieces: _Pieces, owner: Owners, time: float) -> None:
    """Move each track to the middle of the upper half of its cells, and mend `owner` where it has too few."""
    placed: dict[int, list[float]] = {}
    for number, track in enumerate(tracks):
        mine = (owner == number).nonzero()[0]
        if pieces.area.take(mine).sum() < _GLIMPSE:
            owner[mine] = NOBODY
            continue
        # Cells come row by row, so the first half is the upper one. Somebody on the floor has no upper half.
        count = len(mine) if track.top < _LOW else len(mine) // 2 + 1
        upper = pieces.points.take(mine[: count : 1 + count // 100], axis=1)
        upper.sort()
        place = upper[::2, upper.shape[1] // 2]
        point = place.tolist()
        # Two people cannot be in one place: the later track has strayed onto the earlier one's body.
        if twins := [other for other in placed if math.dist(point, placed[other]) < 0.8 * TRUNK]:
            owner[mine] = twins[0]
        else:
            placed[number], some = point, mine[:: 1 + len(mine) // 100]
            track.centre = pieces.points.take(some, axis=1).sum(axis=1) / len(some)
            track.move(place, float(upper[1, -1]), time)
