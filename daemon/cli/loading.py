"""Reads labelled recordings for training, on several cores."""

import logging
from collections.abc import Sequence
from functools import partial

from kinact.daemon.cli.parallel import count_jobs, spread
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Input
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.training.examples import Example, Labelled, read_examples
from kinact.models.training.trainer import Progress

log = logging.getLogger(__name__)


def recipe_inputs(recipe: str) -> frozenset[Input]:
    """The inputs that a recipe can learn from."""
    if recipe not in RECIPES:
        raise KinactError(f"There is no recipe {recipe!r}. Choose from: {', '.join(RECIPES)}.")
    return frozenset(RECIPES[recipe])


def load_examples(
    items: Sequence[Labelled],
    inputs: frozenset[Input],
    options: ReadOptions,
    jobs: int | None,
    progress: Progress,
) -> list[Example]:
    """The examples of all recordings. Those that teach nothing are named and left out."""
    read = partial(read_examples, inputs=inputs, options=options)
    examples: list[Example] = []
    for item, own in zip(
        items, spread(read, items, count_jobs([item.path for item in items], jobs)), strict=True
    ):
        if not own:
            log.warning("%s: nobody is tracked in this example; left out.", item.path)
        elif untracked := set(item.spans).difference(*(example.spans for example in own)):
            first = min(untracked)
            log.warning(
                "%s: nobody is tracked through %d of its actions, such as %s at %.1f s; left out.",
                *(item.path, len(untracked), first.label, first.start),
            )
        examples += own
        progress("Reading", 1 / len(items))
    if (
        lost := {item.label for item in items if item.label}
        - {s.label for e in examples for s in e.spans}
        - {BACKGROUND}
    ):
        raise KinactError(
            f"Nobody is tracked in any example of {min(lost)!r}. Record it again, or remove it."
        )
    return examples
