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
    joints = interpolate(clip.on_ticks().skeleton, moments)
    measured = body.measure(joints)
    limbs = body.limbs(measured)[:, :-3]
    limbs[:, 0] -= limbs[0, 0]
    return limbs @ facing(joints[[0, -1]].mean(axis=0)) / (measured[:, -1].mean() + 1e-6)


def distances(first: NDArray, second: NDArray) -> NDArray:
    """The distance (N, M) between each of N signatures and each of M."""
    from scipy.spatial.distance import cdist

    return cdist(first.reshape(len(first), -1), second.reshape(len(second), -1)) / np.sqrt(SAMPLES)


def extent(signatures: NDArray) -> NDArray:
    """The distance (N,) of each signature from never leaving its first pose."""
    return np.sqrt(np.square(signatures - signatures[:, :1]).sum(axis=(1, 2, 3)) / SAMPLES)
