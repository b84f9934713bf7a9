"""The real rooms of the `rooms` data set, as they were filmed and with rendered people placed in them."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import cycle

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks import data_folder
from kinact.drivers.frame import Frame
from kinact.drivers.sensors.optics import KINECT1
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.perception.segmentation.floor import find_floor
from kinact.models.perception.segmentation.grid import Grid

#: About how many frames a second each room was filmed at, where that is known.
RATES = {"lab-queue": 4, "corridor": 0.3, "office": 4, "close-up": 10}
#: The frames that show nobody, model-labelled from the pictures.
EMPTY = {
    "lab-queue": (*range(14), *range(103, 108)),
    "corridor": (54, 55, 56, 67, 68, 69, 70, 83, 84),
    "office": tuple(range(15)),
}


@cache
def images(room: str) -> list[NDArray[np.uint16]]:
    paths = sorted((data_folder("rooms") / room).glob("*.png"))
    return [cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in paths]


def filmed(room: str, fps: float | None = None) -> Iterator[Frame]:
    for number, image in enumerate(images(room)):
        yield Frame(number / (fps or RATES[room]), depth=image, intrinsics=KINECT1)


def looped(room: str, seconds: float, fps: float) -> Iterator[Frame]:
    """The room's empty frames, over and over."""
    for number, index in zip(range(round(seconds * fps)), cycle(EMPTY[room]), strict=False):
        yield Frame(number / fps, depth=images(room)[index], intrinsics=KINECT1)


class RealRoom:
    """Renders as a `Renderer` does, into a room's empty frames. The floor in them says where the camera is."""

    sensor = SENSORS["kinect1"]

    def __init__(self, room: str, seed: int = 0) -> None:
        empty = [images(room)[index] for index in EMPTY[room]]
        grid = Grid(empty[0].shape, KINECT1)
        floor = find_floor(grid, grid.sample(empty[0]))
        x, y, z = floor.up.tolist()
        self.camera = Camera(floor.height, -np.degrees(np.arcsin(z)), np.degrees(np.arctan2(x, y)))
        self._empty = cycle(empty)
        # A room that is beyond the sensor's range gives no readings, but it takes the bodies' shadows.
        self._bodies = Renderer(self.sensor, Room(Box((0, 0, 0), (99, 99, 99))), self.camera, seed)

    def render(
        self, bodies: Iterable[tuple[NDArray, Build]] = (), boxes: tuple[Box, ...] = ()
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        room = next(self._empty)
        depth, owners = self._bodies.render(bodies, boxes)
        nearer = (depth > 0) & ((depth < room) | (room == 0))
        return np.where(nearer, depth, room), owners * nearer
