"""What the room looks like without people, kept up to date as furniture moves."""

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.grid import FAR, Cells, Depth, Grid

#: Seconds after which something new that is nobody's belongs to the room.
SETTLE = 2.0
#: Seconds after which a surface is gone: when the sensor sees past it, and when it sees nothing there.
_GONE, _FADED = 0.4, 20.0
#: A cell that shows something in this share of the frames still settles: an edge, a plant, a fan.
_FLICKER = 0.15
#: What comes into view this many metres behind where a body was is taken for the room at once.
_BEHIND = 0.4


class Background:
    """For each cell, the nearest surface that is often there and is not a person."""

    def __init__(self, grid: Grid, depth: Depth) -> None:
        self._grid, self.depth = grid, depth.copy()
        #: What is nearer than this is not the room.
        self.limit = self._grid.in_front_of(self.depth)
        self._nearer, self._farther = np.zeros_like(depth), np.zeros_like(depth)
        self._age = 0.0
        #: Where the room is a guess, the depth beyond which a reading is no longer of the body that hid it.
        self._hidden = np.full_like(depth, np.inf)

    def learn(self, depth: Depth, rate: NDArray[np.float32], seconds: float) -> None:
        """Take in an image that stands for `seconds`. `rate` is 1 for the room and 0 for people."""
        self._age += seconds
        margin = self._grid.tolerance(self.depth)
        nearer, farther = depth < self.depth - margin, depth > self.depth + margin
        self._nearer += (nearer * (rate + _FLICKER) - _FLICKER) * seconds
        np.maximum(self._nearer, 0, out=self._nearer)
        self._farther += (
            np.where(depth < FAR, np.float32(seconds), np.float32(seconds * _GONE / _FADED)) * rate
        )
        self._farther *= farther
        # The first image has holes that the next few fill.
        filled = (self.depth == FAR) & (self._nearer > self._age / 3)
        revealed = (depth > self._hidden) & (depth < FAR) & (rate == 1)
        changed = filled | revealed | (self._nearer > SETTLE) | (self._farther > _GONE)
        self.replace(changed, depth)

    def uncover(self, cells: Cells, depth: Depth, behind: Depth) -> None:
        """Forget a body that was learnt in `cells` of `depth`, or a little beside them, and assume `behind` there."""
        around = np.ones((7, 15), np.uint8)
        front = cv2.erode(np.where(cells, depth, np.float32(FAR)), around)
        back = cv2.dilate(depth * cells, around)
        body = (self.depth > front - 0.15) & (
            self.depth < np.minimum(back + 0.08, self._grid.in_front_of(behind))
        )
        self.replace(body, behind)
        np.copyto(self._hidden, back + _BEHIND, where=body)

    def replace(self, cells: Cells, depth: Depth) -> None:
        """Believe from now on that the room is at `depth` in these cells."""
        np.copyto(self.depth, depth, where=cells)
        self._nearer[cells] = self._farther[cells] = 0
        self._hidden[cells] = np.inf
        self.limit = self._grid.in_front_of(self.depth)


def backdrop(depth: Depth) -> Depth:
    """A guess from one image at what is behind things: each row, less what stands out on both sides.

    Walls and floors pass unchanged at any angle, as this is a morphological closing.
    """
    # A closing follows the peaks of noise.
    depth = np.asarray(cv2.medianBlur(depth, 5), np.float32)
    # Small patches without a reading would otherwise count as views into the distance.
    solid = cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((1, 7), np.uint8))
    solid = np.where(depth < FAR, depth, np.where(solid < FAR, 0, FAR)).astype(np.float32)
    reach = max(depth.shape[1] // 4, 1)
    padded = cv2.copyMakeBorder(solid, 0, 0, reach, reach, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((1, 2 * reach + 1), np.uint8))[:, reach:-reach]
    # Dark hair, which gives no reading, would leave a thin stripe.
    closed = cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((7, 1), np.uint8))
    return np.where(closed > 0, closed, FAR).astype(np.float32)
