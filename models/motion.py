"""When in a recording somebody moves."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.track import RATE, Track

LANDMARKS = [s.HIP_CENTER, s.HEAD, s.WRIST_LEFT, s.WRIST_RIGHT, s.ANKLE_LEFT, s.ANKLE_RIGHT]
#: Slower than this, in metres a second, is jitter or sway.
STILL = 0.2
#: Less travel than this above `STILL`, in metres, is no motion.
MIN_TRAVEL = 0.05


def landmarks(track: Track) -> NDArray:
    """A few smoothed points (ticks, K, 3) that move when the person does, on the grid of ticks.

    They are the body's ends or, without a skeleton, corners of nested boxes around the depth points.
    """
    from scipy.ndimage import gaussian_filter1d

    if track.joints is not None:
        times, points = track.times, track.joints[:, LANDMARKS]
    else:
        seen = {
            t: cloud for t, cloud in zip(track.times, track.clouds or (), strict=True) if cloud is not None
        }
        times = np.array(list(seen) or track.times[:1])
        shares = (0.003, 0.02, 0.5, 0.98, 0.997)
        points = np.array(
            [np.quantile(cloud, shares, axis=0) for cloud in seen.values()] or np.zeros((1, 1, 3))
        )
    ticks = np.arange(track.times[0], track.times[-1] + 0.5 / RATE, 1 / RATE)
    return gaussian_filter1d(Track(times, points).sample(ticks).skeleton, 2, axis=0, mode="nearest")


def speed(points: NDArray) -> NDArray:
    """The speed (ticks,) of the fastest of `landmarks`, in metres a second."""
    return np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=-1).max(axis=1) * RATE


def travel(points: NDArray) -> NDArray:
    """The metres (ticks,) that `landmarks` have travelled so far, jitter aside."""
    return np.cumsum(np.maximum(speed(points) - STILL, 0)) / RATE


def motion_span(times: NDArray, joints: NDArray) -> tuple[float, float] | None:
    """The seconds at which the motion in joints (T, 20, 3) begins and ends, or None if nothing moves."""
    if len(times) < 2:
        return None
    travelled = travel(landmarks(Track(np.asarray(times), np.asarray(joints))))
    if travelled[-1] < MIN_TRAVEL:
        return None
    first, last = np.searchsorted(travelled, np.array([0.01, 0.99]) * travelled[-1])
    return float(times[0] + max(first - 1, 0) / RATE), float(min(times[0] + last / RATE, times[-1]))
