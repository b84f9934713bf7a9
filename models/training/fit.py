"""Trains a model in two rounds: without some held-out examples, on which it is then calibrated, and with all."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Input
from kinact.models.descriptor import Descriptor
from kinact.models.model import Branch, Model, inputs_key
from kinact.models.network import Network
from kinact.models.recipes import RECIPES, descriptor_class
from kinact.models.track import RATE, Track
from kinact.models.training import calibration
from kinact.models.training.calibration import Trial
from kinact.models.training.data import Example
from kinact.models.training.learner import Learner, fit_svm
from kinact.models.training.lesson import Choices, Lesson, prepare
from kinact.models.training.scenes import Director, Scene, make_decoys, restricted
from kinact.models.training.timing import SKIP, targets

logger = logging.getLogger(__name__)

#: Told the name of a stage, and the share of it that has just been done.
Progress = Callable[[str, float], None]

#: The work grows with the number of actions, from this share of a descriptor's budget to all of it.
LEAST_EFFORT, FULL_EFFORT_ACTIONS = 0.15, 600
#: The passes over the data, and the learning rates, of the two rounds.
ROUNDS = ((2.5, (2e-3, 3e-4)), (1.5, (8e-4, 0.0)))
#: Clips are far fewer than windows, so they are gone through this many times as often.
CLIP_PASSES = 5
#: The most decoys to make, and the most ticks of held-out streams to calibrate on.
DECOYS, TRIAL_TICKS = 2000, 30_000
#: About what turns an SVM's margins into logits.
SVM_SHARPNESS = 5.0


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
    lesson = prepare([example for example in examples if inputs & example.track.inputs], choices or Choices())
    examples = [example for example in examples if inputs & example.track.inputs]
    effort *= max(LEAST_EFFORT, min(1.0, len(lesson.clips) / FULL_EFFORT_ACTIONS) ** 0.5)
    decoys = make_decoys(lesson, int(DECOYS * effort), rng) if "skeleton" in inputs else []
    held = calibration.held_out(examples, lesson, rng)
    first, second = lesson.only(set(range(len(examples))) - held), lesson.only(held)

    students = {
        kind: _Student(RECIPES[recipe][kind], lesson, effort, rng, progress) for kind in sorted(inputs)
    }
    spare = len(decoys) // 6
    for student in students.values():
        student.study(first, decoys[spare:], 1.0)
    # With too few examples to hold any out, new variations of the taught ones have to do.
    exam = _Exam(second if held else lesson, bool(held), decoys[:spare], effort, rng)
    thresholds = exam.calibrate(list(students.values()), progress)
    for student in students.values():
        student.study(second if held else lesson, decoys, 0.3)
    return Model(
        recipe, lesson.gestures, {kind: student.branch() for kind, student in students.items()}, thresholds
    )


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


def gather_windows(
    descriptor: Descriptor,
    director: Director,
    classes: int,
    x: NDArray | None,
    count: int,
    rng: Generator,
    advance: Callable[[float], None],
) -> tuple[NDArray, NDArray]:
    """`count` vectors of windows from fresh scenes, and their classes, of which background is `classes`."""
    y = np.empty(count, int)
    filled = 0
    while filled < count:
        track, marks = director.scene()
        wanted = targets(track.times, marks, classes)
        chance = descriptor.window_share * np.where(wanted == classes, 0.7, 2.0) * (wanted != SKIP)
        at = np.flatnonzero(rng.random(len(wanted)) < chance)[: count - filled]
        if len(at):
            vectors = descriptor.windows(track, at)
            x = np.empty((count, vectors.shape[1]), np.float32) if x is None else x
            x[filled : filled + len(at)], y[filled : filled + len(at)] = vectors, wanted[at]
            filled += len(at)
            advance(len(at) / count)
    assert x is not None
    return x, y


class _Head:
    """One classifier in training, with all the data that it has been given."""

    def __init__(
        self, descriptor: Descriptor, classes: int, svm_cost: float | None, passes: float, rng: Generator
    ) -> None:
        self._hidden, self._classes, self._svm_cost, self._passes, self._rng = (
            descriptor.hidden,
            classes,
            svm_cost,
            passes,
            rng,
        )
        self._learner: Learner | None = None
        self._data: list[tuple[NDArray, NDArray]] = []
        self.sharpness = 1.0 if svm_cost is None else SVM_SHARPNESS
        self.weight = 1.0

    def learn(self, x: NDArray, y: NDArray, advance: Callable[[float], None]) -> None:
        passes, rates = ROUNDS[len(self._data)]
        if self._data:
            x, y = np.concatenate([self._data[0][0], x]), np.concatenate([self._data[0][1], y])
        self._data = [(x, y)]
        if self._svm_cost is not None:
            self._network = fit_svm(x, y, self._classes, self._svm_cost)
            advance(1)
            return
        self._learner = self._learner or Learner(x[:5000], self._hidden, self._classes, self._rng)
        self._learner.learn(x, y, passes * self._passes, rates, advance)
        self._network = self._learner.network()

    @property
    def network(self) -> Network:
        return self._network.scaled(self.sharpness)


class _Student:
    """One input's branch in training."""

    def __init__(self, name: str, lesson: Lesson, effort: float, rng: Generator, progress: Progress) -> None:
        kind = descriptor_class(name)
        self.inputs = frozenset({kind.input})
        self._effort, self._rng, self._progress = effort, rng, progress
        progress(f"Learning from {kind.input}", 0)
        self.descriptor = kind.fit(
            [clip.track for clip in lesson.clips if self.inputs <= clip.track.inputs], rng
        )
        self._classes = len(lesson.gestures)
        self.clips = _Head(self.descriptor, self._classes, kind.svm_cost, CLIP_PASSES, rng)
        self.windows = _Head(self.descriptor, self._classes + 1, None, 1, rng)
        self._described: set[int] = set()

    def study(self, lesson: Lesson, decoys: Sequence[Track], share: float) -> None:
        """Add `share` of the budget in examples from `lesson`, and learn from all so far."""
        descriptor = self.descriptor
        director = Director(lesson, self.inputs, decoys, self._rng)

        def stage(weight: float) -> Callable[[float], None]:
            return lambda done: self._progress(
                f"Learning from {descriptor.input}", done * weight * share / 1.3
            )

        if not director.clips:
            stage(1)(1)
            return
        clips = [(clip.track, clip.mark.label) for clip in director.clips if id(clip) not in self._described]
        self._described.update(map(id, director.clips))
        vectors = [(descriptor.clip(track), label) for track, label in clips]
        varied = int(descriptor.varied_clips * self._effort * share)
        for _ in range(varied):
            track, label = director.varied_clip()
            vectors.append((descriptor.clip(track), label))
            stage(0.2)(1 / varied)
        if vectors:
            self.clips.learn(
                np.array([v for v, _ in vectors]),
                np.array([c for _, c in vectors]),
                stage(0.1 if varied else 0.3),
            )
        count = int(descriptor.max_windows * self._effort * share)
        self.windows.learn(
            *gather_windows(descriptor, director, self._classes, None, count, self._rng, stage(0.35)),
            stage(0.35),
        )

    def branch(self) -> Branch:
        return Branch(
            self.descriptor, self.clips.network, self.windows.network, self.clips.weight, self.windows.weight
        )


class _Exam:
    """Held-out clips and streams. `unseen` is false if they come from the examples that were taught."""

    def __init__(
        self, lesson: Lesson, unseen: bool, decoys: Sequence[Track], effort: float, rng: Generator
    ) -> None:
        self._lesson, self._unseen, self._decoys, self._rng = lesson, unseen, decoys, rng
        self._ticks = int(TRIAL_TICKS * min(effort, 1))
        self._classes = len(lesson.gestures)

    def calibrate(self, students: list[_Student], progress: Progress) -> dict[str, float]:
        """Set each head's sharpness and weight. Returns the threshold of each combination of inputs."""
        progress("Choosing thresholds", 0)
        thresholds = {}
        for group in [[student] for student in students] + [students] * (len(students) > 1):
            inputs = frozenset().union(*(student.inputs for student in group))
            thresholds[inputs_key(inputs)] = self._settle(
                group, Director(self._lesson, inputs, self._decoys, self._rng), inputs
            )
            progress("Choosing thresholds", 1 / (2 * len(students) - 1))
        return thresholds

    def _settle(self, group: list[_Student], director: Director, inputs: frozenset[Input]) -> float:
        if not director.clips:
            return calibration.USUAL_THRESHOLD
        if self._unseen:
            clips = director.clips[:: len(director.clips) // 300 + 1]
            logits = [
                s.clips.network.logits(np.array([s.descriptor.clip(c.track) for c in clips])) for s in group
            ]
            _tune([s.clips for s in group], logits, np.array([clip.mark.label for clip in clips]))

        scenes = self._scenes(director, inputs)
        wanted = np.concatenate([targets(track.times, marks, self._classes) for track, marks in scenes])
        logits = []
        for student in group:
            network, describe = student.windows.network, student.descriptor.windows
            logits.append(
                np.concatenate([network.logits(describe(t, np.arange(len(t.times)))) for t, _ in scenes])
            )
        # Neighbouring windows say nearly the same, so only some count as evidence.
        sample = np.flatnonzero(wanted != SKIP)[::10]
        shares = _tune([s.windows for s in group], [values[sample] for values in logits], wanted[sample])
        fused = np.tensordot(shares, logits, 1)
        streams = np.split(fused, np.cumsum([len(track.times) for track, _ in scenes])[:-1])
        return calibration.choose_threshold(
            [Trial(values, scene.marks) for values, scene in zip(streams, scenes, strict=True)]
        )

    def _scenes(self, director: Director, inputs: frozenset[Input]) -> list[Scene]:
        """Unseen uncut recordings as they are, and made-up scenes to fill the budget."""
        budget = self._ticks // (3 if "depth" in inputs else 1)
        scenes = []
        for index in self._rng.permutation(len(director.takes)) if self._unseen else ():
            take = director.takes[index]
            start = take.track.times[0]
            track = restricted(take.track, inputs).between(start, start + budget / RATE).on_ticks()
            marks = [mark.retimed((-np.array([start])).__add__) for mark in take.marks]
            scenes.append(Scene(track, tuple(mark for mark in marks if mark.ripe < track.times[-1])))
            budget -= len(track.times)
            if budget <= 0:
                break
        real = sum(mark.label != SKIP for scene in scenes for mark in scene.marks)
        while budget > 0 and real < 50:
            scenes.append(director.scene())
            budget -= len(scenes[-1].track.times)
        return scenes


def _tune(heads: list[_Head], logits: list[NDArray], classes: NDArray) -> list[float]:
    """Calibrate one head, or weigh two calibrated ones. Returns the factors that this puts on `logits`."""
    if len(heads) == 1:
        factor = calibration.sharpness(logits[0], classes)
        heads[0].sharpness *= factor
        return [factor]
    share = calibration.fusion_share(logits[0], logits[1], classes)
    heads[0].weight, heads[1].weight = share, 1 - share
    return [share, 1 - share]
