"""Where something moves, and how much the sensor's readings waver where nothing does."""

from collections import deque
from statistics import median

import numpy as np

from kinact.models.perception.segmentation.grid import FAR, Cells, Depth, Grid, grown, without_specks

#: This many square metres in motion are a sign of life: about a hand.
STIR = 0.01
#: Changes within this many seconds of each other are one movement.
_MOMENT = 0.5
#: The grid's `noise` is this many times the median change of a reading, which is about three standard
#: deviations of a stereo camera's error.
_DEVIATIONS = 3.5
#: The noise is the median of this many measurements, so that a crowd or a knock does not raise it.
_MEASUREMENTS = 9


class Motion:
    """Finds where something keeps coming into view. A flickering hole or a single jump does not count."""

    def __init__(self, grid: Grid, depth: Depth) -> None:
        self._grid, self._last = grid, depth.copy()
        self._arrived = np.full(depth.shape, -np.inf)

    def update(self, depth: Depth, time: float) -> Cells:
        """The cells that have come nearer, close to cells that did so a moment ago."""
        arrived = without_specks(depth < self._grid.in_front_of(self._last))
        moving = arrived & grown(self._arrived > time - _MOMENT, 7)
        np.putmask(self._arrived, arrived, time)
        # A cell keeps its old reading until it has changed by enough, so that slow movement adds up.
        receded = (depth > self._last + self._grid.tolerance(self._last)) & (depth < FAR)
        np.putmask(self._last, arrived | receded, depth)
        return moving


class NoiseMeter:
    """Measures the error of readings over the square of their depth, which triangulation keeps constant."""

    def __init__(self, depth: Depth) -> None:
        self._last = depth[::3, ::3]
        self._measured: deque[float] = deque(maxlen=_MEASUREMENTS)

    def update(self, depth: Depth, room: Cells) -> float:
        """The noise of late, given one more image and the cells in it that are nobody's."""
        last, self._last = self._last, depth[::3, ::3]
        changes = np.abs(1 / last - 1 / self._last)[room[::3, ::3] & (np.maximum(last, self._last) < FAR)]
        if len(changes):
            self._measured.append(float(np.partition(changes, len(changes) // 2)[len(changes) // 2]))
        return _DEVIATIONS * median(self._measured or [0.0])
