"""Who is being followed: admitting people, keeping their ids while they are hidden, and letting them go."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import MAX_PEOPLE
from kinact.models.perception.segmentation.detection import STIR
from kinact.models.perception.segmentation.grid import FAR, Cells
from kinact.models.perception.segmentation.shapes import STANDING, Head, find_heads
from kinact.models.perception.segmentation.tracks import ARMS, NOBODY, TRUNK, WAIST, Target, follow
from kinact.models.perception.segmentation.view import View

#: Seconds for which an id is kept: for somebody who is not to be seen, and who is behind something.
_LOST, _HIDDEN = 2.0, 60.0
#: Seconds after which something that neither moves nor looks like a grown person is given up as furniture.
_LIFELESS = 60.0
#: The weight of one review in a track's `likeness`, and the likeness under which it was a mistake.
_VOTE, _UNLIKE = 0.15, 0.2
#: Two people's heads are at least this many metres apart.
_APART = 0.35


class TrackManager:
    """The tracks of one sensor, and which cells are whose. New people draw their ids from `ids`."""

    def __init__(self, shape: tuple[int, int], ids: Iterator[int]) -> None:
        self.tracks: list[Target] = []
        self.owners = np.full(shape, NOBODY, np.int8)
        self._ids = ids
        self._depth = np.full(shape, FAR, np.float32)

    @property
    def owned(self) -> Cells:
        """The cells that are somebody's."""
        return self.owners != NOBODY

    def follow(self, view: View, foreground: Cells) -> None:
        """Share out a new view's foreground."""
        if self.tracks:
            np.putmask(self.owners, np.abs(view.depth - self._depth) > TRUNK, NOBODY)
            self.owners = follow(self.tracks, view, foreground, self.owners)
        self._depth = view.depth

    def admit(self, top: NDArray[np.float32], time: float, cells: Cells | None = None) -> bool:
        """Start to follow the person under this head, or take them up again. False if there is no need."""
        place, height = top[::2].copy(), float(top[1])
        if any(math.dist(track.place, place) < _APART for track in self.tracks if track.seen == time):
            return False
        if missing := [track for track in self.tracks if track.seen < time and track.could_be(place, time)]:
            track = min(missing, key=lambda track: math.dist(track.expected(time), place))
            track.move(place, height, time)
        elif len(self.tracks) < MAX_PEOPLE:
            track = Target(next(self._ids), place, height, height, time, time)
            self.tracks.append(track)
        else:
            return False
        if cells is not None:
            self.owners[cells] = self.tracks.index(track)
        return True

    def note_movement(self, view: View, moving: Cells) -> None:
        """Whoever moves is alive."""
        areas = np.bincount(self.owners[moving] + 1, view.stage.grid.area(view.depth[moving]))
        for number in np.flatnonzero(areas[1:] > STIR):
            self.tracks[number].alive, self.tracks[number].likeness = view.time, None

    def review(self, view: View) -> Cells:
        """Split the tracks that hold two heads, and drop those that are over. Returns the dropped cells."""
        present = [track for track in self.tracks if track.seen == view.time]
        heads = find_heads(view, self.owned) if present else []
        nearest = [min(present, key=lambda track: _gap(track, head)) for head in heads]
        for track in present:
            own = [head for head, other in zip(heads, nearest, strict=True) if other is track]
            self._inspect(track, sorted(own, key=lambda head: _gap(track, head)), view.time)

        keep = [_is_current(track, view) for track in self.tracks]
        if all(keep):
            return np.zeros(self.owners.shape, bool)
        owned = self.owned
        # The last entry is the one that NOBODY picks.
        renumbered = np.append(np.where(keep, np.cumsum(keep) - 1, NOBODY), NOBODY).astype(np.int8)
        self.owners = renumbered[self.owners]
        self.tracks = [track for track, kept in zip(self.tracks, keep, strict=True) if kept]
        return owned & ~self.owned

    def bodies(self, view: View) -> Cells:
        """The owned cells, but for what rests low beside or behind somebody on their feet: a moved chair."""
        cells = self.owned
        for number, track in enumerate(self.tracks):
            if track.top > STANDING:
                index = np.flatnonzero(self.owners == number)
                x, height, z = view.points_at(index)
                across, behind = x - track.place[0], z - track.place[1]
                low = (across**2 + behind**2 > ARMS**2) & (height < track.top - WAIST)
                cells.put(index[low | (behind > ARMS)], False)
        return cells

    def _inspect(self, track: Target, heads: list[Head], time: float) -> None:
        """Weigh the heads that were found on a track, nearest first."""
        if track.likeness is not None:
            track.likeness += _VOTE * (any(head.certain for head in heads) - track.likeness)
        if not heads:
            return
        track.stature = max(track.stature, float(heads[0].top[1]))
        if track.stature > STANDING:
            track.alive = time
        if len(heads) > 1 and math.dist(heads[0].top[::2], heads[1].top[::2]) > _APART:
            track.place = heads[0].top[::2].copy()
            self.admit(heads[1].top, time)


def _gap(track: Target, head: Head) -> float:
    return math.dist(track.place, head.top[::2])


def _is_current(track: Target, view: View) -> bool:
    if track.likeness is not None and track.likeness < _UNLIKE:
        return False
    if view.time - track.seen <= _LOST:
        return view.time - track.alive < _LIFELESS
    x, z = track.place
    # They were last seen at the edge of whatever hides them, so look to both sides.
    probes = [(x + aside, max(track.top - WAIST, track.top / 2), z) for aside in (-TRUNK, 0, TRUNK)]
    index, inside = view.stage.locate(np.array(probes))
    covered = inside & (view.points[2].take(index) < z - TRUNK)
    return bool(covered.any() and view.time - track.seen < _HIDDEN)
