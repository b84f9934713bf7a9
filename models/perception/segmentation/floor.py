"""The floor, and the level coordinates that follow from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.grid import FAR, Depth, Grid

#: The cosine of the most that a sensor may be tilted from level: 50 degrees.
_UPRIGHT = 0.64
#: The lowest and the highest that a sensor is mounted, in metres.
_MOUNTING = (0.25, 4.0)
#: The least share of the readings that lie on a floor, and the most that lie under it.
_LEAST_ON, _MOST_UNDER = 0.025, 0.02
_TRIES, _POINTS = 200, 1200


@dataclass(frozen=True, slots=True)
class Floor:
    """A point's height above the floor is `point @ up + height`, in the sensor's coordinates and metres."""

    up: NDArray[np.float32]
    height: float

    @property
    def axes(self) -> NDArray[np.float32]:
        """The rows are the level directions across, up and away."""
        across = np.cross(self.up, (0, 0, 1))
        across /= np.linalg.norm(across)
        return np.array([across, self.up, np.cross(across, self.up)], np.float32)


#: What is taken for granted while no floor is in view.
ASSUMED_FLOOR = Floor(np.array([0, 1, 0], np.float32), 1.0)


def find_floor(grid: Grid, depth: Depth) -> Floor | None:
    """The best supported plane that faces up and has next to nothing under it, by random sampling."""
    rng = np.random.default_rng(0)
    rows, columns = np.nonzero(depth < FAR)
    if len(rows) < _POINTS / 4:
        return None
    image = grid.rays * depth[..., None]
    chosen = rng.integers(len(rows), size=_POINTS)
    points = image[rows[chosen], columns[chosen]]

    # Each try is a triangle of nearby cells, most of them low in the image.
    corner = (len(rows) * (1 - rng.random(_TRIES) ** 2)).astype(int).clip(max=len(rows) - 1)
    v = (rows[corner] + rng.integers(-8, 9, (3, _TRIES))).clip(0, depth.shape[0] - 1)
    u = (columns[corner] + rng.integers(-20, 21, (3, _TRIES))).clip(0, depth.shape[1] - 1)
    a, b, c = image[v, u]
    ups = np.cross(b - a, c - a)
    ups *= np.sign(ups[:, 1:2]) / (np.linalg.norm(ups, axis=1, keepdims=True) + 1e-9)
    heights = -(ups * a).sum(axis=1)
    likely = _plausible(ups[:, 1], heights)
    ups, heights = ups[likely], heights[likely]
    if not len(ups):
        return None

    above = ups @ points.T + heights[:, None]
    support = (np.abs(above) < 0.02).sum(axis=1) - 3 * (above < -0.1).sum(axis=1)
    best = support.argmax()
    return _refined(points, ups[best], heights[best])


def _plausible(upright: NDArray, height: NDArray) -> NDArray[np.bool_]:
    return (upright > _UPRIGHT) & (height > _MOUNTING[0]) & (height < _MOUNTING[1])


def _refined(points: NDArray, up: NDArray, height: NDArray) -> Floor | None:
    for margin in (0.04, 0.03, 0.02):
        on = points[np.abs(points @ up + height) < margin]
        if len(on) < _LEAST_ON * len(points):
            return None
        variances, directions = np.linalg.eigh(np.cov(on.T))
        up = directions[:, 0] * np.sign(directions[1, 0])
        height = -on.mean(axis=0) @ up
    # A level slice through a wall is a line, and the top of a table has things under it.
    if variances[1] < 0.1**2 or np.mean(points @ up + height < -0.1) > _MOST_UNDER:
        return None
    return Floor(up.astype(np.float32), float(height)) if _plausible(up[1], height) else None
