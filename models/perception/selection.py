"""Whom to watch, among the people in view."""

import math
from collections.abc import Collection
from typing import Literal

import msgspec

from kinact.drivers.frame import Frame, Person
from kinact.models.perception.liveness import Liveness

#: Seconds for which someone who has dropped out of view, or out of the zone, still counts as present.
GRACE = 1.0
#: Metres by which someone who is present may overstep the zone, so that swaying at its edge changes nothing.
ZONE_MARGIN = 0.1
#: Metres by which someone must be nearer to take over, so that two people side by side do not take turns.
NEARER_BY = 0.3

Follow = Literal["everyone", "nearest", "first"]
type Range = tuple[float, float]
ANYWHERE = (-math.inf, math.inf)


class Zone(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A box in the sensor's space: the least and the greatest x, y and z of a hip centre, in metres."""

    x: Range = ANYWHERE
    y: Range = ANYWHERE
    z: Range = ANYWHERE

    def __post_init__(self) -> None:
        for axis, (low, high) in zip("xyz", (self.x, self.y, self.z), strict=True):
            if not low < high:
                raise ValueError(f"{axis} must be [least, greatest], not [{low}, {high}]")

    def holds(self, person: Person, margin: float) -> bool:
        if person.position is None:
            return False
        ranges = zip(person.position.tolist(), (self.x, self.y, self.z), strict=True)
        return all(low - margin <= value <= high + margin for value, (low, high) in ranges)


class Selection:
    """Keeps the list of who is present, and chooses among them."""

    def __init__(self, follow: Follow = "everyone", zone: Zone | None = None) -> None:
        self._follow = follow
        self._zone = zone
        #: When and how each person was last seen, in the order of their arrival.
        self._present: dict[int, tuple[float, Person]] = {}
        self._liveness: dict[int, Liveness] = {}
        self._nearest: int | None = None

    def update(self, frame: Frame) -> tuple[list[Person], Collection[int]]:
        """The watched people in this frame, and the ids of all who are watched, those in their grace too."""
        zone, present = self._zone, self._present
        inside = [p for p in frame.people if zone is None or zone.holds(p, ZONE_MARGIN * (p.id in present))]
        for person in inside:
            present[person.id] = frame.time, person
        if len(present) > len(inside):
            self._present = present = {
                id: seen for id, seen in present.items() if frame.time - seen[0] <= GRACE
            }
        if self._follow == "everyone" or not present:
            self._liveness, self._nearest = {}, None
            return inside, present.keys()
        contenders = self._liveliest(inside, frame.time)
        chosen = contenders[0] if self._follow == "first" else self._choose_nearest(contenders)
        return [person for person in inside if person.id == chosen], (chosen,)

    def reset(self) -> None:
        self._present, self._liveness, self._nearest = {}, {}, None

    def _liveliest(self, inside: list[Person], time: float) -> list[int]:
        """Those present who are likeliest to be people, in the order of their arrival."""
        self._liveness = watchers = {id: self._liveness.get(id) or Liveness() for id in self._present}
        for person in inside:
            watchers[person.id].update(person, time)
        best = min(watcher.life for watcher in watchers.values())
        return [id for id, watcher in watchers.items() if watcher.life == best]

    def _choose_nearest(self, contenders: list[int]) -> int:
        def distance(id: int) -> float:
            position = self._present[id][1].position
            if position is None:
                return math.inf
            return math.hypot(position[0], position[2]) - NEARER_BY * (id == self._nearest)

        self._nearest = min(contenders, key=distance)
        return self._nearest
