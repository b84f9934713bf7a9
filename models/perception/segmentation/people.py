"""From one sensor's raw depth images to people with masks and lasting ids."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Person
from kinact.models.perception.segmentation import detection
from kinact.models.perception.segmentation.background import Background
from kinact.models.perception.segmentation.floor import Floor, find_floor
from kinact.models.perception.segmentation.grid import (
    FAR,
    Cells,
    Depth,
    Grid,
    Image,
    grown,
    tolerance,
    without_specks,
)
from kinact.models.perception.segmentation.track_manager import TrackManager
from kinact.models.perception.segmentation.view import Stage, View

#: Seconds between the steps that need not run on every frame: looking for movement, teaching the
#: background, and reviewing the tracks.
_GLANCE, _LESSON, _REVIEW = 0.09, 0.19, 0.45
#: For this many seconds from the start, or from a rearrangement, everything in view is searched for people.
_OPENING = 0.35
#: How fast the background takes in what is owned but is no part of a body, beside what is nobody's.
_RELUCTANCE = np.float32(0.4)
#: The floor is looked for again when this share of the room has changed.
_REARRANGED = 0.1


class PeopleFinder:
    """Follows the people before one sensor that stands still. New people draw their ids from `ids`."""

    def __init__(self, image: Image, lens: Intrinsics, time: float, ids: Iterator[int]) -> None:
        self._grid = Grid(image.shape, lens)
        depth = self._grid.sample(image)
        self._background, self._motion = Background(depth), detection.Motion(depth)
        self._manager = TrackManager(self._grid.shape, ids)
        self._begun = self._taught = time
        self._glanced = self._reviewed = -np.inf
        self._stage = Stage(self._grid, None)
        self._survey(depth)

    @property
    def floor(self) -> Floor | None:
        """The floor, if enough of it is in view."""
        return self._stage.floor

    def follows(self, person: int) -> bool:
        """Whether this id is still somebody's, in view or not."""
        return any(track.id == person for track in self._manager.tracks)

    def find(self, image: Image, time: float, heads: Sequence[NDArray] = ()) -> list[Person]:
        """Everyone in view, with masks. `heads` are points (3,) where the source knows a head to be."""
        view = View(self._stage, time, self._grid.sample(image))
        foreground = self._follow(view)
        if time - self._glanced > _GLANCE and self._look(view, foreground, heads):
            self._follow(view)
        people = list(self._people(view, image))
        # One chore a frame keeps the slowest frames quick.
        if time - self._taught > _LESSON * (1 + (time == self._glanced)):
            self._teach(view)
        return people

    def _limit(self) -> Depth:
        return np.minimum(self._background.limit, self._stage.floor_depth)

    def _follow(self, view: View) -> Cells:
        foreground = without_specks(view.depth < self._limit())
        self._manager.follow(view, foreground)
        return foreground

    def _people(self, view: View, image: Image) -> Iterator[Person]:
        owned, limit = self._manager.owned, self._limit()
        for number, track in enumerate(self._manager.tracks):
            cells = self._manager.owners == number
            if mask := self._grid.refine(cells, owned, view.depth, limit, image):
                yield Person(track.id, mask=mask, centre=self._grid.centre(cells, view.depth))

    def _look(self, view: View, foreground: Cells, heads: Sequence[NDArray]) -> bool:
        """Look for movement, and for new people if there may be any. True if there are."""
        self._glanced = view.time
        moving = self._motion.update(view.depth, view.time) & foreground
        self._manager.note_movement(view, moving)
        opening = view.time - self._begun < _OPENING
        if due := opening or view.time - self._reviewed > _REVIEW:
            self._reviewed = view.time
            self._background.replace(self._manager.review(view), view.depth)

        unowned = ~self._manager.owned
        moving &= unowned
        waiting = due and view.area(foreground & unowned) > detection.STIR
        if not (opening or waiting or heads or view.area(moving) > detection.STIR):
            return False
        free = unowned & (view.depth < np.minimum(self._stage.floor_depth, FAR))
        hints = [self._stage.level(head) for head in heads]
        found = False
        for arrival in chain(
            detection.with_heads(view, free, foreground | opening, moving, hints),
            detection.headless(view, free & foreground, moving, self._background.depth),
        ):
            if self._manager.admit(arrival.top, view.time, arrival.cells):
                self._background.uncover(arrival.cells & ~foreground, view.depth, arrival.behind)
                found = True
        return found

    def _teach(self, view: View) -> None:
        # The rim around a body is spared too, or the room would creep up the legs.
        rate = np.where(self._manager.owned, _RELUCTANCE, 1) * ~grown(self._manager.bodies(view))
        self._background.learn(view.depth, rate, min(view.time - self._taught, 3 * _LESSON))
        self._taught = view.time
        room = self._background.depth
        changed = np.abs(room - self._surveyed) > tolerance(np.minimum(room, self._surveyed))
        if np.count_nonzero(changed) > _REARRANGED * changed.size:
            self._begun = view.time
            self._survey(view.depth)

    def _survey(self, depth: Depth) -> None:
        self._surveyed = self._background.depth.copy()
        floor = find_floor(self._grid, depth)
        # A floor that people hide is still there, unless the sensor now sees through it.
        if floor or np.mean((depth < FAR) & (depth > 1.2 * self._stage.floor_depth)) > 0.02:
            self._stage = Stage(self._grid, floor)
