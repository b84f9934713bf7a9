"""Six gestures taught by one person with a few clips each, and with no example of background."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Method, Recognition
from benchmarks.yardstick.trials import Detector, Trial, by_gesture, percent, refused
from kinact.models.evaluation.events import Tally
from kinact.models.training.examples import Example

GESTURES = 6
COUNTS = (1, 2, 5, 10)
#: Of files that only fill out a test, so many performances are used.
REPEATS = 5
TESTS = ("F1, same recording", "F1, same person", "F1, others")
#: The sensitivity that is tried besides the default.
KEEN = 0.7
#: UTD-MHAD's jogging and walking, which are no gestures.
GAITS = {"a22", "a23"}


class Task(NamedTuple):
    """The clips to learn from, the trials of each of `TESTS`, and motions that were not taught."""

    examples: list[Example]
    tests: tuple[list[Trial], list[Trial], list[Trial]]
    unknown: list[Trial]


def opening(trial: Trial) -> Trial:
    """The first `REPEATS` performances of a file."""
    return trial.between(0, trial.spans[REPEATS].start) if trial.spans[REPEATS:] else trial


def msrc12(person: int, count: int) -> Task:
    """The examples open a recording. Gestures are drawn from those that the person recorded twice."""
    files = by_gesture(person)
    twice = [label for label in sorted(files) if len(files[label]) > 1]
    taught = np.random.default_rng(person).permutation(twice)[:GESTURES].tolist()
    examples, rest, again, others = [], [], [], []
    for offset, label in enumerate(taught):
        first, second = sorted(files[label], key=lambda trial: len(trial.spans) < 10)[:2]
        for span in first.spans[:count]:
            for track in first.between(span.start, span.end).tracks[:1]:
                examples.append(Example.clip(f"{label} at {span.start:.0f} s", track, label))
        if count < 10:
            rest.append(first.between(first.spans[count].start, math.inf))
        again.append(opening(second))
        # Each gesture comes from the next even subject in turn.
        others += map(opening, by_gesture(2 + (person + 2 * offset) % 20).get(label, [])[:1])
    return Task(examples, (rest, again, others), [opening(files[g][0]) for g in files if g not in taught])


def utd_mhad(person: int, count: int) -> Task:
    """The examples are the first takes. Each test clip is played as a stream."""
    clips = [clip for clip in datasets.utd_mhad() if clip.spans[0].label not in GAITS]
    labels = sorted({clip.spans[0].label for clip in clips})
    taught = np.random.default_rng(person).permutation(labels)[:GESTURES].tolist()
    examples, again, others, unknown = [], [], [], []
    for clip in clips:
        _, subject, take = datasets.numbers(clip.name)
        known = clip.spans[0].label in taught
        if subject == person and known and take <= count:
            examples.append(clip)
        elif subject == person:
            (again if known else unknown).append(Trial.of(clip))
        elif known and subject % 2 == 0:
            others.append(Trial.of(clip))
    return Task(examples, ([], again, others), unknown)


def measure(detectors: Sequence[Detector], tasks: Sequence[Task]) -> list[str]:
    """One row's figures, over all tasks together."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    verdicts = []
    for detect, task in zip(detectors, tasks, strict=True):
        for title, trials in zip(TESTS, task.tests, strict=True):
            for trial in trials:
                tallies[title].add(trial.spans, trial.events(detect), trial.seconds)
        verdicts += refused(detect, task.unknown)
    f1 = [f"{tallies[t].f1:.3f} ({tallies[t].actions.total()})" if t in tallies else "" for t in TESTS]
    return [*f1, percent(verdicts)]


SETS: dict[str, tuple[Callable[[int, int], Task], tuple[int, ...], range]] = {
    "MSRC-12": (msrc12, COUNTS, range(2, 21, 2)),
    "UTD-MHAD": (utd_mhad, (1, 2), range(2, 9, 2)),
}


def report(methods: Sequence[Method], people: int, wanted: Sequence[int]) -> None:
    title = f"Few examples, {people} teachers (actions in brackets)"
    heading(title, "Set", "Examples", "Method", *TESTS, "Unknown motions refused")
    for name, (task, counts, subjects) in SETS.items():
        for count in (count for count in counts if count in wanted):
            tasks = [task(person, count) for person in subjects[:people]]
            for method in methods:
                detectors = [method.train(task.examples) for task in tasks]
                row(name, count, method.name, *measure(detectors, tasks))
                if keen := [replace(d, sensitivity=KEEN) for d in detectors if isinstance(d, Recognition)]:
                    row(name, count, f"{method.name}, sensitivity {KEEN}", *measure(keen, tasks))
