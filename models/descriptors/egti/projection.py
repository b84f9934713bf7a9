"""Front, side and top maps of a cloud of points."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

#: The side of every map, in cells.
SIZE = 32
#: How full a cell of a clip's maps must be to be fully lit; see `project`.
FULL = 0.35
#: The far side of a clip's box leaves out this share of the points: stray pixels of the wall and floor.
STRAYS = 0.005
#: The body's vertical line may move by this share of the clip's height before the maps follow it.
PLAY = 0.1

# The maps are blurred as one tall image, so each has a spare row that keeps it from the next.
_SPAN = (SIZE + 1) * SIZE
# From a cell (across, down, away) to its place in each of the three maps, and then to its shade in each.
_LOOKUP = np.array([[1, SIZE, 0], [0, SIZE, 1], [1, 0, SIZE], [0, 0, -4], [4, 0, 0], [0, -4, 0]], np.float32)
_OFFSETS = np.array([[0], [_SPAN], [2 * _SPAN], [254], [130], [254]], np.float32)


def project(points: NDArray, full: float) -> NDArray[np.uint8]:
    """The front, side and top maps (3, SIZE, SIZE) of points (3, N) in the unit cube.

    The axes run across, down and away from the sensor; a point outside the cube counts as on its wall. A map
    is 0 where it sees nothing. Elsewhere it holds its points' mean position along the line of sight, from 130
    for the farthest to 254 for the nearest. The top map has the sensor above it, the side map to its left.

    A cell is dimmed if it has less than `full` times the points that a cell of the front map usually gets. So
    outlines are smooth, and the stray pixels that flicker behind every edge stay dark.
    """
    found = _LOOKUP @ np.floor(points * SIZE).clip(0, SIZE - 1)
    found += _OFFSETS
    places = found[:3].astype(np.intp).ravel()
    sums = np.zeros((2, 3 * _SPAN), np.float32)
    sums[0] = np.bincount(places, minlength=3 * _SPAN)
    np.add.at(sums[1], places, found[3:].ravel())
    least = full * points.shape[1] / np.count_nonzero(sums[0, :_SPAN] > 0)
    blurred = cv2.GaussianBlur(sums.reshape(-1, SIZE), (3, 3), 0, borderType=cv2.BORDER_CONSTANT)
    counts, shades = blurred.reshape(2, 3 * _SPAN)
    maps = (shades / counts.clip(np.float32(least), np.inf)).astype(np.uint8)
    return np.ascontiguousarray(maps.reshape(3, SIZE + 1, SIZE)[:, :SIZE])


def vertical_line(across: NDArray, down: NDArray) -> float:
    """The paper's reference line: the mean, over rows, of each row's mean position."""
    rows = ((down - down.min()) * (2 * SIZE / max(np.ptp(down), 1e-9))).astype(np.intp)
    counts = np.bincount(rows)
    return float(np.mean(np.bincount(rows, across)[counts > 0] / counts[counts > 0]))


def clip_maps(clouds: Sequence[NDArray]) -> NDArray[np.uint8]:
    """The maps (T, 3, SIZE, SIZE) of a clip's clouds (N, 3), in the box around all that the person reaches.

    As in the paper, the axes are the image's columns and rows and the depth, and each frame is shifted
    sideways by its vertical line. Unlike there, the shift has some `PLAY`: an arm that swings out moves the
    line too, and following it exactly would paint the whole outline as motion. No clouds give one empty frame.
    """
    if not clouds:
        return np.zeros((1, 3, SIZE, SIZE), np.uint8)
    frames = [np.stack([x / z, -y / z, z]) for x, y, z in (cloud.T for cloud in clouds)]
    points = np.concatenate(frames, axis=1)
    frames = np.split(points, np.cumsum([len(cloud) for cloud in clouds])[:-1], axis=1)
    slack = PLAY * float(np.ptp(points[1]))
    shift = vertical_line(*frames[0][:2])
    for frame in frames:
        line = vertical_line(*frame[:2])
        shift = min(max(shift, line - slack), line + slack)
        frame[0] -= shift
    low, high = points.min(axis=1), points.max(axis=1)
    high[2] = np.quantile(points[2], 1 - STRAYS)
    points -= low[:, None]
    points /= np.maximum(high - low, 1e-9)[:, None]
    return np.stack([project(frame, FULL) for frame in frames])
