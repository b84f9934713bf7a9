"""The F1 that the models of the streams section lose when their test files are made harder."""

import re
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.tables import heading, row
from benchmarks.yardstick.hardships import HARDSHIPS, seated
from benchmarks.yardstick.methods import Method
from benchmarks.yardstick.trials import Detector, Trial, even_subjects, msrc12_sample, tally

#: The gestures that nobody performs seated.
STANDING = re.compile(".*kick|duck|bow")


def arms_only(trial: Trial) -> Trial:
    """The trial with only its arm gestures counted."""
    standing = tuple(span for span in trial.spans if STANDING.fullmatch(span.label))
    return replace(trial, spans=tuple(s for s in trial.spans if s not in standing), ignored=standing)


def losses(detect: Detector, trials: list[Trial]) -> list[str]:
    """The plain F1, and the points lost to each hardship and to sitting."""
    plain = tally(detect, trials).f1
    lost = [
        plain - tally(detect, (hardship(trial, number) for number, trial in enumerate(trials))).f1
        for hardship in HARDSHIPS.values()
    ]
    arms = [trial for trial in map(arms_only, trials) if trial.spans]
    lost.append(tally(detect, arms).f1 - tally(detect, map(seated, arms)).f1)
    return [f"{plain:.3f}", *(f"{100 * points:.1f}" for points in lost)]


def report(methods: Sequence[Method]) -> None:
    heading("Robustness, points of F1 lost", "Test files", "Method", "Plain F1", *HARDSHIPS, "Seated")
    for name, title, trials in (
        ("precog", "PRECOG", even_subjects("precog")),
        ("msrc12", "MSRC-12, sample", msrc12_sample()),
    ):
        for method in methods:
            row(title, method.name, *losses(method.on_odd_subjects(name), trials))
