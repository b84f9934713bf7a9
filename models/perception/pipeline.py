"""The one way from a source's frames to people, shared by the engine, training and `convert`."""

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Intrinsics, Person
from kinact.models.perception.cleaning import Cleaner
from kinact.models.perception.pose import BodyTracker

if TYPE_CHECKING:
    from kinact.models.perception.segmentation.floor import Floor
    from kinact.models.perception.segmentation.segmenter import Segmenter


class Perception:
    """Cleans each frame of one source, and finds the people in depth images that hold a whole room.

    `track` asks for skeletons to be estimated from depth, until the source shows one of its own.
    """

    def __init__(self, track: bool = True) -> None:
        self._cleaner = Cleaner()
        self._track = track
        self._segmenter: Segmenter | None = None
        self._ids = count(1)
        self._tracker: BodyTracker | None = None
        #: Whether skeletons are to be estimated for now.
        self._tracking = track

    @property
    def floor(self) -> Floor | None:
        """The floor, if it has been seen in raw depth."""
        return self._segmenter.finder.floor if self._segmenter else None

    def process(self, raw: Frame) -> Frame | None:
        """The frame with its people complete, or None if it is to be skipped."""
        frame = self._cleaner.clean(raw)
        if frame is None:
            return None
        if frame.cut:
            self._segmenter, self._tracker, self._tracking = None, None, self._track
        if self._tracking and any(person.joints is not None for person in frame.people):
            self._tracking = False
        depth, lens = frame.depth, frame.intrinsics
        if depth is None or lens is None or not lens.metric:
            return frame

        if not frame.segmented and not any(person.mask for person in frame.people):
            frame.people, frame.segmented = self._segment(frame, depth, lens), True
        frame.people = tuple(_with_centre(person, depth, lens) for person in frame.people)
        if self._tracking:
            frame.people = self._with_skeletons(frame, depth, lens)
        return frame

    def _with_skeletons(
        self, frame: Frame, depth: NDArray[np.uint16], lens: Intrinsics
    ) -> tuple[Person, ...]:
        """The people, with estimated joints where their pixels look like a body."""
        tracker = self._tracker = self._tracker or BodyTracker()
        skeletons = tracker.update(depth, lens, {p.id: p.mask for p in frame.people if p.mask}, frame.time)
        if self._segmenter:
            self._segmenter.finder.weigh(tracker.scores, frame.time)
        return tuple(
            Person(p.id, *skeletons[p.id], p.mask, p.centre) if p.id in skeletons else p for p in frame.people
        )

    def _segment(self, frame: Frame, depth: NDArray[np.uint16], lens: Intrinsics) -> tuple[Person, ...]:
        if self._segmenter is None or self._segmenter.camera != (depth.shape, lens):
            from kinact.models.perception.segmentation.segmenter import Segmenter

            self._segmenter = Segmenter(depth, lens, frame.time, self._ids)
        return self._segmenter.people(depth, frame)


def _with_centre(person: Person, depth: NDArray[np.uint16], lens: Intrinsics) -> Person:
    """The person with the middle of their pixels, if nothing else says where they are."""
    if person.mask is None or person.position is not None:
        return person
    patch = person.mask.cut(depth)
    step = 1 + min(patch.shape) // 32
    rows, columns = (step * index for index in np.nonzero(patch[::step, ::step]))
    if not len(rows):
        return person
    points = lens.unproject(columns + person.mask.left, rows + person.mask.top, patch[rows, columns] / 1000)
    return replace(person, centre=points.mean(axis=0).astype(np.float32))
