"""Samples the windows that a stream's network learns from, on one core or on two."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from kinact.models.descriptors.base import Descriptor
from kinact.models.recognition.stages import STAGES
from kinact.models.track import Track
from kinact.models.training.dataset import Dataset
from kinact.models.training.mlp import Windows
from kinact.models.training.synthesis import Synthesiser
from kinact.models.training.targets import targets

#: How densely windows are sampled: of background, which are many, of an action, and with a choice of answers.
DENSITIES = (0.7, 2.0, 1.0)
#: For fewer windows than this, they are sampled less densely, down to this share.
DENSE_FROM, SPARSEST = 25_000, 0.35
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
) -> Windows:
    """`count` vectors of windows from fresh scenes, and their `targets`."""
    x, y = np.empty((0, 0), np.float32), np.empty((count, classes * STAGES + 1), bool)
    filled = 0
    while filled < count:
        track, marks = synthesiser.scene()
        wanted = targets(track.times, marks, classes)
        sure = wanted.sum(axis=1) == 1
        kinds = [sure & wanted[:, -1], sure, ~wanted.all(axis=1)]
        chance = descriptor.window_share * np.select(kinds, densities)
        at = np.flatnonzero(rng.random(len(wanted)) < chance)[: count - filled]
        if len(at):
            vectors = descriptor.windows(track, at)
            x = x if filled else np.empty((count, vectors.shape[1]), np.float32)
            x[filled : filled + len(at)], y[filled : filled + len(at)] = vectors, wanted[at]
            filled += len(at)
            advance(len(at) / count)
    return x, y


def sample_windows(
    descriptor: Descriptor,
    dataset: Dataset,
    negatives: Sequence[Track],
    count: int,
    rng: Generator,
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
    # A small budget goes further on many scenes, sampled sparsely.
    densities = tuple(np.multiply(DENSITIES, np.clip(count / DENSE_FROM, SPARSEST, 1)))
    if jobs == 1 or count < WORTH_SPREADING:
        return [gather_windows(*task, lambda done: advance(done / PARTS), densities) for task in tasks]
    from joblib import Parallel, delayed

    parts = Parallel(min(jobs, PARTS))(
        delayed(gather_windows)(*task, lambda _: None, densities) for task in tasks
    )
    advance(1)
    return parts
