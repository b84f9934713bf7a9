"""Depth images of people in a room, as a Kinect would deliver them."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.simulator.render_body import Build, draw_capsules, flesh
from kinact.drivers.simulator.room import Room
from kinact.drivers.simulator.sensor import Sensor
from kinact.drivers.simulator.solids import Box, Camera, draw_boxes

#: Surfaces that give few readings lose them in patches of about this share of the focal length.
_PATCH = 0.015


class Renderer:
    """One sensor, standing still in one room."""

    def __init__(self, sensor: Sensor, room: Room, camera: Camera, seed: int = 0) -> None:
        self.sensor = sensor
        self.camera = camera
        self._loss = np.zeros(sensor.shape, np.float32)
        #: The empty room's true depth, in metres.
        self.background = room.draw(camera, sensor.intrinsics, sensor.shape, self._loss)
        self._rng, self._flicker = np.random.default_rng(seed), np.random.default_rng([seed, 1])
        self._dullness = _patches(self._flicker, sensor)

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
        return self.measure(depth, owners)

    def measure(
        self, true: NDArray[np.float32], owners: NDArray[np.uint8]
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """The sensor's readings of `background` with more drawn into it, and `owners` with the same outlines."""
        depth, owners = self.sensor.measure(true, owners, self._rng)
        if self._loss.any():
            lost = 0.6 * self._dullness + 0.4 * _patches(self._flicker, self.sensor) < self._loss
            depth *= ~(lost & (true == self.background) & (owners == 0))
        return depth, owners


def _patches(rng: np.random.Generator, sensor: Sensor) -> NDArray[np.float32]:
    """An image of smooth noise from 0 to 1."""
    coarse = rng.random(
        np.ceil(np.divide(sensor.shape, _PATCH * sensor.intrinsics.fx)).astype(int), np.float32
    )
    return np.asarray(cv2.resize(coarse, sensor.shape[::-1]), np.float32)
