"""From one sensor's raw depth images to people with masks and lasting ids."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask, Person
from kinact.models.perception.pose import BodyTracker, body_scores
from kinact.models.perception.segmentation import detection
from kinact.models.perception.segmentation.background import Background
from kinact.models.perception.segmentation.detection import Candidate
from kinact.models.perception.segmentation.evidence import Evidence
from kinact.models.perception.segmentation.floor import Floor, find_floor
from kinact.models.perception.segmentation.grid import (
    FAR,
    Cells,
    Depth,
    Grid,
    Image,
    Refiner,
    grown,
    without_specks,
)
from kinact.models.perception.segmentation.motion import STIR, Motion, NoiseMeter
from kinact.models.perception.segmentation.silhouette import silhouette
from kinact.models.perception.segmentation.track_manager import TrackManager
from kinact.models.perception.segmentation.tracks import LAP
from kinact.models.perception.segmentation.view import Stage, View

#: Seconds between the steps that need not run on every frame: looking for new people, updating the
#: background and the body scores, and reviewing the tracks.
_SEARCH, _UPDATE, _REVIEW = 0.09, 0.19, 0.45
#: For this many seconds from the start, or from a rearrangement, everything in view is searched for people.
_OPENING = 0.6
#: How fast the background takes in what is owned but is no part of a body, beside what is nobody's.
_RELUCTANCE = np.float32(0.4)
#: For so many seconds after somebody is found who was part of the room, what is no part of their body is learnt
#: so many times as fast as other things.
_SORTING, _EAGERNESS = 6.0, 3.0
#: The floor is looked for again when this share of the room has changed.
_REARRANGED = 0.1


class PeopleFinder:
    """Follows the people before one sensor that stands still. New people draw their ids from `ids`."""

    def __init__(self, image: Image, lens: Intrinsics, time: float, ids: Iterator[int]) -> None:
        self._grid, self._lens = Grid(image.shape, lens), lens
        depth = self._grid.sample(image)
        self._manager, self._evidence = TrackManager(self._grid.shape, ids), Evidence()
        self._searched = self._reviewed = -np.inf
        self._stage = Stage(self._grid, None)
        self._begin(depth, time)

    def _begin(self, depth: Depth, time: float) -> None:
        """Take an image for the room. Some sensors start with blank ones, which say nothing."""
        self._blind = not (depth < FAR).any()
        self._background, self._motion = Background(self._grid, depth), Motion(self._grid, depth)
        self._noise = NoiseMeter(depth)
        self._begun = self._updated = self._measured = time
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
        if self._blind:
            self._begin(view.depth, time)
            view = View(self._stage, time, view.depth)
        if time - self._measured > _REVIEW * (time - self._begun > _OPENING):
            self._measure_noise(view)
        foreground = self._follow(view)
        if time - self._searched > _SEARCH and self._search(view, image, foreground, heads):
            self._follow(view)
        masks = self._masks(view, image)
        self._score(image, masks, time, _UPDATE)
        # One chore a frame keeps the slowest frames quick.
        if time - self._updated > _UPDATE * (1 + (time == self._searched)):
            self._update_background(view, self._furniture(view, image, masks))
        return [
            Person(track.id, mask=masks[n], centre=view.stage.from_level(track.centre))
            for n, track in enumerate(self._manager.tracks)
            if n in masks and track.trust > 0
        ]

    def weigh(self, scores: Mapping[int, float], time: float) -> None:
        """Take in people's body scores, by id. The finder computes only those that nobody has handed in."""
        self._manager.weigh(scores, time)

    def _score(self, image: Image, masks: Mapping[int, Mask], time: float, stale: float) -> None:
        """Renew the body scores that are more than `stale` seconds old."""
        tracks = self._manager.tracks
        if due := {tracks[n].id: mask for n, mask in masks.items() if time - tracks[n].scored > stale}:
            self.weigh(dict(zip(due, body_scores(image, self._lens, list(due.values())), strict=True)), time)

    def _measure_noise(self, view: View) -> None:
        self._measured = view.time
        self._grid.note_noise(self._noise.update(view.depth, ~self._manager.owned))
        self._background.limit = self._grid.in_front_of(self._background.depth)

    def _limit(self) -> Depth:
        return np.minimum(self._background.limit, self._stage.floor_depth)

    def _follow(self, view: View) -> Cells:
        foreground = without_specks(view.depth < self._limit())
        self._manager.follow(view, foreground)
        return foreground

    def _masks(self, view: View, image: Image) -> dict[int, Mask]:
        """The mask of each track that is in view, by its place in the list."""
        if not self._manager.tracks:
            return {}
        owners, owned = self._manager.owners, self._manager.owned
        refiner = Refiner(self._grid, view.depth, self._limit(), image)
        return {
            number: mask
            for number in range(len(self._manager.tracks))
            if (mask := refiner.mask(owners == number, owned))
        }

    def _search(self, view: View, image: Image, foreground: Cells, heads: Sequence[NDArray]) -> bool:
        """Look for movement, and for new people if there may be any. True if there are."""
        self._searched, manager = view.time, self._manager
        moving = self._motion.update(view.depth, view.time) & foreground
        manager.note_movement(view, moving)
        opening = view.time - self._begun < _OPENING
        candidates: list[Candidate] = []
        if due := opening or view.time - self._reviewed > _REVIEW:
            self._reviewed = view.time
            self._background.replace(manager.prune(view), view.depth)
            candidates += manager.second_heads(view)

        free = ~manager.owned & (view.depth < np.minimum(self._stage.floor_depth, FAR))
        moving &= free
        if opening or view.area(moving) > STIR or (due and view.area(foreground & free) > STIR):
            candidates += self._candidates(view, free, foreground, moving, opening)
        known = filter(None, (detection.under_head(view, free, self._stage.level(head)) for head in heads))
        if confirmed := self._confirmed(view, image, candidates):
            # One of them may be somebody whose track has just stayed behind on a thing.
            self._score(image, self._masks(view, image), view.time, 0.0)
        found = False
        for person in [*known, *confirmed]:
            if manager.admit(person, view.time, walked_in=not (person.cells & ~foreground).any()):
                self._background.uncover(person.cells & ~foreground, view.depth, person.behind)
                found = True
        return found

    def _candidates(
        self, view: View, free: Cells, foreground: Cells, moving: Cells, opening: bool
    ) -> list[Candidate]:
        """Those with heads first. One without is dropped if it could be part of somebody else."""
        candidates = list(detection.with_heads(view, free, foreground | opening, moving))
        for other in (
            *detection.too_close(view, free, moving, opening),
            *detection.moving_blobs(view, free & foreground, moving, self._background.depth),
        ):
            repeated = any((other.cells & candidate.cells).any() for candidate in candidates)
            if not repeated and not self._manager.is_taken(other.top, view.time, LAP):
                candidates.append(other)
        return [detection.trimmed(candidate, foreground) for candidate in candidates]

    def _confirmed(self, view: View, image: Image, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates that have now looked enough like a body."""
        if not candidates:
            return []
        judged, masks, refiner = [], [], Refiner(self._grid, view.depth, self._stage.floor_depth, image)
        for candidate in candidates:
            if mask := refiner.mask(candidate.scored, ~candidate.scored):
                judged.append(candidate)
                masks.append(mask)
        return self._evidence.weigh(judged, body_scores(image, self._lens, masks), view.time)

    def _furniture(self, view: View, image: Image, masks: Mapping[int, Mask]) -> Cells:
        """What was found together with somebody, but lies outside their skeleton: their seat, or a wall."""
        tracks, cells = self._manager.tracks, np.zeros(self._grid.shape, bool)
        new = {n: mask for n, mask in masks.items() if view.time - tracks[n].uncovered < _SORTING}
        for n, (joints, _) in BodyTracker().update(image, self._lens, new, view.time).items() if new else ():
            cells |= (self._manager.owners == n) & ~silhouette(self._grid, joints)
        return cells

    def _update_background(self, view: View, furniture: Cells) -> None:
        # The rim around a body is spared too, or the room would creep up the legs.
        rate = np.where(self._manager.owned, _RELUCTANCE, 1) * ~grown(self._manager.bodies(view))
        rate[furniture] = _EAGERNESS
        self._background.learn(view.depth, rate, min(view.time - self._updated, 3 * _UPDATE))
        self._updated = view.time
        room = self._background.depth
        changed = np.abs(room - self._surveyed) > self._grid.tolerance(np.minimum(room, self._surveyed))
        if np.count_nonzero(changed) > _REARRANGED * changed.size:
            self._begun = view.time
            self._survey(view.depth)

    def _survey(self, depth: Depth) -> None:
        self._surveyed = self._background.depth.copy()
        self._grid.note_border(np.minimum(depth, self._surveyed))
        floor = find_floor(self._grid, depth)
        # A floor that people hide is still there, unless the sensor now sees through it.
        if floor or np.mean((depth < FAR) & (depth > 1.2 * self._stage.floor_depth)) > 0.02:
            self._stage = Stage(self._grid, floor)
