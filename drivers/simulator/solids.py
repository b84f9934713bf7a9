"""Blocks and ellipsoids, the camera that looks at them, and their depth image.

Room coordinates are metres from the floor under the camera: +y straight up, +z level and away from the
camera, +x as in every frame.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics
from kinact.drivers.simulator.render_body import NEAR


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
    """A block in room coordinates, turned by `yaw` degrees about its upright axis.

    `rounded` makes it the ellipsoid inside that block. `loss`, from 0 to 1, takes ever more of its readings,
    in patches that flicker, as on black plastic, glass and a window blind.
    """

    centre: tuple[float, float, float]
    size: tuple[float, float, float]
    yaw: float = 0.0
    rounded: bool = False
    loss: float = 0.0

    @property
    def axes(self) -> NDArray[np.float64]:
        return rotation(1, self.yaw)


def draw_boxes(
    depth: NDArray[np.float32],
    boxes: tuple[Box, ...],
    camera: Camera,
    intrinsics: Intrinsics,
    loss: NDArray[np.float32] | None = None,
) -> None:
    """Lower `depth`, in metres, wherever one of the boxes is nearer, and write its `loss` there."""
    signs = np.array(list(np.ndindex(2, 2, 2))) - 0.5
    for box in boxes:
        corners = camera.from_room(box.centre + (signs * box.size) @ box.axes.T)
        corners[:, 2] = corners[:, 2].clip(NEAR / 10)
        pixels = np.ceil(intrinsics.project(corners)).clip(0, depth.shape[::-1]).astype(int)
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
        window = np.s_[top:bottom, left:right]
        entry, leave = cross(box, camera, intrinsics, window)
        nearer = (entry < leave) & (entry > NEAR) & (entry < depth[window])
        np.copyto(depth[window], entry, where=nearer)
        if loss is not None:
            loss[window][nearer] = box.loss


def cross(
    box: Box, camera: Camera, intrinsics: Intrinsics, window: tuple[slice, slice]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The depths at which each ray of a window enters and leaves a box. It misses if it leaves first."""
    v, u = np.ogrid[window]
    x, y = (u - intrinsics.cx) / intrinsics.fx, (intrinsics.cy - v) / intrinsics.fy
    axes = box.axes
    origin = ((0, camera.height, 0) - np.array(box.centre)) @ axes
    # In these units, the box reaches from -1 to 1 along each of its axes.
    halves = np.maximum(box.size, 1e-6) / 2
    starts = (origin / halves).tolist()
    directions = [
        (a * x).astype(np.float32) + (b * y + c).astype(np.float32)
        for a, b, c in axes.T @ camera.axes / halves[:, None]
    ]
    if box.rounded:
        speed = np.sum([direction**2 for direction in directions], axis=0)
        middle = -np.sum([start * d for start, d in zip(starts, directions, strict=True)], axis=0) / speed
        miss = np.sum(
            [(start + middle * d) ** 2 for start, d in zip(starts, directions, strict=True)], axis=0
        )
        half = np.sqrt(np.maximum(1 - miss, 0) / speed)
        return middle - half, middle + half
    entry, leave = np.float32(-np.inf), np.float32(np.inf)
    for start, direction in zip(starts, directions, strict=True):
        direction[np.abs(direction) < 1e-9] = 1e-9
        one, other = (-1 - start) / direction, (1 - start) / direction
        entry, leave = np.maximum(entry, np.minimum(one, other)), np.minimum(leave, np.maximum(one, other))
    return np.asarray(entry), np.asarray(leave)
