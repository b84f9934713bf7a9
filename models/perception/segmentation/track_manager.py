"""Who is being followed: admitting people, keeping their ids while they are hidden, and letting them go."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import MAX_PEOPLE
from kinact.models.perception.segmentation.detection import ADULT, Candidate, nearer_to
from kinact.models.perception.segmentation.grid import FAR, Cells
from kinact.models.perception.segmentation.motion import STIR
from kinact.models.perception.segmentation.shapes import STANDING, find_heads
from kinact.models.perception.segmentation.tracks import ARMS, NOBODY, REACH, TRUNK, WAIST, Target, follow
from kinact.models.perception.segmentation.view import View

#: Seconds for which an id is kept: for somebody who is not to be seen, and who is behind something.
_LOST, _HIDDEN = 2.0, 60.0
#: A track's trust, in body scores times seconds: when it is dropped, when it is new, and the most.
_REFUTED, _NEW, _CERTAIN = -6.0, 2.0, 4.0
#: What counts against each body score of something that has never moved.
_UNMOVED = 1.0
#: A score below this counts double: people hardly ever get one, even half hidden.
_PLAINLY_NOT = -6.0
#: Whoever has shown a head and walked within these seconds scores at least this, whatever they carry.
_HEADED, _WALKED, _BEARER = 1.0, 5.0, 0.5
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

    def is_taken(self, top: NDArray[np.float32], time: float, within: float = _APART) -> bool:
        """Whether somebody who is in view and trusted is at this place already."""
        return any(math.dist(t.place, top[::2]) < within for t in self.tracks if not _is_missing(t, time))

    def admit(self, candidate: Candidate, time: float, walked_in: bool) -> bool:
        """Start to follow somebody, or take them up again. False if there is no need."""
        place, height = candidate.top[::2].copy(), float(candidate.top[1])
        if self.is_taken(candidate.top, time):
            return False
        # A track that has stayed behind on something that they put down goes back to them.
        missing = [track for track in self.tracks if _is_missing(track, time)]
        if own := [
            t
            for t in missing
            if t.could_be(place, time) or (t.seen == time and _gap(t, candidate.top) < 1.5 * REACH)
        ]:
            track = min(own, key=lambda track: math.dist(track.expected(time), place))
            self.owners[self.owners == self.tracks.index(track)] = NOBODY
            track.move(place, height, time)
            track.stature, track.scored = max(track.stature, height), time
            track.trust, track.score = max(track.trust, _NEW), 0.0
        elif len(self.tracks) < MAX_PEOPLE:
            track = Target(next(self._ids), place, height, height, time, time, time, _NEW)
            self.tracks.append(track)
        else:
            return False
        if not walked_in:
            track.uncovered = time
        if candidate.adult:
            track.outlined = time
        if candidate.upright:
            track.headed = track.walked = time
        self.owners[candidate.cells] = self.tracks.index(track)
        return True

    def weigh(self, scores: Mapping[int, float], time: float) -> None:
        """Take in the body scores of some ids, which stand for the time since their last."""
        for track in self.tracks:
            if track.id in scores:
                track.score = scores[track.id]
                weight = (
                    track.score - _UNMOVED * (not track.moved) + ADULT * (time - track.outlined < _HEADED)
                )
                if track.score < _PLAINLY_NOT:
                    weight = 2 * track.score
                elif time - track.headed < _HEADED and time - track.walked < _WALKED:
                    weight = max(weight, _BEARER)
                # Somebody who comes out from behind something counts again at once.
                trust = max(track.trust, 0) if weight > 0 else track.trust
                track.trust = min(trust + weight * min(time - track.scored, 0.5), _CERTAIN)
                track.scored = time
                if track.trust > 0:
                    track.trusted = time

    def note_movement(self, view: View, moving: Cells) -> None:
        """Note who moves."""
        areas = np.bincount(self.owners[moving] + 1, view.stage.grid.area(view.depth[moving]))
        for number in np.flatnonzero(areas[1:] > STIR):
            self.tracks[number].moved = True

    def second_heads(self, view: View) -> Iterator[Candidate]:
        """Measure each track's head. Where one holds two, the part under the other may be somebody else."""
        present = [track for track in self.tracks if track.seen == view.time]
        doubted = any(track.score < ADULT + _UNMOVED for track in present)
        heads = find_heads(view, self.owned, doubted) if present else []
        nearest = [min(present, key=lambda track: _gap(track, head.top)) for head in heads]
        for track in present:
            found = [head for head, other in zip(heads, nearest, strict=True) if other is track]
            own = sorted((head.top for head in found), key=lambda top: _gap(track, top))
            if any(head.adult for head in found):
                track.outlined = view.time
            if own:
                track.stature, track.headed = max(track.stature, float(own[0][1])), view.time
                if _gap(track, own[0]) > TRUNK and own[0][1] > STANDING:
                    track.place = own[0][::2].copy()
            if len(own) > 1 and math.dist(own[0][::2], own[1][::2]) > _APART:
                track.place = own[0][::2].copy()
                cells = (self.owners == self.tracks.index(track)) & nearer_to(view, own[1], own[0])
                yield Candidate(own[1], cells, view.depth, 0.0)

    def prune(self, view: View) -> Cells:
        """Drop the tracks that are over, and return their cells."""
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


def _gap(track: Target, head: NDArray) -> float:
    return math.dist(track.place, head[::2])


def _is_missing(track: Target, time: float) -> bool:
    """Whether a track is on nothing, or on something that is no body."""
    return track.seen < time or track.score < _PLAINLY_NOT or track.trust < 0


def _is_current(track: Target, view: View) -> bool:
    if view.time - track.seen <= _LOST and track.trust > _REFUTED:
        return True
    x, z = track.place
    # They were last seen at the edge of whatever hides them, so look to both sides.
    probes = [(x + aside, max(track.top - WAIST, track.top / 2), z) for aside in (-TRUNK, 0, TRUNK)]
    index, inside = view.stage.locate(np.array(probes))
    covered = inside & (view.points[2].take(index) < z - TRUNK)
    return bool(track.moved and covered.any() and view.time - track.trusted < _HIDDEN)
