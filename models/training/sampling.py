"""Samples the windows that a stream's network learns from, on one core or on two."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from kinact.models.descriptors.base import Descriptor
from kinact.models.recognition.network import Network
from kinact.models.recognition.stages import STAGES
from kinact.models.track import Track
from kinact.models.training.dataset import Dataset
from kinact.models.training.mining import error
from kinact.models.training.mlp import Windows
from kinact.models.training.synthesis import Synthesiser
from kinact.models.training.targets import targets

#: How densely windows are sampled: of background, which are many, of an action, and with a choice of answers.
DENSITIES = (0.7, 2.0, 1.0)
#: Once there is a network, so many times as many windows are tried. One is kept by the probability that it gives
#: to wrong labels, plus this much.
OVERSAMPLING, EASY_SHARE = 5, 0.09
#: Windows are made in this many parts, each with random numbers of its own, however many processes make them.
PARTS = 2
#: For fewer windows, starting processes does not pay.
WORTH_SPREADING = 20_000


def gather_windows(
    descriptor: Descriptor,
    synthesiser: Synthesiser,
    classes: int,
    count: int,
    rng: Generator,
    advance: Callable[[float], None],
    densities: Sequence[float] = DENSITIES,
    network: Network | None = None,
) -> Windows:
    """`count` vectors of windows from fresh scenes, and their `targets`. They favour the errors of `network`."""
    x, y = np.empty((0, 0), np.float32), np.empty((count, classes * STAGES + 1), bool)
    filled = 0
    while filled < count:
        track, marks = synthesiser.scene()
        wanted = targets(track.times, marks, classes)
        sure = wanted.sum(axis=1) == 1
        kinds = [sure & wanted[:, -1], sure, ~wanted.all(axis=1)]
        chance = descriptor.window_share * np.select(kinds, densities) * (OVERSAMPLING if network else 1)
        if not len(at := np.flatnonzero(rng.random(len(wanted)) < chance)):
            continue
        vectors, wanted = descriptor.windows(track, at), wanted[at]
        keep = EASY_SHARE + error(network, vectors, wanted) if network else 1
        kept = np.flatnonzero(rng.random(len(at)) < keep)[: count - filled]
        x = x if filled else np.empty((count, vectors.shape[1]), np.float32)
        x[filled : filled + len(kept)], y[filled : filled + len(kept)] = vectors[kept], wanted[kept]
        filled += len(kept)
        advance(len(kept) / count)
    return x, y


def sample_windows(
    descriptor: Descriptor,
    dataset: Dataset,
    negatives: Sequence[Track],
    count: int,
    rng: Generator,
    network: Network | None,
    jobs: int,
    advance: Callable[[float], None],
) -> list[Windows]:
    """`count` windows, which are the same for any number of `jobs`."""
    tasks = [
        (
            descriptor,
            Synthesiser(dataset, frozenset({descriptor.input}), negatives, own),
            len(dataset.gestures),
            count // PARTS,
            own,
        )
        for own in rng.spawn(PARTS)
    ]
    if jobs == 1 or count < WORTH_SPREADING:
        return [gather_windows(*task, lambda done: advance(done / PARTS), network=network) for task in tasks]
    from joblib import Parallel, delayed

    parts = Parallel(min(jobs, PARTS))(
        delayed(gather_windows)(*task, lambda _: None, network=network) for task in tasks
    )
    advance(1)
    return parts
