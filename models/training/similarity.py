"""How alike two clips are, before any classifier exists."""

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.mtg import body
from kinact.models.descriptors.mtg.body import facing
from kinact.models.motion import landmarks, travel
from kinact.models.track import Track, interpolate

#: A clip is compared at this many moments, spread evenly over the distance that it travels.
SAMPLES = 12
#: Which of a skeleton signature's vectors are the pelvis, head, feet and knees.
WITHOUT_ARMS = [0, 1, 4, 5, 8, 9]


def signature(clip: Track) -> NDArray:
    """A clip's path (SAMPLES, K, 3), free of its place and pace, and for a skeleton of its build and heading."""
    points = landmarks(clip)
    progress = travel(points) + np.linspace(0, 0.02, len(points))
    moments = np.interp(np.linspace(0, progress[-1], SAMPLES), progress, np.arange(len(points)))
    if clip.joints is None:
        return interpolate(points - points[0].mean(axis=0), moments)
    return path(interpolate(clip.on_ticks().skeleton, moments))


def path(joints: NDArray) -> NDArray:
    """The way of the pelvis and the vectors of the limbs (T, K, 3), free of place, build and heading."""
    measured = body.measure(joints)
    limbs = body.limbs(measured)[:, :-3]
    limbs[:, 0] -= limbs[0, 0]
    return limbs @ facing(joints[[0, -1]].mean(axis=0)) / (measured[:, -1].mean() + 1e-6)


def distances(first: NDArray, second: NDArray) -> NDArray:
    """The distance (N, M) between each of N signatures and each of M."""
    from scipy.spatial.distance import cdist

    return cdist(first.reshape(len(first), -1), second.reshape(len(second), -1)) / np.sqrt(SAMPLES)


def nearest_stretch(paths: NDArray, signatures: NDArray) -> NDArray:
    """The distance (N, M) of each of M signatures from the stretch that fits it best in each of N paths.

    This is subsequence dynamic time warping. The pelvis does not count, as a stretch may begin anywhere.
    """
    frames, samples = (a[:, :, 1:].reshape(*a.shape[:2], -1).astype(np.float32) for a in (paths, signatures))
    frames = frames.swapaxes(0, 1)
    best, squares = (
        np.zeros((*frames.shape[:2], len(samples)), np.float32),
        np.vecdot(frames, frames)[..., None],
    )
    for sample in samples.swapaxes(0, 1):
        best += squares + np.vecdot(sample, sample) - 2 * frames @ sample.T
        for later in range(1, len(best)):
            np.minimum(best[later - 1], best[later], out=best[later])
    return np.sqrt(np.maximum(best[-1], 0) / SAMPLES)


def extent(signatures: NDArray) -> NDArray:
    """The distance (N,) of each signature from never leaving its first pose."""
    moved = signatures - signatures[:, :1]
    squares = np.square(moved).sum(axis=(1, 2, 3))
    return np.sqrt(squares / SAMPLES)
