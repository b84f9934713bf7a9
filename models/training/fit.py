"""Trains a model in rounds: two without some held-out examples, which then calibrate it, and one with all."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Input
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.recognition.model import Model, keeping
from kinact.models.recognition.stages import STAGES
from kinact.models.recognition.store import load_model
from kinact.models.training.dataset import Choices, beside, prepare
from kinact.models.training.examples import Example
from kinact.models.training.ordinary import OrdinaryMotion
from kinact.models.training.splits import split_for_validation
from kinact.models.training.trainer import Progress, Trainer
from kinact.models.training.validation import Validation

logger = logging.getLogger(__name__)

#: The work grows with the number of actions, from this share of a descriptor's budget to all of it.
LEAST_EFFORT, FULL_EFFORT_ACTIONS = 0.14, 200
#: The share of the budget that each round gets. The later ones add the hard negatives of those before.
SHARES = 0.35, 0.4, 0.25
#: At full effort, the ticks of held-out streams to calibrate on.
TRIAL_TICKS = 24_000


def train(
    examples: Sequence[Example],
    recipe: str = "default",
    choices: Choices | None = None,
    seed: int = 0,
    effort: float = 1.0,
    progress: Progress = lambda stage, share: None,
    ordinary: Callable[[], OrdinaryMotion] | None = OrdinaryMotion.load,
    starter: Callable[[], Model] | None = load_model,
    jobs: int = 1,
) -> Model:
    """A model for every input of the recipe that all gestures have. Equal arguments give equal models.

    `effort` multiplies the number of varied examples, and so the time taken. `ordinary` gives the model of
    ordinary motion that supplies negatives; None is for examples that include hours of the real thing.
    `starter` gives the model whose labels can be kept. `jobs` is the number of processes that it may use.
    """
    rng = np.random.default_rng(seed)
    inputs = _usable_inputs(examples, recipe)
    examples = [example for example in examples if inputs & example.track.inputs]
    choices = choices or Choices()
    if choices.keep and ("skeleton" not in inputs or recipe != "default"):
        raise KinactError(
            "--keep needs the default recipe, and examples with skeletons or with depth in millimetres."
        )
    dataset, base = prepare(examples, choices), starter() if starter else None
    if base:
        dataset = beside(dataset, base, choices.keep)
    effort *= usual_effort(len(dataset.clips))
    split = split_for_validation(examples, dataset, inputs, ordinary() if ordinary else None, effort, rng)

    trainers = {
        kind: Trainer(RECIPES[recipe][kind], dataset, effort, rng, progress, jobs) for kind in sorted(inputs)
    }
    for trainer in trainers.values():
        trainer.study(*split.training, *SHARES[:-1])
    validation = Validation(
        split.validation.dataset,
        split.unseen,
        split.validation.negatives,
        int(TRIAL_TICKS * min(effort, 1)),
        rng,
    )
    thresholds = validation.calibrate(list(trainers.values()), progress)
    thresholds = {inputs: choices.threshold or value for inputs, value in thresholds.items()}
    for trainer in trainers.values():
        trainer.study(*split.last, SHARES[-1])
    branches = {kind: trainer.branch() for kind, trainer in trainers.items()}
    calibration = validation.score_calibration(list(trainers.values()), thresholds)
    model = Model(recipe, dataset.gestures, branches, thresholds, STAGES, calibration)
    return keeping(model, base, dataset.kept) if base else model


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
