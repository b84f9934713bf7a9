"""Settles scores, fusion and thresholds on data that the classifiers have not seen."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.formats.labels import Span
from kinact.models.evaluation.events import GRACE, Tally
from kinact.models.recognition.model import Gesture
from kinact.models.recognition.network import softmax
from kinact.models.recognition.settings import HOLD
from kinact.models.recognition.spotter import Rule, Spotter
from kinact.models.recognition.stages import STAGES, pooling
from kinact.models.track import RATE
from kinact.models.training.dataset import Dataset
from kinact.models.training.examples import Example
from kinact.models.training.targets import SKIP, Mark

#: The share of people, or failing that of recordings, that is held out.
HELD_OUT = 0.22
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.78, 0.85, 0.92)
#: With little to go by, the threshold stays near the first of these. The second is for a model of so few
#: examples that none were held out: it is used by the person who gave them, and has seen little else.
USUAL_THRESHOLD, STRICT_THRESHOLD = 0.6, 0.9


class Trial(NamedTuple):
    """A held-out stream: the logits (ticks, classes) of its windows, and its actions."""

    logits: NDArray
    marks: Sequence[Mark]


def held_out(examples: Sequence[Example], dataset: Dataset, rng: Generator) -> set[int]:
    """The examples to keep from the first round of learning. Each gesture keeps most of its own."""
    people = {example.person for example in examples}
    by_person = len(people) > 3 and None not in people
    groups: dict[object, list[int]] = defaultdict(list)
    for source, example in enumerate(examples):
        groups[example.person if by_person else example.name].append(source)
    taught: dict[int, Counter[int]] = defaultdict(Counter)
    for clip in dataset.clips:
        taught[clip.source][clip.mark.label] += 1

    allowed = Counter({i: int(0.4 * gesture.examples) for i, gesture in enumerate(dataset.gestures)})
    chosen: set[int] = set()
    members = list(groups.values())
    for index in rng.permutation(len(members)):
        taken = sum((taught[source] for source in members[index]), Counter[int]())
        if len(chosen) + len(members[index]) / 2 < HELD_OUT * len(examples) and taken and taken <= allowed:
            allowed -= taken
            chosen.update(members[index])
    return chosen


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


def spot(evidence: NDArray, rules: Sequence[Rule]) -> Iterator[tuple[float, int, float]]:
    """The events (time, class, probability) in a stream of evidence (ticks, 2 * labels), as the engine fires them."""
    spotter = Spotter(0.0)
    for tick, row in enumerate(evidence):
        for step, candidate, _ in spotter.update(tick / RATE, row, rules):
            if step == "fire":
                yield tick / RATE, candidate.label, spotter.evidence[candidate.label]


def judge(trials: Sequence[Trial], gestures: Sequence[Gesture], threshold: float) -> tuple[Tally, NDArray]:
    """The count at one threshold, and for each event (N, 2) its probability and whether it was right."""
    rules = [Rule(threshold, threshold, gesture.lead, HOLD * gesture.held) for gesture in gestures]
    tally, outcomes = Tally(), []
    for logits, marks in trials:
        evidence = softmax(logits) @ pooling(len(gestures), STAGES)
        spans = [Span(mark.start, mark.end, str(mark.label)) for mark in marks if mark.label != SKIP]
        events = [
            event
            for event in (spot(evidence, rules) if evidence.max() >= threshold else ())
            if not any(m.label == SKIP and m.start <= event[0] <= m.end + GRACE for m in marks)
        ]
        hits = tally.add(spans, [(time, str(label)) for time, label, _ in events], len(logits) / RATE)
        outcomes += [(event[2], hit) for event, hit in zip(events, hits, strict=True)]
    return tally, np.reshape(outcomes, (-1, 2))


def choose_threshold(trials: Sequence[Trial], gestures: Sequence[Gesture], unseen: bool) -> float:
    """The threshold with the best event F1, smoothed over its neighbours so that luck does not decide."""
    tallies = [judge(trials, gestures, threshold)[0] for threshold in THRESHOLDS]
    f1 = np.convolve(np.pad([tally.f1 for tally in tallies], 1, "edge"), (0.25, 0.5, 0.25), "valid")
    usual = USUAL_THRESHOLD if unseen else STRICT_THRESHOLD
    doubt = 3 / np.sqrt(tallies[0].actions.total() + 1)
    return THRESHOLDS[np.argmax(f1 - doubt * np.square(np.array(THRESHOLDS) - usual))]
