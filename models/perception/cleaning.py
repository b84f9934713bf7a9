"""Turns what a source delivers into frames that the rest of kinact can trust."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Person
from kinact.drivers.skeleton import JOINTS, PARENTS
from kinact.drivers.timing import SteadyClock
from kinact.models.perception.identity import Identities

#: No sensor sees this far, in metres: a joint beyond it is a fault.
MAX_RANGE = 100.0
#: With fewer known joints than this, there is no body to speak of.
MIN_JOINTS = 6


class Cleaner:
    """Makes time run strictly forward, every skeleton whole and finite, and each body keep its id."""

    def __init__(self) -> None:
        self._clock = SteadyClock()
        self._identities = Identities()
        self._poses: dict[int, NDArray[np.float32]] = {}

    def clean(self, frame: Frame) -> Frame | None:
        """The frame as it should be used, or None if it repeats an earlier one or has no valid time."""
        if (placed := self._clock.place(frame.time, frame.cut)) is None:
            return None
        time, cut = placed

        previous, self._poses = {} if cut else self._poses, {}
        people: dict[int, Person] = {}
        for person in frame.people:
            if person.id in people:
                continue
            if person.joints is not None:
                person = complete(person, person.joints, previous.get(person.id))
            if person.joints is not None:
                self._poses[person.id] = person.joints
            if person.joints is not None or person.mask is not None:
                people[person.id] = person
        if cut:
            self._identities = Identities()
        named = self._identities.name(time, tuple(people.values()))
        return Frame(time, named, frame.depth, frame.intrinsics, frame.segmented, cut)


def complete(person: Person, joints: NDArray[np.float32], previous: NDArray[np.float32] | None) -> Person:
    """Carry each missing joint along with its parent, as it was last seen."""
    if np.vdot(joints, joints) < MAX_RANGE**2 and np.count_nonzero(joints[:, 2]) == JOINTS:
        return person
    known = (np.abs(joints) < MAX_RANGE).all(axis=1) & (joints != 0).any(axis=1)
    if known.all():
        return person
    if known.sum() < MIN_JOINTS:
        return replace(person, joints=None, confidence=None)

    joints = joints.copy()
    if not known[0]:
        nearest = int(known.argmax())
        joints[0] = joints[nearest] + (0 if previous is None else previous[0] - previous[nearest])
    for joint in np.flatnonzero(~known[1:]) + 1:
        parent = PARENTS[joint]
        joints[joint] = joints[parent] + (0 if previous is None else previous[joint] - previous[parent])
    confidence = np.float32(1) if person.confidence is None else person.confidence
    return replace(person, joints=joints, confidence=known * confidence)
