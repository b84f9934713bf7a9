"""Hard example mining: finds what a network in training gets wrong."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.base import Descriptor
from kinact.models.recognition.network import Network, softmax
from kinact.models.recognition.stages import EARLY, STAGES
from kinact.models.track import RATE
from kinact.models.training.dataset import Hard, Take
from kinact.models.training.targets import targets

#: The ticks between the windows that are tried, and the windows in a stretch that yields one hard negative.
STRIDE, STRETCH = 3, 10
#: A lower probability of an action is no mistake.
HARMLESS = 0.05
#: The most ticks that are described at a time.
CHUNK = 60 * RATE


def mistakes(descriptor: Descriptor, network: Network, takes: Iterable[Take]) -> list[Hard]:
    """The worst moment of each second in which background scores as the later part of an action."""
    found = []
    for take in takes:
        for start in np.arange(take.track.times[0], take.track.times[-1], CHUNK / RATE):
            seconds = min(take.track.times[-1] - start, CHUNK / RATE)
            moments = start + np.arange(0, seconds + 1e-6, 1 / RATE)
            at = np.arange(0, len(moments), STRIDE)
            wrong = _wrongness(network.logits(descriptor.windows(take.track.sample(moments), at)))
            wanted = targets(moments[at], take.marks, len(network.biases[-1]) // STAGES)
            wrong[wanted[:, :-1].any(axis=1)] = 0
            worst = [first + wrong[first : first + STRETCH].argmax() for first in range(0, len(at), STRETCH)]
            found += [Hard(take, moments[at[i]], wrong[i]) for i in worst if wrong[i] > HARMLESS]
    return found


def error(network: Network, vectors: NDArray, wanted: NDArray) -> NDArray:
    """The probability (N,) that a network gives to wrong labels for windows with the targets `wanted`."""
    labels = wanted[:, :-1].reshape(len(wanted), -1, STAGES).any(axis=2)
    right = np.column_stack([labels.repeat(STAGES, axis=1), wanted[:, -1]])
    return (softmax(network.logits(vectors)) * ~right).sum(axis=1)


def _wrongness(logits: NDArray) -> NDArray:
    return softmax(logits)[:, :-1].reshape(len(logits), -1, STAGES)[..., EARLY + 1 :].sum(axis=2).max(axis=1)
