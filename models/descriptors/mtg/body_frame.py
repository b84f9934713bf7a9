"""3DMTG's trend and geometry in the body's own frame."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.mtg import body, summary
from kinact.models.descriptors.mtg.windows import JointWindows, Past, whole_track
from kinact.models.descriptors.running import Readout, box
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


def stretches(borders: tuple[int, ...]) -> NDArray:
    """The kernels that sum the rows between each two borders."""
    return np.stack([box(newest, oldest, borders[-1]) for newest, oldest in pairwise(borders)])


def _pose_kernels() -> NDArray:
    means = stretches(POSE_BORDERS) / np.diff(POSE_BORDERS)[:, None]
    return np.concatenate([means[:1], means[:-1] - means[1:]])


def smoothing_kernels() -> NDArray:
    """The smoothed measurement, its step since the last tick, and its slow mean."""
    now = np.pad(SMOOTHING, (0, FRAME_TICKS - len(SMOOTHING)))
    return np.stack([now, now - np.roll(now, 1), box(0, FRAME_TICKS, FRAME_TICKS) / FRAME_TICKS])


_SMOOTH = Readout(smoothing_kernels())
POSE = Readout(_pose_kernels())
_TREND = Readout(stretches(TREND_BORDERS))


def window_vector(pose: NDArray, trend: NDArray) -> NDArray:
    """The vectors (N, D) of the sums of poses and of motion, each (N, K, C)."""
    split = pose[0].size
    vectors = np.empty((len(pose), split + trend[0].size), np.float32)
    vectors[:, :split].reshape(pose.shape)[:] = pose
    roots = vectors[:, split:]
    roots.reshape(trend.shape)[:] = trend
    roots += VOTE_FLOOR
    np.sqrt(roots, roots)
    return vectors


def _rows(measured: NDArray, past: Past) -> tuple[NDArray, NDArray]:
    now, step, mean = past(_SMOOTH, measured).swapaxes(0, 1)
    return body.rows(now, step, body.frames(mean), mean[:, -1:])


def _blocks(clip: Track) -> list[NDArray]:
    return summary.blocks(*_rows(body.measure(clip.on_ticks().skeleton), whole_track()))


class BodyMtg(JointWindows):
    """Pose, displacement and direction histograms of limbs, over stretches that widen into the past."""

    name = "body-3dmtg"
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

    def row(self, joints: NDArray) -> NDArray:
        return body.measure(joints)

    def describe(self, rows: NDArray, past: Past) -> NDArray:
        pose, votes = _rows(rows, past)
        return window_vector(past(POSE, pose, last=True), past(_TREND, votes, last=True))
