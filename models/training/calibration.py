"""Settles scores, fusion and thresholds on data that the classifiers have not seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.labels import Span
from kinact.models.evaluation.events import GRACE, Tally
from kinact.models.recognition.model import Gesture
from kinact.models.recognition.network import softmax
from kinact.models.recognition.settings import HOLD
from kinact.models.recognition.spotter import Rule, Spotter
from kinact.models.recognition.stages import STAGES, pooling
from kinact.models.track import RATE
from kinact.models.training.targets import SKIP, Mark

THRESHOLDS = (0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9)
#: With little to go by, the threshold stays near the first of these. The second is for a model of few
#: examples: it is used by the person who gave them, and has seen little else.
USUAL_THRESHOLD, STRICT_THRESHOLD = 0.6, 0.72
#: The examples of each gesture that are few, and that are no longer.
FEW_EXAMPLES = 3, 8
#: A few held-out people who pass a higher threshold than this do not show that everybody will.
STRICTEST_SHARED = 0.75
#: What a unit of threshold is worth in F1, for the silence that it brings in hours of ordinary life.
SILENCE = 0.08
#: The calibration of scores where there is nothing to go by, and how firmly it is held.
USUAL_CALIBRATION, PRIOR_WEIGHT = (1.0, 0.7), 3.0


class Trial(NamedTuple):
    """A held-out stream: the logits (ticks, classes) of its windows, and its actions."""

    logits: NDArray
    marks: Sequence[Mark]


def evidence(wanted: NDArray) -> tuple[NDArray, NDArray]:
    """Some of the windows that have one right answer in the targets `wanted`, and those answers.

    Neighbouring windows say nearly the same, so only every tenth counts.
    """
    sample = np.flatnonzero(wanted.sum(axis=1) == 1)[::10]
    return sample, wanted[sample].argmax(axis=1)


def _loss(logits: NDArray, classes: NDArray) -> float:
    return float(-np.log(softmax(logits)[np.arange(len(classes)), classes] + 1e-9).sum())


def inverse_temperature(logits: NDArray, classes: NDArray, usual: float = 1.0) -> float:
    """The factor on logits (N, classes) that makes the scores match how often they are right."""
    steps = np.linspace(-1.5, 1.5, 31)
    # The penalty decides where the examples cannot: when they are few, or all right.
    return float(
        usual * np.exp(min(steps, key=lambda s: _loss(logits * usual * np.exp(s), classes) + 3 * s**2))
    )


def fusion_share(first: NDArray, second: NDArray, classes: NDArray) -> float:
    """The first of two calibrated classifiers' share in the mean of their logits."""
    shares = np.linspace(0.1, 0.9, 17)
    return float(
        min(shares, key=lambda s: _loss(s * first + (1 - s) * second, classes) + 20 * (s - 0.5) ** 2)
    )


def spot(
    logits: NDArray, gestures: Sequence[Gesture], threshold: float
) -> Iterator[tuple[float, int, float]]:
    """The events (time, class, certainty) in a stream of logits (ticks, classes), as the engine fires them."""
    evidence = softmax(logits) @ pooling(len(gestures), STAGES)
    rules = [Rule(threshold, threshold, gesture.lead, HOLD * gesture.held) for gesture in gestures]
    spotter = Spotter(0.0)
    for tick, row in enumerate(evidence if evidence.max() >= threshold else ()):
        for step, candidate, _ in spotter.update(tick / RATE, row, rules):
            if step == "fire":
                yield tick / RATE, candidate.label, candidate.certainty


def judge(trials: Sequence[Trial], gestures: Sequence[Gesture], threshold: float) -> tuple[Tally, NDArray]:
    """The count at one threshold, and for each event (N, 2) its certainty and whether it was right."""
    tally, outcomes = Tally(), []
    for logits, marks in trials:
        spans = [Span(mark.start, mark.end, str(mark.label)) for mark in marks if mark.label != SKIP]
        events = [
            event
            for event in spot(logits, gestures, threshold)
            if not any(m.label == SKIP and m.start <= event[0] <= m.end + GRACE for m in marks)
        ]
        hits = tally.add(spans, [(time, str(label)) for time, label, _ in events], len(logits) / RATE)
        outcomes += [(event[2], hit) for event, hit in zip(events, hits, strict=True)]
    return tally, np.reshape(outcomes, (-1, 2))


def choose_threshold(trials: Sequence[Trial], gestures: Sequence[Gesture], unseen: bool) -> float:
    """The threshold with the best event F1, smoothed over its neighbours so that luck does not decide."""
    tried = [threshold for threshold in THRESHOLDS if threshold <= STRICTEST_SHARED or not unseen]
    tallies = [judge(trials, gestures, threshold)[0] for threshold in tried]
    f1 = np.convolve(np.pad([tally.f1 for tally in tallies], 1, "edge"), (0.25, 0.5, 0.25), "valid")
    examples = np.mean([gesture.examples for gesture in gestures]) * unseen
    usual = np.interp(examples, FEW_EXAMPLES, (STRICT_THRESHOLD, USUAL_THRESHOLD))
    doubt = 3 / np.sqrt(tallies[0].actions.total() + 1)
    return tried[np.argmax(f1 + SILENCE * np.array(tried) - doubt * np.square(np.array(tried) - usual))]


def platt(outcomes: NDArray) -> tuple[float, float]:
    """The slope and intercept that take the log-odds of `judge`'s certainties to those of being right.

    With few events, or none that is wrong, it stays near `USUAL_CALIBRATION`.
    """
    odds = np.log(outcomes[:, 0] + 1e-6) - np.log(1 + 1e-6 - outcomes[:, 0])
    x, weights = np.column_stack([odds, np.ones(len(odds))]), np.array(USUAL_CALIBRATION)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (chance - outcomes[:, 1]) + PRIOR_WEIGHT * (weights - USUAL_CALIBRATION)
        weights -= np.linalg.solve(x.T * (chance * (1 - chance)) @ x + PRIOR_WEIGHT * np.eye(2), slope) / 2
    return float(np.clip(weights[0], 0.1, 9)), float(np.clip(weights[1], -9, 9))
