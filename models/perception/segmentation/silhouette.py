"""Which cells a skeleton accounts for."""

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.perception.segmentation.grid import Cells, Grid

#: Metres around each bone, named by its far joint. They allow for clothes and for the tracker's error.
_RADII = np.full(s.JOINTS, 0.11)
_RADII[[s.SPINE, s.SHOULDER_CENTER, s.HEAD]] = 0.19
_RADII[[s.KNEE_LEFT, s.KNEE_RIGHT]] = 0.13


def silhouette(grid: Grid, joints: NDArray) -> Cells:
    """The cells that a body with these joints (20, 3) may cover."""
    joints = np.maximum(joints, (-np.inf, -np.inf, 0.2))
    ends = np.rint(grid.lens.project(joints)).astype(int).tolist()
    diameters = 2 * _RADII * grid.lens.fx / joints[:, 2]
    widths = np.ceil(diameters).astype(int).tolist()
    cells = np.zeros(grid.shape, np.uint8)
    for joint in range(1, s.JOINTS):
        cv2.line(cells, ends[joint], ends[s.PARENTS[joint]], [1], widths[joint])
    return cells.view(bool)
