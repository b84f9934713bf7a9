"""Sliding windows at a cost that does not depend on their length.

A window's sum is the difference of two prefix sums, and so is a single past row. Any readout that is made
of a few such pieces therefore touches only a few prefix sums, however far back it reaches.
"""

import numpy as np
from numpy.typing import NDArray

from kinact.models.track import RATE


def box(newest: int, oldest: int, length: int) -> NDArray:
    """The kernel (length,) that sums the rows from `newest` ticks ago up to, not including, `oldest`."""
    kernel = np.zeros(length)
    kernel[newest:oldest] = 1
    return kernel


class Readout:
    """Weighted sums of past rows. `kernels[k, n]` is the weight in sum k of the row of n ticks ago."""

    def __init__(self, kernels: NDArray) -> None:
        changes = np.diff(kernels, axis=1, prepend=0, append=0)
        self.lags = np.flatnonzero(np.abs(changes).max(axis=0) > 1e-12)
        self.weights = changes[:, self.lags]
        self.reach = int(self.lags[-1])
        #: Where the prefix sums are that it needs, for each place in a `RunningSums` that the newest may have.
        self.lagged = list(np.arange(2 * self.reach + 2)[:, None] - self.lags)

    def history(self, first: NDArray) -> NDArray:
        """Prefix sums of a past in which every row was `first`."""
        return np.arange(self.reach + 1)[:, None] * first.astype(float)

    def over(self, rows: NDArray, at: NDArray) -> NDArray:
        """The sums (len(at), K, C) at the indices `at` of all rows (T, C), as `RunningSums` gives them."""
        return self.at(_continued(self.history(rows[0]), rows), at)

    def at(self, sums: NDArray, at: NDArray) -> NDArray:
        """The sums (len(at), K, C) from prefix sums whose first `reach + 1` are history."""
        lagged = sums.take(at + (self.reach + 1 - self.lags)[:, None], axis=0)
        return self.weights.dot(lagged.reshape(len(lagged), -1)).reshape(-1, *lagged.shape[1:]).swapaxes(0, 1)


def _continued(sums: NDArray, rows: NDArray) -> NDArray:
    """Prefix sums, followed by those of further rows."""
    joined = np.concatenate([sums, rows])
    np.cumsum(joined[len(sums) - 1 :], axis=0, out=joined[len(sums) - 1 :])
    return joined


class RunningSums:
    """A `Readout` of rows that arrive singly or in blocks. The first row stands in for all before it."""

    def __init__(self, readout: Readout) -> None:
        self._readout = readout
        self._sums = np.empty((0, 0))
        self._newest = -1
        self._lagged = readout.lagged

    def push(self, row: NDArray) -> NDArray:
        """Add the next row (C,), and return the sums (K, C) that end with it."""
        sums, newest = self._sums, self._newest + 1
        if newest == len(sums):
            sums = self._sums = np.concatenate([self._kept(row)] * 2)
            newest = self._readout.reach + 1
        np.add(sums[newest - 1], row, sums[newest])
        self._newest = newest
        return self._readout.weights.dot(sums.take(self._lagged[newest], 0))

    def extend(self, rows: NDArray) -> NDArray:
        """Add rows (T, C), and return the sums (T, K, C) that end with each."""
        self._sums = _continued(self._kept(rows[0]), rows)
        self._newest = len(self._sums) - 1
        return self._readout.at(self._sums, np.arange(len(rows)))

    def _kept(self, first: NDArray) -> NDArray:
        """The prefix sums that are still in reach, restarted from zero so that nothing drifts over months."""
        if not len(self._sums):
            return self._readout.history(first)
        kept = self._sums[self._newest - self._readout.reach : self._newest + 1]
        return kept - kept[0]


class Ticker:
    """Puts skeletons that arrive at any rate onto the grid of ticks."""

    #: How quickly the grid follows the sensor's clock, so that jitter neither skips nor doubles a tick.
    FOLLOW = 0.1

    def __init__(self) -> None:
        self._clock = 0.0
        self._joints: NDArray | None = None

    def ticks(self, time: float, joints: NDArray) -> list[NDArray]:
        """The poses of the ticks that have passed: none for an early frame, interpolated over a gap."""
        previous = self._joints
        if previous is None:
            self._clock, self._joints = time, joints
            return [joints]
        count = round((time - self._clock) * RATE)
        if count < 1:
            return []
        self._clock += count / RATE
        self._clock += self.FOLLOW * (time - self._clock)
        self._joints = joints
        if count == 1:
            return [joints]
        return [*(previous + (joints - previous) * (tick / count) for tick in range(1, count)), joints]
