"""From one sensor's raw depth images to people with masks and lasting ids."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import MAX_PEOPLE, Intrinsics, Person
from kinact.drivers.vision import arrivals
from kinact.drivers.vision.background import Background
from kinact.drivers.vision.floor import Floor, find_floor
from kinact.drivers.vision.grid import Cells, Grid, tolerance
from kinact.drivers.vision.shapes import STANDING, find_heads
from kinact.drivers.vision.tracks import NOBODY, TRUNK, Track, follow
from kinact.drivers.vision.view import Stage, View

#: Seconds between searches for people: while something unexplained is in view, and otherwise.
_EAGER, _IDLE = 0.09, 1.0
#: Seconds between lessons for the background.
_LESSON = 0.19
#: Seconds for which an id is kept: for somebody who is not to be seen, and who is behind something.
_LOST, _HIDDEN = 2.0, 60.0
#: Seconds after which something that neither moves nor looks like a grown person is given up as furniture.
_LIFELESS = 60.0
#: The floor is looked for again when this share of the room has changed.
_REARRANGED = 0.1
#: Two heads are at least this many metres apart.
_APART = 0.35


class PeopleFinder:
    """Follows the people in the images of one sensor that stands still. New people draw their ids from `ids`."""

    def __init__(self, image: NDArray[np.uint16], lens: Intrinsics, time: float, ids: Iterator[int]) -> None:
        self._grid = Grid(image.shape, lens)
        self._depth = self._grid.sample(image)
        self._background, self._motion = Background(self._depth), arrivals.Motion(self._depth)
        self._survey()
        self._ids = ids
        self._tracks: list[Track] = []
        self._owners = np.full(self._grid.shape, NOBODY, np.int8)
        self._searched, self._taught = -np.inf, time

    @property
    def floor(self) -> Floor | None:
        """The floor, if enough of it is in view."""
        return self._stage.floor

    def follows(self, person: int) -> bool:
        """Whether this id is still somebody's, in view or not."""
        return any(track.id == person for track in self._tracks)

    def find(self, image: NDArray[np.uint16], time: float, heads: Sequence[NDArray] = ()) -> list[Person]:
        """Everyone in view, with masks. `heads` are points (3,) where the source knows a head to be."""
        view = View(self._stage, time, self._grid.sample(image))
        foreground = self._follow(view)
        strange = foreground & (self._owners == NOBODY)
        stirring = self._grid.area(view.depth[strange]).sum() > arrivals.STIR
        if time - self._searched > (_EAGER if stirring or heads else _IDLE):
            self._searched = time
            if self._search(view, foreground, [self._stage.level(head) for head in heads]):
                self._follow(view)
        people = list(self._people(view, image))
        if time - self._taught > _LESSON:
            self._teach(view)
        return people

    def _limit(self) -> NDArray[np.float32]:
        return np.minimum(self._background.limit, self._stage.floor_depth)

    def _follow(self, view: View) -> Cells:
        foreground = view.depth < self._limit()
        if self._tracks:
            self._owners[np.abs(view.depth - self._depth) > TRUNK] = NOBODY
            self._owners = follow(self._tracks, view, foreground, self._owners)
        self._depth = view.depth
        return foreground

    def _people(self, view: View, image: NDArray[np.uint16]) -> Iterator[Person]:
        for number, track in enumerate(self._tracks):
            cells = self._owners == number
            if mask := self._grid.refine(cells, view.depth, self._limit(), image):
                yield Person(track.id, mask=mask, centre=self._grid.centre(cells, view.depth))

    def _search(self, view: View, foreground: Cells, hints: list[NDArray]) -> bool:
        """Review the tracks and look for new people. True if there are any."""
        moving = self._motion.update(view.depth) & foreground
        found = self._review(view, moving)
        free = self._owners == NOBODY
        strange = foreground & free
        room = self._background.depth
        for arrival in arrivals.headless(view, strange, moving, room):
            found |= self._admit(arrival.top, view.time, arrival.cells)

        # Whoever was there from the start, or kept still unnoticed, has been learnt as part of the room.
        prominent, behind = arrivals.standing_out(view)
        for arrival in arrivals.among(view, (prominent | foreground) & free, moving, hints):
            if self._admit(arrival.top, view.time, arrival.cells):
                found = True
                self._background.uncover(arrival.cells & ~foreground, view.depth, behind)
        return found

    def _review(self, view: View, moving: Cells) -> bool:
        """Drop the tracks that are over, and split those that hold two heads. True if any was split."""
        if not self._tracks:
            return False
        heads = [head.top for head in find_heads(view, self._owners != NOBODY)]
        for number, track in enumerate(self._tracks):
            own = [top for top in heads if np.hypot(*(top[::2] - track.place)) < _APART]
            track.stature = max([track.stature, *(float(top[1]) for top in own)])
            stirs = view.areas[moving & (self._owners == number)].sum() > arrivals.STIR
            if stirs or (own and track.stature > STANDING):
                track.alive = view.time

        keep = [self._is_current(track, view) for track in self._tracks]
        self._owners = np.append(np.where(keep, np.cumsum(keep) - 1, NOBODY), NOBODY).astype(np.int8)[
            self._owners
        ]
        self._tracks = [track for track, kept in zip(self._tracks, keep, strict=True) if kept]
        return self._split(view, heads)

    def _split(self, view: View, heads: list[NDArray]) -> bool:
        present = [track for track in self._tracks if track.seen == view.time]
        if len(heads) < 2 or not present:
            return False
        gaps = np.linalg.norm(np.array(heads)[:, None, ::2] - [track.place for track in present], axis=2)
        split = False
        for number, track in enumerate(present):
            own = [heads[i] for i in gaps[:, number].argsort() if gaps[i].argmin() == number]
            if len(own) > 1 and np.hypot(*(own[0] - own[1])[::2]) > _APART:
                track.place = own[0][::2].copy()
                split |= self._admit(own[1], view.time)
        return split

    def _is_current(self, track: Track, view: View) -> bool:
        if view.time - track.seen <= _LOST:
            return view.time - track.alive < _LIFELESS
        x, z = track.place
        index, inside = self._stage.locate(np.array([[x, track.top - 0.4, z]]))
        covered = inside[0] and view.points[2].take(index[0]) < z - TRUNK
        return bool(covered and view.time - track.seen < _HIDDEN)

    def _admit(self, top: NDArray[np.float32], time: float, cells: Cells | None = None) -> bool:
        """Start to follow the person under this head, unless they are being followed."""
        place, height = top[::2].copy(), float(top[1])
        present = [track for track in self._tracks if track.seen == time]
        if len(self._tracks) == MAX_PEOPLE or any(np.hypot(*(t.place - place)) < _APART for t in present):
            return False
        missing = [track for track in self._tracks if track.seen < time and track.could_be(place, time)]
        if missing:
            track = min(missing, key=lambda track: np.hypot(*(track.expected(time) - place)))
            track.move(place, height, time)
        else:
            track = Track(next(self._ids), place, height, height, time, time)
            self._tracks.append(track)
        if cells is not None:
            self._owners[cells] = [other.id for other in self._tracks].index(track.id)
        return True

    def _teach(self, view: View) -> None:
        rate = (self._owners == NOBODY).astype(np.float32)
        for number, track in enumerate(self._tracks):
            if track.seen == view.time and track.top > STANDING:
                # What rests low beside somebody on their feet is a chair that they have put down.
                index = np.flatnonzero(self._owners == number)
                x, height, z = view.points.reshape(3, -1).take(index, axis=1)
                aside = np.hypot(x - track.place[0], z - track.place[1]) > 1.4 * TRUNK
                rate.put(index[aside & (height < track.top - 0.6)], 0.3)
        self._background.learn(view.depth, rate, min(view.time - self._taught, 2 * _LESSON))
        self._taught = view.time
        room = self._background.depth
        if np.mean(np.abs(room - self._surveyed) > tolerance(np.minimum(room, self._surveyed))) > _REARRANGED:
            self._survey()

    def _survey(self) -> None:
        self._surveyed = self._background.depth.copy()
        self._stage = Stage(self._grid, find_floor(self._grid, self._surveyed))
