"""The stages of an action, which a stream's network tells apart, and the progress that they stand for."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

#: The stages: begun, half way, nearly done (or held, or going on), and just over.
EARLY, MIDDLE, LATE, OVER = range(4)
#: The progress in the middle of each.
PROGRESS = (0.2, 0.5, 0.8, 1.0)
STAGES = len(PROGRESS)


@cache
def pooling(labels: int, stages: int) -> NDArray:
    """The matrix (labels * stages + 1, 2 * labels) from a network's probabilities to evidence.

    A network scores each stage of each label, and last the background; one with a single stage knows only
    the late one. Evidence is each label's probability, and then each of those times the expected progress.
    """
    progress = np.array(PROGRESS if stages == STAGES else [PROGRESS[LATE]])[:, None]
    columns = [np.kron(np.eye(labels), weights) for weights in (np.ones_like(progress), progress)]
    return np.pad(np.hstack(columns), ((0, 1), (0, 0))).astype(np.float32)
