"""Rooms of boxes, and the camera that stands in them.

Room coordinates are metres from the floor under the camera: +y straight up, +z level and away from the
camera, +x as in every frame.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics
from kinact.drivers.simulator.render_body import NEAR

#: Furniture keeps clear of this far to either side and this far from the camera, in metres.
STAGE_HALF_WIDTH = 1.5
STAGE_DEPTH = 3.8
#: The height of a chair's seat, in metres.
SEAT_HEIGHT = 0.45
CEILING = 2.7


def rotation(axis: int, degrees: float) -> NDArray[np.float64]:
    """The matrix (3, 3) that turns column vectors about the x, y or z axis, numbered from 0."""
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i] = matrix[j, j] = math.cos(math.radians(degrees))
    matrix[j, i] = math.sin(math.radians(degrees))
    matrix[i, j] = -matrix[j, i]
    return matrix


@dataclass(frozen=True, slots=True)
class Camera:
    """Metres above the floor, degrees of looking down (negative looks up), and degrees of roll."""

    height: float = 1.0
    tilt: float = 0.0
    roll: float = 0.0

    @property
    def axes(self) -> NDArray[np.float64]:
        """The camera's x, y and z axes in room coordinates, as columns."""
        return rotation(0, self.tilt) @ rotation(2, self.roll)

    def from_room(self, points: NDArray) -> NDArray[np.float32]:
        """Points (..., 3) of the room as the camera reports them."""
        return ((points - (0, self.height, 0)) @ self.axes).astype(np.float32)

    def to_room(self, points: NDArray) -> NDArray[np.float32]:
        """The inverse of `from_room`."""
        return (points @ self.axes.T + (0, self.height, 0)).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Box:
    """A block in room coordinates, turned by `yaw` degrees about its upright axis."""

    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    yaw: float = 0.0

    @property
    def axes(self) -> NDArray[np.float64]:
        return rotation(1, self.yaw)


def _placed(parts: list[Box], x: float, z: float, yaw: float) -> tuple[Box, ...]:
    turned = [replace(part, yaw=yaw) for part in parts]
    return tuple(replace(part, centre=tuple(part.axes @ part.centre + (x, 0, z))) for part in turned)


def _on_legs(width: float, height: float, depth: float) -> list[Box]:
    legs = [
        Box((i * (width / 2 - 0.03), height / 2, j * (depth / 2 - 0.03)), (0.04, height, 0.04))
        for i in (-1, 1)
        for j in (-1, 1)
    ]
    return [Box((0, height - 0.025, 0), (width, 0.05, depth)), *legs]


def chair(x: float, z: float, yaw: float = 0.0) -> tuple[Box, ...]:
    """A chair with the middle of its seat over (x, z). It faces the camera when `yaw` is 0."""
    back = Box((0, SEAT_HEIGHT + 0.25, 0.21), (0.44, 0.42, 0.04))
    return _placed([*_on_legs(0.44, SEAT_HEIGHT, 0.44), back], x, z, yaw)


def furniture(rng: np.random.Generator, x: float, z: float) -> tuple[Box, ...]:
    """A table, sofa, cupboard, standing lamp or chair over (x, z), reaching at most 0.9 m from there."""
    width, height, depth = rng.uniform((0.7, 0.9, 0.35), (1.5, 2.0, 0.8))
    yaw = rng.uniform(-180, 180)
    kinds = (
        _on_legs(width, 0.74, depth),
        [Box((0, 0.22, 0), (width, 0.44, 0.8)), Box((0, 0.45, 0.35), (width, 0.9, 0.2))],
        [Box((0, height / 2, 0), (width * 0.7, height, depth * 0.7))],
        [Box((0, height / 2, 0), (0.04, height, 0.04)), Box((0, height, 0), (0.3, 0.28, 0.3))],
        list(chair(0, 0)),
    )
    return _placed(kinds[rng.integers(len(kinds))], x, z, yaw)


@dataclass(frozen=True, slots=True)
class Room:
    """The inside of `shell`, with `boxes` in it."""

    shell: Box = Box((0, CEILING / 2, 1.5), (6.0, CEILING, 6.0))
    boxes: tuple[Box, ...] = ()

    @classmethod
    def random(cls, seed: int) -> "Room":
        """A room seen askew, furnished around an empty stage."""
        rng = np.random.default_rng(seed)
        width, back = rng.uniform(5.5, 7.0), rng.uniform(4.6, 5.6)
        shell = Box((0, CEILING / 2, back / 2 - 0.5), (width, CEILING, back + 1), rng.uniform(-10, 10))
        places = [(x + rng.uniform(-0.3, 0.3), STAGE_DEPTH + 0.9) for x in (-1.5, 0, 1.5)]
        places += [(side * (STAGE_HALF_WIDTH + 0.9), rng.uniform(3.0, 4.0)) for side in (-1, 1)]
        return cls(shell, tuple(box for x, z in places for box in furniture(rng, x, z)))

    def with_boxes(self, boxes: tuple[Box, ...]) -> "Room":
        """The same room with more in it."""
        return replace(self, boxes=self.boxes + boxes)

    def draw(self, camera: Camera, intrinsics: Intrinsics, shape: tuple[int, int]) -> NDArray[np.float32]:
        """The true depth (rows, columns) in metres."""
        _, depth = _cross(self.shell, camera, intrinsics, np.s_[0 : shape[0], 0 : shape[1]])
        draw_boxes(depth, self.boxes, camera, intrinsics)
        return depth


def draw_boxes(
    depth: NDArray[np.float32], boxes: tuple[Box, ...], camera: Camera, intrinsics: Intrinsics
) -> None:
    """Lower `depth`, in metres, wherever one of the boxes is nearer."""
    signs = np.array(list(np.ndindex(2, 2, 2))) - 0.5
    for box in boxes:
        corners = camera.from_room(box.centre + (signs * box.size) @ box.axes.T)
        corners[:, 2] = corners[:, 2].clip(NEAR / 10)
        pixels = np.ceil(intrinsics.project(corners)).clip(0, depth.shape[::-1]).astype(int)
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
        window = np.s_[top:bottom, left:right]
        entry, leave = _cross(box, camera, intrinsics, window)
        np.minimum(depth[window], entry, out=depth[window], where=(entry < leave) & (entry > NEAR))


def _cross(
    box: Box, camera: Camera, intrinsics: Intrinsics, window: tuple[slice, slice]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The depths at which each ray of a window enters and leaves a box. It misses if it leaves first."""
    v, u = np.ogrid[window]
    x, y = (u - intrinsics.cx) / intrinsics.fx, (intrinsics.cy - v) / intrinsics.fy
    axes = box.axes
    origin = ((0, camera.height, 0) - np.array(box.centre)) @ axes
    entry, leave = np.float32(-np.inf), np.float32(np.inf)
    for (a, b, c), start, size in zip(axes.T @ camera.axes, origin.tolist(), box.size, strict=True):
        direction = (a * x).astype(np.float32) + (b * y + c).astype(np.float32)
        direction[np.abs(direction) < 1e-9] = 1e-9
        one, other = (-float(size) / 2 - start) / direction, (float(size) / 2 - start) / direction
        entry, leave = np.maximum(entry, np.minimum(one, other)), np.minimum(leave, np.maximum(one, other))
    return np.asarray(entry), np.asarray(leave)
