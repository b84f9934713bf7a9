"""The starter model on sets and on people that it has never seen: gestures named, against false events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Kinact, Recognition
from benchmarks.yardstick.quiet import FalseEvents, false_events
from benchmarks.yardstick.starters import is_even, without_even_people, without_sets
from benchmarks.yardstick.trials import NAMES, Detector, Trial, during, percent
from kinact.models.evaluation.events import Tally
from kinact.models.training.examples import Example
from tools.everyday_data import EVERYDAY, ordinary_life
from tools.starter_data import SOURCES, relabelled

SENSITIVITIES = (0.3, 0.4, 0.5, 0.6, 0.7)

type Verdicts = dict[str, list[bool]]


def named(detect: Detector, trial: Trial) -> Iterator[tuple[str, bool]]:
    """For each action its label, and whether it was hit with no false event beside the hit."""
    events = trial.events(detect)
    verdicts = list(zip(events, Tally().add(trial.spans, events, 0), strict=True))
    hits, false = [event for event, hit in verdicts if hit], [event for event, hit in verdicts if not hit]
    for span in sorted(trial.spans, key=lambda span: span.end):
        own = next((event for event in hits if event[1] == span.label and during(event, span)), None)
        if own:
            hits.remove(own)
        yield span.label, own is not None and not any(during(event, span) for event in false)


def verdicts_of(runs: Iterable[tuple[Recognition, Example]]) -> Verdicts:
    """By label. One that a model could not learn, as only its left-out set shows it, does not count."""
    verdicts = defaultdict(list)
    for detect, example in runs:
        for label, verdict in named(detect, Trial.of(example)) if example.spans else ():
            if label in detect.model.labels:
                verdicts[label].append(verdict)
    return verdicts


def label_mean(verdicts: Verdicts) -> str:
    return f"{np.mean([np.mean(of_label) for of_label in verdicts.values()]):.1%}"


def _curve(title: str, models: Mapping[str, Recognition], everybody: bool) -> Verdicts:
    """Prints the trade-off, and returns the verdicts at the default sensitivity."""
    gestures = [(n, e) for n in models for e in relabelled(n) if everybody or is_even(e)]
    life = {n: [e for e in ordinary_life(n) if everybody or is_even(e)] for n in EVERYDAY if n in models}
    heading(title, "Sensitivity", "Named once", "False events an hour", *(NAMES[name] for name in life))
    results = {}
    for sensitivity in SENSITIVITIES:
        tuned = {name: replace(detect, sensitivity=sensitivity) for name, detect in models.items()}
        results[sensitivity] = verdicts_of((tuned[name], example) for name, example in gestures)
        counts = [false_events(tuned[name], examples) for name, examples in life.items()]
        total = sum(counts, FalseEvents())
        row(sensitivity, label_mean(results[sensitivity]), total, *(count.brief() for count in counts))
        if sensitivity == 0.5:
            commonest = total.commonest()
    print(f"\nAt 0.5, the commonest false events are {commonest}.")
    return results[0.5]


def report(method: Kinact, folds: Sequence[str]) -> None:
    columns = {
        "Unseen sets": _curve("The starter model on unseen sets", without_sets(method, folds), True),
        "Unseen people": _curve(
            "The starter model on unseen people", dict.fromkeys(SOURCES, without_even_people(method)), False
        ),
    }
    heading("Starter labels named once", "Label", *columns)
    for label in sorted(columns["Unseen people"]):
        row(label, *(percent(column.get(label, [])) for column in columns.values()))
