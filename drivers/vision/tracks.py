"""Following the people who have been found, and sharing out the foreground among them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.vision.grid import Cells, blobs
from kinact.drivers.vision.view import View

#: For each cell, the index of its owner in a list of tracks, or `NOBODY`.
Owners = NDArray[np.int8]
NOBODY = -1

#: Metres from a person's upright axis: to the edge of the trunk, of bent legs, and of an outstretched limb.
TRUNK, _LAP, REACH = 0.28, 0.65, 1.15
#: Square metres: the least that shows a person, and the most that a limb on its own covers.
_GLIMPSE, _LIMB = 0.04, 0.13
#: Seconds for which somebody out of sight is expected to keep going, and over which their speed is averaged.
_COAST, _SMOOTHING = 0.8, 0.25
#: Metres a second.
_RUNNING = 3.0


@dataclass(slots=True)
class Track:
    """One person. `place` is across and away in level coordinates, and times are those of the frames."""

    id: int
    place: NDArray[np.float32]
    #: The height of their highest point now, and of their head when it was highest.
    top: float
    stature: float
    #: When they were last seen, and last gave a sign of being a person.
    seen: float
    alive: float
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
            velocity = ((place - self.place) / seconds).clip(-_RUNNING, _RUNNING)
            self.velocity += (velocity - self.velocity) * min(seconds / _SMOOTHING, 1)
        self.place, self.top, self.seen = place, top, time


def follow(tracks: list[Track], view: View, foreground: Cells, before: Owners) -> Owners:
    """Say whose each foreground cell is, and move the tracks there. `before` has the owners that still hold."""
    owners = np.full(view.depth.shape, NOBODY, np.int8)
    index = np.flatnonzero(foreground)
    if not tracks or not len(index):
        return owners
    blob = blobs(view.depth, foreground).take(index) - 1
    points, area = view.points.reshape(3, -1).take(index, axis=1), view.areas.take(index)
    expected = np.array([track.expected(view.time) for track in tracks])
    distance = np.sqrt((points[0] - expected[:, :1]) ** 2 + (points[2] - expected[:, 1:]) ** 2)

    claims = _claims(distance, blob, area, before.take(index))
    _recover(claims, tracks, view.time, points, blob, area)
    # A hand held out, or a foot under a table, is cut off from its body and goes to whoever is nearest.
    loose = ~claims.any(axis=0) & (np.bincount(blob, area) < _LIMB) & (np.bincount(blob) > 2)
    claims |= loose & claims.any(axis=1, keepdims=True)

    owner = _nearest(np.where(claims.take(blob, axis=1), distance, np.inf))
    placed: list[NDArray] = []
    for number, track in enumerate(tracks):
        mine = owner == number
        if area @ mine < _GLIMPSE:
            owner[mine] = NOBODY
            continue
        body = points.compress(mine, axis=1)
        upper = body.compress(body[1] >= body[1].mean() - 1e-3, axis=1)[::2]
        place = np.partition(upper, upper.shape[1] // 2, axis=1)[:, upper.shape[1] // 2]
        # Two people cannot be in one place: the later track has strayed onto the earlier one's body.
        if twins := [n for n, other in enumerate(placed) if np.hypot(*(place - other)) < 0.8 * TRUNK]:
            owner[mine] = [n for n, t in enumerate(tracks) if t.seen == view.time][twins[0]]
            continue
        placed.append(place)
        track.move(place, float(body[1].max()), view.time)
    owners.put(index, owner)
    return owners


def _nearest(distance: NDArray) -> Owners:
    """For distances (tracks, cells), each cell's nearest track within reach. Quicker than `argmin`."""
    owner, least = np.full(distance.shape[1], NOBODY, np.int8), np.full(distance.shape[1], REACH, np.float32)
    for number, row in enumerate(distance):
        owner[row < least] = number
        np.minimum(least, row, out=least)
    return owner


def _claims(distance: NDArray, blob: NDArray, area: NDArray, before: Owners) -> NDArray[np.bool_]:
    """Which track has a claim on which blob: it has its trunk in it, or had it before and is still close."""
    whole, nearest = np.bincount(blob, area), distance.min(axis=0)
    claims = np.empty((len(distance), len(whole)), bool)
    for number, row in enumerate(distance):
        trunk = np.bincount(blob, area * ((row < TRUNK) & (row == nearest)))
        kept = np.bincount(blob, area * ((row < _LAP) & (before == number)))
        claims[number] = (trunk > _GLIMPSE) | (kept > whole / 2)
    return claims


def _recover(
    claims: NDArray[np.bool_], tracks: list[Track], time: float, points: NDArray, blob: NDArray, area: NDArray
) -> None:
    """Give each track that has next to nothing the nearest unclaimed blob that could be its person."""
    whole = np.bincount(blob, area)
    for number in np.flatnonzero(claims @ whole < _GLIMPSE):
        track = tracks[number]
        places = np.stack([np.bincount(blob, area * points[axis]) / whole for axis in (0, 2)], axis=1)
        high = np.bincount(blob, points[1] > track.top - 0.6) > 0
        free = np.flatnonzero(~claims.any(axis=0) & (whole > _GLIMPSE) & high & track.could_be(places, time))
        if len(free):
            claims[number, free[np.linalg.norm(places[free] - track.expected(time), axis=1).argmin()]] = True
