"""People who only walk and stand, as our own finder and tracker see them: background for the starter model.

They are rendered side-on, from behind, far away, behind furniture and across the edges of the picture.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from benchmarks.real_motion import walks
from benchmarks.scenes import halved
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.actor import Actor, Spot
from kinact.drivers.simulator.furniture import furniture
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import CEILING, Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import rotation
from kinact.models.perception.pipeline import Perception

FPS = 15
#: The seconds of one scene, and the fewest of a track that is kept.
SCENE, SHORTEST = 20, 1.0


class Passer(TypedDict):
    """One id's skeletons: seconds (T,), joints (T, 20, 3) from the sensor, and confidence (T, 20)."""

    times: NDArray[np.float64]
    joints: NDArray[np.float32]
    confidence: NDArray[np.float32]


def tracked_passers(seed: int, minutes: float, real: bool = True) -> list[Passer]:
    """Tracks that last `minutes` in all. `real` adds the odd subjects of the `walking` data set."""
    passers: list[Passer] = []
    for number in count():
        if sum(np.ptp(passer["times"]) for passer in passers) >= 60 * minutes:
            break
        perception, rows = Perception(), defaultdict(list)
        for frame in filter(None, map(perception.process, passing(seed, number, 1 if real else None))):
            for person in frame.people:
                if person.joints is not None:
                    rows[person.id].append((frame.time, person.joints, person.confidence))
        for track in rows.values():
            times, joints, confidence = map(np.array, zip(*track, strict=True))
            if len(times) >= SHORTEST * FPS:
                passers.append(Passer(times=times, joints=joints, confidence=confidence))
    return passers


def passing(seed: int, number: int, parity: int | None = None) -> Iterator[Frame]:
    """Raw frames of one scene. With `parity`, a third of the people are real walkers, odd (1) or even (0)."""
    rng = np.random.default_rng([seed, number])
    sensor = halved(SENSORS[rng.choice(sorted(SENSORS))])
    height = rng.uniform(0.6, 1.5) if rng.random() < 0.65 else rng.uniform(1.5, 2.4)
    camera = Camera(height, 18 * (height - 1) + rng.normal(0, 3), rng.normal(0, 1.5))
    far, slope = min(sensor.limits[1], rng.uniform(3.8, 6)), sensor.intrinsics.cx / sensor.intrinsics.fx
    room = Room(Box((0, CEILING / 2, far / 2), (12, CEILING, far + 2), rng.uniform(-5, 5)))
    solid = rng.uniform((-1.5, 1.8), (1.5, far), (rng.choice((0, 0, 1, 2, 3)), 2))
    for x, z in solid:
        counter = Box((x, 0.4, z), (rng.uniform(0.8, 1.6), rng.uniform(0.7, 1.3), 0.5))
        room = room.with_boxes((counter,) if rng.random() < 0.5 else furniture(rng, x, z))

    cast = []
    for _ in range(rng.choice((1, 1, 2, 2, 3))):
        if parity is not None and rng.random() < 1 / 3:
            joints = _real_walker(rng, parity, far, slope)
        else:
            joints = _stroller(rng, far, slope, solid)
        cast.append((camera.from_room(joints), Build.random(rng)))
    renderer = Renderer(sensor, room, camera, number)
    for tick in range(SCENE * FPS):
        depth, _ = renderer.render((joints[tick], build) for joints, build in cast)
        yield Frame(tick / FPS, depth=depth, intrinsics=sensor.intrinsics)


def _stroller(rng: np.random.Generator, far: float, slope: float, solid: NDArray) -> NDArray:
    """A scene's joints of somebody who walks around the furniture at `solid` (N, 2), and in and out of view."""

    def anywhere() -> Spot:
        z, side = rng.uniform(1.0, far - 0.3), rng.choice((-1, 1))
        edge = slope * z
        return side * rng.choice(
            (edge * rng.random(), edge + rng.normal(0, 0.15), edge + 0.7), p=(0.5, 0.2, 0.3)
        ), z

    def clear_of_furniture(start: Spot | None) -> Spot:
        for _ in range(20):
            end = anywhere()
            path = np.linspace(start or end, end, 20)
            if (np.linalg.norm(path[:, None] - solid, axis=-1) > 0.7).all():
                break
        return end

    actor, parts = Actor(rng, clear_of_furniture(None), FPS), []
    while sum(map(len, parts)) < SCENE * FPS:
        facing = rng.uniform(-np.pi, np.pi) if rng.random() < 0.7 else None
        parts.append(actor.walk([clear_of_furniture(actor.spot)], facing, haste=rng.uniform(0.7, 1.7)))
        if (luck := rng.random()) < 0.45:
            parts.append(actor.fidget() if luck < 0.08 else actor.rest(rng.uniform(0.3, 2.5)))
    return np.concatenate(parts)


def _real_walker(rng: np.random.Generator, parity: int, far: float, slope: float) -> NDArray:
    """A scene's joints of a real walker, turned any way and put anywhere. A short walk goes back and forth."""
    walk = walks(parity)[rng.integers(len(walks(parity)))][:: 30 // FPS]
    walk = np.pad(walk, ((0, 2 * SCENE * FPS), (0, 0), (0, 0)), "reflect")[rng.integers(len(walk)) :]
    z = rng.uniform(1.8, far - 0.8)
    place = (slope * z * rng.uniform(-1, 1), 0, z)
    return walk[: SCENE * FPS] @ rotation(1, rng.uniform(0, 360)) + place
