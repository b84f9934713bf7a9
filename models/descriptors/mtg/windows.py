"""What the skeleton descriptors share: one computation serves a whole track, a block of frames and a crowd."""

from abc import abstractmethod
from collections import defaultdict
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


class _Sums(dict[Readout, RunningSums]):
    def __missing__(self, readout: Readout) -> RunningSums:
        return self.setdefault(readout, RunningSums(readout))


class JointStream:
    """One person's clock, and their running sums for each readout."""

    def __init__(self, descriptor: JointWindows) -> None:
        self._row = descriptor.row
        self._ticker = Ticker()
        self.sums = _Sums()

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
        owners: dict[JointStream, list[int]] = defaultdict(list)
        ends = []
        for stream, ticks in pushed:
            for tick in ticks:
                owners[stream].append(len(rows))
                rows.append(tick)
            ends.append(len(rows) - 1)

        def past(readout: Readout, rows: NDArray, last: bool = False) -> NDArray:
            if len(rows) == 1:
                return stream.sums[readout].push(rows[0])[None]
            if len(rows) == len(owners):
                return np.array([own.sums[readout].push(row) for own, row in zip(owners, rows, strict=True)])
            if len(owners) == 1:
                sums = stream.sums[readout].extend(rows)
            else:
                sums = np.empty((len(rows), len(readout.weights), rows.shape[1]))
                for own, indices in owners.items():
                    sums[indices] = own.sums[readout].extend(rows[indices])
            return sums[ends] if last and len(ends) < len(rows) else sums

        return self.describe(np.array(rows), past)

    def windows(self, track: Track, at: NDArray) -> NDArray:
        return self.describe(self.row(track.skeleton), whole_track(at))
