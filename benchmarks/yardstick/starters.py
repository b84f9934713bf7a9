"""Starter models that have not seen what they are tested on."""

from collections.abc import Iterator, Sequence

from benchmarks.yardstick.methods import Kinact, Recognition
from kinact.models.training.examples import Example
from tools.starter_data import SOURCES, relabelled
from tools.train_starter import starter_examples, train_starter

#: The sets that are left out together. Groups save trainings, and can only make the task harder.
FOLDS = (
    "utd-mhad+precog+msr-daily+ui-prmd",
    "msrc12+n-ucla+walking",
    "msr-action3d+florence3d+kard",
    "kinder-gator+utkinect+smartfall",
)


def is_even(example: Example) -> bool:
    return int(example.person) % 2 == 0


def _starter(method: Kinact, name: str, real: Iterator[Example]) -> Recognition:
    return method.trained(name, lambda: train_starter(starter_examples(real), method.starter_effort))


def without_sets(method: Kinact, folds: Sequence[str]) -> dict[str, Recognition]:
    """For each set that is left out, a starter model that was trained without it."""
    models = {}
    for fold in folds:
        left_out = fold.split("+")
        real = (example for name in SOURCES if name not in left_out for example in relabelled(name))
        models |= dict.fromkeys(left_out, _starter(method, f"without-{fold}", real))
    return models


def without_even_people(method: Kinact) -> Recognition:
    """A starter model that knows the odd subjects of every set."""
    return _starter(method, "odd-people", (e for name in SOURCES for e in relabelled(name) if not is_even(e)))
