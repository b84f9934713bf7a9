"""The default recipe's skeleton descriptor: 3DMTG's trend and geometry in the body's own frame."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptor import Descriptor
from kinact.models.skeleton import body
from kinact.models.skeleton.running import Readout, RunningSums, Ticker, box
from kinact.models.track import RATE, Track, interpolate

#: The borders, in ticks ago, of the stretches whose mean pose is read, and of those whose votes are summed.
POSE_BORDERS = (0, 2, 4, 7, 10, 14, 19, 26, 36, 52, 80)
TREND_BORDERS = (0, 10, 26, 60)
#: The share of a new value in the smoothed joints, and in the body's frame. The frame follows slowly, so
#: that a bow or a twist stays a motion.
JOINT_SMOOTHING = 0.6
FRAME_SMOOTHING = 1 / (2.5 * RATE)
#: Votes count by their square root. This much, in body sizes, is added first, to keep jitter small.
VOTE_FLOOR = 0.01
#: A clip is read at this many moments, spread by time and again by motion, and in this many parts.
CLIP_SAMPLES = 10
CLIP_PARTS = 3


def _stretches(borders: tuple[int, ...]) -> NDArray:
    return np.stack([box(newest, oldest, borders[-1]) for newest, oldest in pairwise(borders)])


def _pose_kernels() -> NDArray:
    means = _stretches(POSE_BORDERS) / np.diff(POSE_BORDERS)[:, None]
    return np.concatenate([means[:1], means[:-1] - means[1:], means[[4, 7]]])


_POSE = Readout(_pose_kernels())
_TREND = Readout(_stretches(TREND_BORDERS))


def _vector(pose: NDArray, trend: NDArray) -> NDArray:
    flat = (*pose.shape[:-2], -1)
    return np.concatenate(
        [pose.reshape(flat), np.sqrt(trend + VOTE_FLOOR).reshape(flat)], axis=-1, dtype=np.float32
    )


def _smoothed(values: NDArray, share: float) -> NDArray:
    from scipy.signal import lfilter

    return values[0] + lfilter([share], [1, share - 1], values - values[0], axis=0)


def _all_rows(joints: NDArray) -> tuple[NDArray, NDArray]:
    measured = _smoothed(body.vectors(joints), JOINT_SMOOTHING)
    length = body.lengths(measured)
    bearing = _smoothed(body.bearing(measured, length), FRAME_SMOOTHING)
    previous = np.concatenate([measured[:1], measured[:-1]])
    return body.rows(measured, previous, length, body.axes(list(bearing.T)), bearing[:, -1:])


class BodyStream:
    """One person's windows."""

    def __init__(self) -> None:
        self._ticker = Ticker()
        self._started = False

    def push(self, time: float, observation: NDArray) -> NDArray | None:
        """Add joints (20, 3) and return the vector of the windows that end with them."""
        ticks = self._ticker.ticks(time, body.vectors(observation))
        for measured in ticks:
            self._tick(measured)
        return _vector(self._pose.read(), self._trend.read()) if ticks else None

    def _tick(self, measured: NDArray) -> None:
        if not self._started:
            self._measured = measured
            self._bearing = body.bearing(measured, body.lengths(measured))
        previous = self._measured
        self._measured = measured = previous + JOINT_SMOOTHING * (measured - previous)
        length = body.lengths(measured)
        self._bearing += FRAME_SMOOTHING * (body.bearing(measured, length) - self._bearing)
        bearing = self._bearing.tolist()
        pose, votes = body.rows(measured, previous, length, body.axes(bearing), bearing[-1])
        if not self._started:
            self._pose, self._trend = RunningSums(_POSE, pose), RunningSums(_TREND, votes)
            self._started = True
        self._pose.push(pose)
        self._trend.push(votes)


class BodyMtg(Descriptor):
    """Pose, displacement and direction histograms of limbs, over stretches that widen into the past."""

    name = "body-3dmtg"
    input = "skeleton"
    varied_clips = 6000
    max_windows = 90_000
    hidden = (128, 96)

    def clip(self, track: Track) -> NDArray:
        pose, votes = _all_rows(track.on_ticks().skeleton)
        ticks = np.arange(len(pose))
        energy = np.cumsum(np.square(votes).sum(axis=1) ** 0.5 + 1e-6)
        by_motion = np.interp(np.linspace(0.03, 0.97, CLIP_SAMPLES) * energy[-1], energy, ticks)
        by_time = np.linspace(0, ticks[-1], CLIP_SAMPLES // 2)
        borders = np.interp(np.linspace(0, energy[-1], CLIP_PARTS + 1), energy, ticks)
        parts = np.diff(interpolate(votes.cumsum(axis=0), borders), axis=0)
        poses = interpolate(pose, np.concatenate([by_motion, by_time]))
        summary = np.stack([pose.mean(axis=0), pose.std(axis=0), pose.min(axis=0), pose.max(axis=0)])
        trend = np.maximum([*parts, parts.sum(axis=0)], 0)
        return _vector(np.concatenate([poses, summary]), trend)

    def stream(self) -> BodyStream:
        return BodyStream()

    def windows(self, track: Track, at: NDArray) -> NDArray:
        pose, votes = _all_rows(track.skeleton)
        return _vector(_POSE.over(pose, at), _TREND.over(votes, at))
