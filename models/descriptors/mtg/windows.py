"""What the skeleton descriptors share: one computation serves a whole track, a block of frames and a crowd."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.base import Descriptor
from kinact.models.descriptors.running import Readout, RunningSums, Ticker
from kinact.models.track import Track


class Past(Protocol):
    """Reads rows (N, C), one for each tick, together with the earlier rows of the person whose each is."""

    def __call__(self, readout: Readout, rows: NDArray, last: bool = False) -> NDArray:
        """The sums (N, K, C). With `last`, only those of the ticks that are to yield a vector."""


def whole_track(at: NDArray | None = None) -> Past:
    """The past of all of one track's ticks, of which those `at` some indices are to yield a vector."""

    def past(readout: Readout, rows: NDArray, last: bool = False) -> NDArray:
        return readout.over(rows, at if last and at is not None else np.arange(len(rows)))

    return past


class JointStream:
    """One person's clock, and their running sums for each readout."""

    def __init__(self, descriptor: "JointWindows") -> None:
        self._row = descriptor.row
        self._ticker = Ticker()
        self.sums: dict[Readout, RunningSums] = {}

    def push(self, time: float, observation: NDArray) -> list[NDArray] | None:
        """The rows of the ticks that joints (20, 3) complete."""
        return self._ticker.ticks(time, self._row(observation)) or None


class JointWindows(Descriptor):
    """A subclass says in `describe` how ticks become vectors."""

    input = "skeleton"

    def row(self, joints: NDArray) -> NDArray:
        """The form in which joints (..., 20, 3) are interpolated between frames, and given to `describe`."""
        return joints

    @abstractmethod
    def describe(self, rows: NDArray, past: Past) -> NDArray:
        """The float32 vectors of some of N ticks: those for which `past` gives its `last` sums."""

    def stream(self) -> JointStream:
        return JointStream(self)

    def vectors(self, pushed: Sequence[tuple[JointStream, list[NDArray]]]) -> NDArray:
        rows: list[NDArray] = []
        owners: dict[JointStream, list[int]] = {}
        ends = []
        for stream, ticks in pushed:
            owners.setdefault(stream, []).extend(range(len(rows), len(rows) + len(ticks)))
            rows += ticks
            ends.append(len(rows) - 1)

        def past(readout: Readout, rows: NDArray, last: bool = False) -> NDArray:
            sums = np.empty((len(rows), len(readout.weights), rows.shape[1]))
            for stream, own in owners.items():
                running = stream.sums.get(readout) or stream.sums.setdefault(readout, RunningSums(readout))
                if len(own) == 1:
                    running.push(rows[own[0]])
                    running.read(sums[own[0]])
                elif len(owners) == 1:
                    sums = running.extend(rows)
                else:
                    sums[own] = running.extend(rows[own])
            return sums[ends] if last and len(ends) < len(rows) else sums

        return self.describe(np.array(rows), past)

    def windows(self, track: Track, at: NDArray) -> NDArray:
        return self.describe(self.row(track.skeleton), whole_track(at))
