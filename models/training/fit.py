"""Trains a model in two rounds: without some held-out examples, which then calibrate it, and with all."""

import logging
from collections.abc import Sequence

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Input
from kinact.models.model import Model
from kinact.models.recipes import RECIPES
from kinact.models.training.calibration import held_out
from kinact.models.training.data import Example
from kinact.models.training.decoys import make_decoys
from kinact.models.training.drawing import with_depth
from kinact.models.training.exam import Exam
from kinact.models.training.lesson import Choices, prepare
from kinact.models.training.student import Progress, Student

logger = logging.getLogger(__name__)

#: The work grows with the number of actions, from this share of a descriptor's budget to all of it.
LEAST_EFFORT, FULL_EFFORT_ACTIONS = 0.14, 200
#: The share of the budget that the first round gets.
FIRST_ROUND = 0.75
#: At full effort, the decoys to make, and the ticks of held-out streams to calibrate on.
DECOYS, TRIAL_TICKS = 4000, 24_000
#: Of the decoys, so many are drawn as depth: at least, and more at full effort.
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
    lesson = prepare(examples, choices or Choices())
    effort *= usual_effort(len(lesson.clips))
    decoys = make_decoys(lesson, int(DECOYS * effort), rng) if "skeleton" in inputs else []
    if "depth" in inputs:
        decoys = with_depth(decoys, int(DRAWN[0] + DRAWN[1] * effort), rng)
    spare = len(decoys) // 8
    held = held_out(examples, lesson, rng)
    # With too few examples to hold any out, new variations of the taught ones have to do.
    first, second = lesson.only(set(range(len(examples))) - held), lesson.only(held) if held else lesson

    students = {
        kind: Student(RECIPES[recipe][kind], lesson, effort, rng, progress) for kind in sorted(inputs)
    }
    for student in students.values():
        student.study(first, decoys[spare:], FIRST_ROUND)
    exam = Exam(second, bool(held), decoys[:spare], int(TRIAL_TICKS * min(effort, 1)), rng)
    thresholds = exam.calibrate(list(students.values()), progress)
    for student in students.values():
        student.study(second, decoys, 1 - FIRST_ROUND)
    return Model(
        recipe, lesson.gestures, {kind: student.branch() for kind, student in students.items()}, thresholds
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
