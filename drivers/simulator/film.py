"""Depth images of a performance. Apart from `performer`, so that skeletons alone need only numpy."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS


class Film:
    """A level sensor, `height` metres above the floor of a furnished room."""

    def __init__(self, sensor: str, seed: int, height: float) -> None:
        self._renderer = Renderer(SENSORS[sensor], Room.random(seed), Camera(height), seed)
        self._seed = seed
        self.intrinsics = SENSORS[sensor].intrinsics

    def shoot(self, cast: Mapping[int, NDArray[np.float32]]) -> NDArray[np.uint16]:
        """The depth image of people, given as joints in the room. Each key keeps its own flesh."""
        bodies = [
            (self._renderer.camera.from_room(joints), Build.random(np.random.default_rng([self._seed, key])))
            for key, joints in cast.items()
        ]
        return self._renderer.render(bodies)[0]
