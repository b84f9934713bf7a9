"""Front, side and top maps of a cloud of points."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

cv2.setNumThreads(0)

#: The side of every map, in cells.
SIZE = 32
#: Points fall on a grid twice as fine, so that a cell on the outline is grey and its flicker is small.
_FINE = 2 * SIZE
#: The far side of a clip's box leaves out this share of the points: stray pixels of the wall and floor.
STRAYS = 0.005
#: The body's vertical line may move by this share of the clip's height before the maps follow it.
PLAY = 0.1

# From a fine cell (across, down, away) to its place in the three interleaved maps, and to the value there.
_PLACES = 3 * np.array([[1, _FINE, 0], [0, _FINE, 1], [1, 0, _FINE]], np.float32)
_VIEWS = np.arange(3, dtype=np.float32)[:, None]
_SHADES = np.array([[0, 0, -2], [2, 0, 0], [0, -2, 0]], np.float32)
_BASE_SHADES = np.array([[255], [129], [255]], np.float32)
_SPLAT = np.ones((3, 3), np.uint8)


def project(points: NDArray) -> NDArray[np.uint8]:
    """The front, side and top maps (3, SIZE, SIZE) of points (3, N) in the unit cube.

    The axes run across, down and away from the sensor; a point outside the cube counts as on its wall. A map
    is 0 where it sees nothing, and rises from 129 to 255 as the surface nears that view's eye. The front and
    side maps stand upright, and the top map has the sensor above it.
    """
    cells = np.floor(points * _FINE).clip(0, _FINE - 1)
    fine = np.zeros((_FINE, _FINE, 3), np.uint8)
    places = (_PLACES @ cells + _VIEWS).astype(np.intp)
    np.maximum.at(fine.ravel(), places.ravel(), (_SHADES @ cells + _BASE_SHADES).astype(np.uint8).ravel())
    # Widening each point closes holes, and the gaps between the sensor's steps of depth.
    maps = cv2.resize(cv2.dilate(fine, _SPLAT), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(maps.transpose(2, 0, 1), np.uint8)


def vertical_line(across: NDArray, down: NDArray) -> float:
    """The paper's reference line: the mean, over rows, of each row's mean position."""
    rows = ((down - down.min()) * (_FINE / max(np.ptp(down), 1e-9))).astype(np.intp)
    counts = np.bincount(rows)
    return float(np.mean(np.bincount(rows, across)[counts > 0] / counts[counts > 0]))


def clip_maps(clouds: Sequence[NDArray], play: float = PLAY) -> NDArray[np.uint8]:
    """The maps (T, 3, SIZE, SIZE) of a clip's clouds (N, 3), in the box around all that the person reaches.

    As in the paper, the axes are the image's columns and rows and the depth, and each frame is shifted
    sideways by its vertical line. Unlike there, the shift has some `play`: an arm that swings out moves the
    line too, and following it exactly would paint the whole outline as motion.
    """
    frames = [np.stack([x / z, -y / z, z]) for x, y, z in (cloud.T for cloud in clouds)]
    points = np.concatenate(frames, axis=1)
    frames = np.split(points, np.cumsum([len(cloud) for cloud in clouds])[:-1], axis=1)
    slack = play * float(np.ptp(points[1]))
    shift = vertical_line(*frames[0][:2])
    for frame in frames:
        line = vertical_line(*frame[:2])
        shift = min(max(shift, line - slack), line + slack)
        frame[0] -= shift
    low, high = points.min(axis=1), points.max(axis=1)
    high[2] = np.quantile(points[2], 1 - STRAYS)
    points -= low[:, None]
    points /= np.maximum(high - low, 1e-9)[:, None]
    return np.stack([project(frame) for frame in frames])
