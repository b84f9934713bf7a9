"""Depth images of people in a room, as a Kinect would deliver them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.simulator.render_body import Build, draw_capsules, flesh
from kinact.drivers.simulator.room import Box, Camera, Room, draw_boxes
from kinact.drivers.simulator.sensor import Sensor


class Renderer:
    """One sensor, standing still in one room."""

    def __init__(self, sensor: Sensor, room: Room, camera: Camera, seed: int = 0) -> None:
        self.sensor = sensor
        self.camera = camera
        #: The empty room's true depth, in metres.
        self.background = room.draw(camera, sensor.intrinsics, sensor.shape)
        self._rng = np.random.default_rng(seed)

    def render(
        self, bodies: Iterable[tuple[NDArray, Build]] = (), boxes: tuple[Box, ...] = ()
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """Depth in millimetres, and whose each pixel is: 0 for nobody's, 1 for the first body's, and so on.

        Joints (20, 3) are in the camera's coordinates. `boxes` is furniture that is there in this frame only.
        """
        depth = self.background.copy()
        draw_boxes(depth, boxes, self.camera, self.sensor.intrinsics)
        owners = np.zeros(depth.shape, np.uint8)
        for owner, (joints, build) in enumerate(bodies, start=1):
            before = depth.copy()
            draw_capsules(depth, flesh(joints, build), self.sensor.intrinsics)
            owners[depth < before] = owner
        return self.sensor.measure(depth, owners, self._rng)
