"""Trains a model in two rounds: without some held-out examples, which then calibrate it, and with all."""

import logging
from collections.abc import Sequence

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Input
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.recognition.model import Model
from kinact.models.recognition.stages import STAGES
from kinact.models.training.calibration import held_out
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example
from kinact.models.training.negatives import make_negatives
from kinact.models.training.rendering import with_depth
from kinact.models.training.trainer import Progress, Trainer
from kinact.models.training.validation import Validation

logger = logging.getLogger(__name__)

#: The work grows with the number of actions, from this share of a descriptor's budget to all of it.
LEAST_EFFORT, FULL_EFFORT_ACTIONS = 0.14, 200
#: The share of the budget that the first round gets.
FIRST_ROUND = 0.75
#: At full effort, the negatives to make, and the ticks of held-out streams to calibrate on.
NEGATIVES, TRIAL_TICKS = 4000, 24_000
#: Of the negatives, so many are drawn as depth: at least, and more at full effort.
DRAWN = (40, 80)


def train(
    examples: Sequence[Example],
    recipe: str = "default",
    choices: Choices | None = None,
    seed: int = 0,
    effort: float = 1.0,
    progress: Progress = lambda stage, share: None,
) -> Model:
    """A model for every input of the recipe that all gestures have. Equal arguments give equal models.

    `effort` multiplies the number of varied examples, and so the time taken.
    """
    rng = np.random.default_rng(seed)
    inputs = _usable_inputs(examples, recipe)
    examples = [example for example in examples if inputs & example.track.inputs]
    dataset = prepare(examples, choices or Choices())
    effort *= usual_effort(len(dataset.clips))
    negatives = make_negatives(dataset, int(NEGATIVES * effort), rng) if "skeleton" in inputs else []
    if "depth" in inputs:
        negatives = with_depth(negatives, int(DRAWN[0] + DRAWN[1] * effort), rng)
    spare = len(negatives) // 8
    held = held_out(examples, dataset, rng)
    # With too few examples to hold any out, new variations of the taught ones have to do.
    first, second = dataset.only(set(range(len(examples))) - held), dataset.only(held) if held else dataset

    trainers = {
        kind: Trainer(RECIPES[recipe][kind], dataset, effort, rng, progress) for kind in sorted(inputs)
    }
    for trainer in trainers.values():
        trainer.study(first, negatives[spare:], FIRST_ROUND)
    validation = Validation(second, bool(held), negatives[:spare], int(TRIAL_TICKS * min(effort, 1)), rng)
    thresholds = validation.calibrate(list(trainers.values()), progress)
    for trainer in trainers.values():
        trainer.study(second, negatives, 1 - FIRST_ROUND)
    return Model(
        recipe,
        dataset.gestures,
        {kind: trainer.branch() for kind, trainer in trainers.items()},
        thresholds,
        STAGES,
    )


def usual_effort(actions: int) -> float:
    """The share of each budget that is spent on so many examples."""
    return max(LEAST_EFFORT, min(1.0, actions / FULL_EFFORT_ACTIONS) ** 0.7)


def _usable_inputs(examples: Sequence[Example], recipe: str) -> frozenset[Input]:
    labels = {span.label for example in examples for span in example.spans}
    lacking = {
        kind: labels - {span.label for e in examples if kind in e.track.inputs for span in e.spans}
        for kind in RECIPES[recipe]
    }
    if all(lacking.values()):
        reasons = "; ".join(f"no example of {min(missing)!r} has {kind}" for kind, missing in lacking.items())
        raise KinactError(
            f"The {recipe} recipe cannot be trained: {reasons}. Record all gestures the same way."
        )
    for kind, missing in lacking.items():
        if missing and missing != labels:
            logger.warning("The model will not use %s: no example of %s has it.", kind, min(missing))
    return frozenset(kind for kind, missing in lacking.items() if not missing)
