"""Carries a body's id across a tracker's change of mind."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Person

#: A skeleton that vanished at most this many seconds ago may come back under another id.
MEMORY = 1.0
#: It is the same body if its joints are, at the median, this near in metres, and more for each second unseen.
NEAR, DRIFT = 0.2, 0.3


class Identities:
    """Gives a skeleton with a new id the id of the one that has just vanished from its place."""

    def __init__(self) -> None:
        #: The id that we give to each of the source's, and when and how each of ours was last seen.
        self._ours: dict[int, int] = {}
        self._seen: dict[int, tuple[float, NDArray | None]] = {}

    def name(self, time: float, people: tuple[Person, ...]) -> tuple[Person, ...]:
        """The people of the next frame, who have different ids, under their lasting ones."""
        if len(self._ours) > len(people) or [person for person in people if person.id not in self._ours]:
            self._admit(time, people)
        ours, seen = self._ours, self._seen
        renamed = False
        for person in people:
            seen[ours[person.id]] = time, person.joints
            renamed |= ours[person.id] != person.id
        return tuple(replace(person, id=ours[person.id]) for person in people) if renamed else people

    def _admit(self, time: float, people: tuple[Person, ...]) -> None:
        self._seen = seen = {id: last for id, last in self._seen.items() if time - last[0] <= MEMORY}
        self._ours = ours = {theirs: id for theirs, id in self._ours.items() if id in seen}
        for person in people:
            if person.id in ours:
                continue
            present = {ours.get(other.id) for other in people}
            gaps = {id: _gap(person, time, *last) for id, last in seen.items() if id not in present}
            id = min(gaps, key=gaps.__getitem__, default=person.id)
            if gaps.get(id, np.inf) < 0:
                del ours[next(theirs for theirs, own in ours.items() if own == id)]
            else:
                id = person.id if person.id not in seen else max(*seen, *(other.id for other in people)) + 1
            ours[person.id], seen[id] = id, (time, person.joints)


def _gap(person: Person, time: float, then: float, joints: NDArray | None) -> float:
    """By how many metres somebody is too far from a skeleton that was seen `then` to be the same."""
    if joints is None or person.joints is None:
        return np.inf
    return float(np.median(np.linalg.norm(person.joints - joints, axis=1))) - NEAR - DRIFT * (time - then)
