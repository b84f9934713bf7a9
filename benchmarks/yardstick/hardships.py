"""Ways to make a test recording harder. They share no code with the variations that training uses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from benchmarks.yardstick.trials import Trial
from kinact.drivers import skeleton as s
from kinact.models.track import RATE, Track

#: Takes a trial and its number, which seeds chance and alternates the direction of a turn.
type Hardship = Callable[[Trial, int], Trial]

#: The length of the bone that ends in each joint, for a child of about six, as a share of an adult's.
CHILD = np.array([0.64, 0.68, 0.68, 0.85, *[0.66, 0.62, 0.62, 0.64] * 2, *[0.64, 0.6, 0.6, 0.68] * 2])


def _thinned(trial: Trial, keep: Callable[[int], NDArray]) -> Trial:
    kept = [(track, keep(len(track.times))) for track in trial.tracks]
    return replace(trial, tracks=tuple(Track(t.times[k], t.skeleton[k]) for t, k in kept if k.sum() > 1))


def _reposed(trial: Trial, change: Callable[[NDArray], NDArray]) -> Trial:
    tracks = (Track(track.times, change(track.skeleton).astype(np.float32)) for track in trial.tracks)
    return replace(trial, tracks=tuple(tracks))


def slow_sensor(every: int, trial: Trial, number: int) -> Trial:
    return _thinned(trial, lambda frames: np.arange(frames) % every == number % every)


def dropping(share: float, trial: Trial, number: int) -> Trial:
    return _thinned(trial, lambda frames: np.random.default_rng(number).random(frames) >= share)


def paced(pace: float, trial: Trial, number: int) -> Trial:
    """The same motion at another speed, seen by a sensor that keeps its rate."""
    tracks = []
    for track in trial.tracks:
        moments = np.arange(track.times[0], track.times[-1], pace / RATE)
        tracks.append(Track(moments / pace, track.sample(moments).skeleton))
    spans = (span._replace(start=span.start / pace, end=span.end / pace) for span in trial.spans)
    return replace(trial, tracks=tuple(tracks), spans=tuple(spans))


def turned(axis: str, degrees: float, trial: Trial, number: int) -> Trial:
    """Turned about the body's mean place."""
    matrix = Rotation.from_euler(axis, degrees * (-1) ** number, degrees=True).as_matrix()

    def turn(joints: NDArray) -> NDArray:
        centre = joints[:, s.HIP_CENTER].mean(axis=0)
        return (joints - centre) @ matrix + centre

    return _reposed(trial, turn)


def _child(joints: NDArray) -> NDArray:
    """Shorter bones and steps, but the sensor's jitter at its full size."""
    steady = gaussian_filter1d(joints, 1, axis=0, mode="nearest")
    small = np.empty_like(steady)
    small[:, 0] = steady[0, 0] + CHILD[0] * (steady[:, 0] - steady[0, 0]) - (0, 0.35, 0)
    for joint, parent in list(enumerate(s.PARENTS))[1:]:
        small[:, joint] = small[:, parent] + CHILD[joint] * (steady[:, joint] - steady[:, parent])
    return small + joints - steady


def _seated(joints: NDArray) -> NDArray:
    """The upper body's own motion, on hips that stay on a chair, with level thighs."""
    usual = np.median(joints - joints[:, :1], axis=0)
    right = usual[s.HIP_RIGHT] - usual[s.HIP_LEFT]
    forward = np.cross((0, 1, 0), right / np.linalg.norm(right))
    seated = joints - joints[:, :1]
    for hip in (s.HIP_LEFT, s.HIP_RIGHT):
        thigh, shin, foot = np.linalg.norm(np.diff(usual[hip : hip + 4], axis=0), axis=1)
        seated[:, hip : hip + 4] = np.cumsum([usual[hip], thigh * forward, (0, -shin, 0), foot * forward], 0)
    jitter = np.random.default_rng(0).normal(0, 0.003, joints.shape)
    return seated + joints[0, 0] - (0, thigh, 0) + jitter


HARDSHIPS: dict[str, Hardship] = {
    "15 Hz": partial(slow_sensor, 2),
    "10 Hz": partial(slow_sensor, 3),
    "20% dropped": partial(dropping, 0.2),
    "Pace 0.6": partial(paced, 0.6),
    "Pace 1.5": partial(paced, 1.5),
    "Yaw 30°": partial(turned, "y", 30),
    "Tilt 15°": partial(turned, "x", 15),
    "Child": lambda trial, number: _reposed(trial, _child),
}


def seated(trial: Trial) -> Trial:
    """For arm gestures only."""
    return _reposed(trial, _seated)
