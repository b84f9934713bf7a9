"""One coarse depth image, as points in a level room."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.floor import ASSUMED_FLOOR, Floor
from kinact.models.perception.segmentation.grid import Cells, Depth, Grid

#: Whatever is lower than this many metres is floor. It costs people their soles.
FLOOR_MARGIN = 0.03


class Stage:
    """A grid over a floor. Level coordinates are metres across, above the floor, and away from the sensor."""

    def __init__(self, grid: Grid, floor: Floor | None) -> None:
        self.grid, self.floor = grid, floor
        plane = floor or ASSUMED_FLOOR
        self.axes, self.origin = plane.axes, np.array([0, plane.height, 0], np.float32)
        self.rays = np.ascontiguousarray(np.moveaxis(grid.rays @ self.axes.T, 2, 0))
        #: The depth at which each cell would meet the floor.
        self.floor_depth = np.full(grid.shape, np.inf, np.float32)
        if floor:
            np.divide(FLOOR_MARGIN - floor.height, self.rays[1], out=self.floor_depth, where=self.rays[1] < 0)

    def level(self, points: NDArray) -> NDArray:
        """Level coordinates (..., 3) for the sensor's."""
        return points @ self.axes.T + self.origin

    def from_level(self, points: NDArray) -> NDArray:
        """The inverse of `level`."""
        return (points - self.origin) @ self.axes

    def locate(self, points: NDArray) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The flat index of the cell nearest to each level point (..., 3), and whether it is in view."""
        seen = self.from_level(points)
        seen[..., 2] = seen[..., 2].clip(0.1)
        cell = np.rint(self.grid.lens.project(seen)).astype(np.intp)
        inside = np.minimum(np.maximum(cell, self.grid.first), self.grid.last)
        u, v, columns = inside[..., 0], inside[..., 1], self.grid.shape[1]
        return v * columns + u, (u == cell[..., 0]) & (v == cell[..., 1])


class View:
    """What the sensor sees of a stage at one time."""

    def __init__(self, stage: Stage, time: float, depth: Depth) -> None:
        self.stage, self.time, self.depth = stage, time, depth

    @cached_property
    def points(self) -> NDArray[np.float32]:
        """The level coordinates (3, rows, columns) of every cell."""
        return self.stage.rays * self.depth + self.stage.origin[:, None, None]

    def points_at(self, index: NDArray[np.intp]) -> NDArray[np.float32]:
        """The level coordinates (3, N) of the cells with these flat indices."""
        rays = self.stage.rays.reshape(3, -1).take(index, axis=1)
        return rays * self.depth.take(index) + self.stage.origin[:, None]

    def area(self, cells: Cells) -> float:
        """The square metres that some cells cover."""
        return float(self.stage.grid.area(self.depth[cells]).sum())
