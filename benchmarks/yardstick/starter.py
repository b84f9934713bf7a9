"""The starter labels in a laboratory that the model has never seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Method
from benchmarks.yardstick.trials import NAMES, Detector, Trial, during, percent
from kinact.models.evaluation.events import Tally
from tools.starter_data import SOURCES, relabelled

#: The sets that are left out together. Pairs save trainings, and can only make the task harder.
FOLDS = ("utd-mhad+precog", "msrc12", "msr-action3d+florence3d", "kinder-gator+utkinect")


def strangers(method: Method, folds: Sequence[str]) -> Iterator[tuple[str, Detector]]:
    """Each set that is left out, with a detector that was trained without it."""
    for fold in folds:
        left_out = fold.split("+")
        detect = method.starter(tuple(name for name in SOURCES if name not in left_out))
        yield from ((name, detect) for name in left_out)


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


def label_mean(verdicts: dict[str, list[bool]]) -> str:
    return f"**{np.mean([np.mean(of_label) for of_label in verdicts.values()]):.1%}**"


def report(methods: Sequence[Method], folds: Sequence[str]) -> None:
    for method in methods:
        by_set: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        pooled, even = defaultdict(list), defaultdict(list)
        for name, detect in strangers(method, folds):
            for trial in (Trial.of(example) for example in relabelled(name) if example.spans):
                for label, verdict in named(detect, trial):
                    by_set[NAMES[name]][label].append(verdict)
                    pooled[label].append(verdict)
                    if int(trial.person) % 2 == 0:
                        even[label].append(verdict)
        columns = {"All": pooled, "Even subjects": even, **by_set}
        heading(f"Starter labels named in a set that was left out: {method.name}", "Label", *columns)
        for label in sorted(pooled):
            row(label, *(percent(column.get(label, [])) for column in columns.values()))
        row("Mean over labels", *map(label_mean, columns.values()))
