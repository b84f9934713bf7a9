"""Uncut streams of unseen people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Method
from benchmarks.yardstick.trials import NAMES, Trial, even_subjects, msrc12_sample, tally


def tracked_only(trial: Trial) -> Trial:
    """Without the actions in which nobody is tracked at all."""
    seen = (span for span in trial.spans if trial.between(span.start, span.end).tracks)
    return replace(trial, spans=tuple(seen))


def tests(name: str, method: Method) -> Iterator[tuple[str, list[Trial]]]:
    if name != "msrc12" or method.quick:
        yield NAMES[name], even_subjects(name)
    if name == "msrc12":
        yield "MSRC-12, sample", msrc12_sample()
    if name == "precog":
        yield "PRECOG, tracked actions", [tracked_only(trial) for trial in even_subjects(name)]


def report(methods: Sequence[Method]) -> None:
    heading(
        "Uncut streams", "Test files", "Actions", "Method", "F1", "Precision", "Recall", "Median delay, s"
    )
    for name in datasets.STREAM_SETS:
        for method in methods:
            for title, trials in tests(name, method):
                total = tally(method.on_odd_subjects(name), trials)
                shares = (f"{share:.3f}" for share in (total.f1, total.precision, total.recall))
                delay = "" if total.median_delay is None else f"{total.median_delay:+.2f}"
                row(title, total.actions.total(), method.name, *shares, delay)
