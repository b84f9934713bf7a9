"""The default recipe's skeleton descriptor: 3DMTG's trend and geometry in the body's own frame."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.base import Descriptor
from kinact.models.descriptors.mtg import body, summary
from kinact.models.descriptors.running import Readout, RunningSums, Ticker, box
from kinact.models.track import Track

#: The borders, in ticks ago, of the stretches whose mean pose is read, and of those whose votes are summed.
POSE_BORDERS = (0, 3, 6, 10, 15, 22, 32, 50, 80)
TREND_BORDERS = (0, 14, 36, 80)
#: The weights of the last ticks in a smoothed skeleton.
SMOOTHING = (0.55, 0.33, 0.12)
#: The body's frame is its mean over this many ticks, so that a bow or a twist stays a motion.
FRAME_TICKS = 100
#: Votes count by their square root. This much, in body sizes, is added first, to keep jitter small.
VOTE_FLOOR = 0.01
#: The parts of the clip vector are balanced on at most this many clips.
BALANCE_CLIPS = 200


def _stretches(borders: tuple[int, ...]) -> NDArray:
    return np.stack([box(newest, oldest, borders[-1]) for newest, oldest in pairwise(borders)])


def _pose_kernels() -> NDArray:
    means = _stretches(POSE_BORDERS) / np.diff(POSE_BORDERS)[:, None]
    return np.concatenate([means[:1], means[:-1] - means[1:]])


def _smoothing_kernels() -> NDArray:
    """The smoothed measurement, its step since the last tick, and its slow mean."""
    now = np.pad(SMOOTHING, (0, FRAME_TICKS - len(SMOOTHING)))
    return np.stack([now, now - np.roll(now, 1), box(0, FRAME_TICKS, FRAME_TICKS) / FRAME_TICKS])


_SMOOTH = Readout(_smoothing_kernels())
_POSE = Readout(_pose_kernels())
_TREND = Readout(_stretches(TREND_BORDERS))


def _vector(pose: NDArray, trend: NDArray) -> NDArray:
    flat = (*pose.shape[:-2], -1)
    trend += VOTE_FLOOR
    return np.concatenate(
        [pose.reshape(flat), np.sqrt(trend, dtype=np.float32).reshape(flat)], axis=-1, dtype=np.float32
    )


def _all_rows(joints: NDArray) -> tuple[NDArray, NDArray]:
    now, step, mean = _SMOOTH.over(body.measure(joints), np.arange(len(joints))).swapaxes(0, 1)
    return body.rows(now, step, body.frame(list(mean.T[body.BEARING])), mean[:, -1:])


def _blocks(clip: Track) -> list[NDArray]:
    return summary.blocks(*_all_rows(clip.on_ticks().skeleton))


class BodyStream:
    """One person's windows."""

    def __init__(self) -> None:
        self._ticker = Ticker()
        self._smooth, self._pose, self._trend = RunningSums(_SMOOTH), RunningSums(_POSE), RunningSums(_TREND)

    def push(self, time: float, observation: NDArray) -> NDArray | None:
        """Add joints (20, 3) and return the vector of the windows that end with them."""
        ticks = self._ticker.ticks(time, body.measure(observation))
        for measured in ticks:
            self._smooth.push(measured)
            sums = self._smooth.read()
            bearing = sums[2].take(body.BEARING).tolist()
            pose, votes = body.rows(sums[0], sums[1], body.frame(bearing), bearing[-1])
            self._pose.push(pose)
            self._trend.push(votes)
        return _vector(self._pose.read(), self._trend.read()) if ticks else None


class BodyMtg(Descriptor):
    """Pose, displacement and direction histograms of limbs, over stretches that widen into the past."""

    name = "body-3dmtg"
    input = "skeleton"
    varied_clips = 2000
    max_windows = 100_000
    hidden = (128, 96)

    def __init__(self, balance: NDArray | float = 1.0) -> None:
        self._balance = np.asarray(balance, np.float32)

    @classmethod
    def fit(cls, clips: Sequence[Track], rng: np.random.Generator) -> Self:
        return cls(summary.balance([_blocks(clip) for clip in clips[:: len(clips) // BALANCE_CLIPS + 1]]))

    def arrays(self) -> dict[str, NDArray]:
        return {"balance": self._balance}

    def clip(self, track: Track) -> NDArray:
        return np.concatenate(_blocks(track), dtype=np.float32) * self._balance

    def stream(self) -> BodyStream:
        return BodyStream()

    def windows(self, track: Track, at: NDArray) -> NDArray:
        pose, votes = _all_rows(track.skeleton)
        return _vector(_POSE.over(pose, at), _TREND.over(votes, at))
