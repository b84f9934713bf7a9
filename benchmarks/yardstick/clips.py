"""Cut clips of unseen people, from skeletons."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Method
from kinact.models.training.examples import Example

SETS = {"MSR-Action3D": datasets.msr_action3d, "UTD-MHAD": datasets.utd_mhad}


def halves(examples: Sequence[Example], count: int) -> list[tuple[int, ...]]:
    """Different seeded choices of half of the subjects."""
    subjects = sorted({int(example.person) for example in examples})
    choices = list(combinations(subjects, len(subjects) // 2))
    return [choices[index] for index in np.random.default_rng(0).permutation(len(choices))[:count]]


def accuracy(method: Method, examples: Sequence[Example], training: Iterable[int] | None = None) -> float:
    """In percent."""
    taught, test = datasets.split(examples, training)
    given = method.name_clips(taught, [example.track for example in test])
    return 100 * float(np.mean(np.array(given) == [example.spans[0].label for example in test]))


def report(methods: Sequence[Method], splits: int) -> None:
    heading(
        "Cut clips, accuracy in %", "Set", "Method", "Odd subjects training", f"{splits} splits, mean ± SD"
    )
    for title, load in SETS.items():
        examples = load()
        for method in methods:
            scores = [accuracy(method, examples, half) for half in halves(examples, splits)]
            mean = f"{np.mean(scores):.1f} ± {np.std(scores):.1f}" if scores else ""
            row(title, method.name, f"{accuracy(method, examples):.1f}", mean)
