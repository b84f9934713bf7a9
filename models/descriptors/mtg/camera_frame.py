"""The `3dmtg` recipe: the paper's descriptor for clips, and its incremental form for streams."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.mtg import histograms
from kinact.models.descriptors.mtg.windows import JointWindows, Past
from kinact.models.descriptors.running import Readout, box
from kinact.models.track import Track

# What the paper leaves open, as `python -m benchmarks.mtg --tune` settles it on training subjects.
LENGTH = 10
TREND_WEIGHT = 1.5
SMOOTHING = 0.7
SVM_COST = 1.0

#: The stream's window lengths in ticks, and the poses that each one samples.
WINDOWS = (15, 30, 60)
WINDOW_SAMPLES = 6
#: In metres. Scaled to unit length, the jitter of a still person would look like any action.
STILLNESS = 0.5


def describe(joints: NDArray, hip: int = 0, length: int = LENGTH, weight: float = TREND_WEIGHT) -> NDArray:
    """The 3DMTG vector of a clip (T, J, 3)."""
    return histograms.combine(
        histograms.trend(joints).ravel(), histograms.geometry(joints, length, hip).ravel(), weight
    )


def cleaned(joints: NDArray, frames: float = SMOOTHING) -> NDArray:
    """A clip (T, J, 3) after a Gaussian of so many frames, against sensor noise."""
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(joints, frames, axis=0, mode="nearest")


class Windows:
    """Both parts of 3DMTG over several windows, each of so many steps, for any number of joints.

    The histogram equals the clip form's. The geometry joins poses by straight lines, because each piece of
    the paper's spline depends on every frame.
    """

    def __init__(self, lengths: Sequence[int] = WINDOWS, samples: int = WINDOW_SAMPLES) -> None:
        ago = np.arange(max(lengths) + 1)
        moments = np.concatenate([np.linspace(length, 0, samples) for length in lengths])
        poses = np.maximum(1 - np.abs(ago - moments[:, None]), 0).reshape(len(lengths), samples, -1)
        self.trend = Readout(np.stack([box(0, length, len(ago)) for length in lengths]))
        self.geometry = Readout((poses - poses[:, :1]).reshape(-1, len(ago)))


_STEP = Readout(np.array([[1.0, -1.0]]))


class Mtg(JointWindows):
    """3DMTG as published, with a linear SVM for clips."""

    name = "3dmtg"
    svm_cost = SVM_COST

    def __init__(self, windows: Windows | None = None) -> None:
        self._windows = windows or Windows()

    def clip(self, track: Track) -> NDArray:
        return describe(cleaned(track.skeleton))

    def row(self, joints: NDArray) -> NDArray:
        return joints.astype(float)

    def describe(self, rows: NDArray, past: Past) -> NDArray:
        flat = len(rows), -1
        votes = histograms.votes(past(_STEP, rows.reshape(flat)).reshape(rows.shape)).reshape(flat)
        trend = past(self._windows.trend, votes, last=True)
        geometry = past(self._windows.geometry, (rows - rows[:, :1]).reshape(flat), last=True)
        vectors = histograms.combine(trend, geometry.reshape(*trend.shape[:-1], -1), TREND_WEIGHT, STILLNESS)
        return vectors.reshape(len(trend), -1)
