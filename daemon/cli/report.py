"""The report of `kinact evaluate`: one HTML file with its charts inside."""

import html
import io
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from kinact.daemon.cli.terminal import printable
from kinact.drivers.files import atomic_output
from kinact.drivers.formats.labels import BACKGROUND
from kinact.models.evaluation.events import Tally, match
from kinact.models.evaluation.results import Results, StreamOutcome, as_matrix, in_words

#: The timeline shows this many recordings at most: those with the most mistakes.
MAX_TIMELINES = 24
# Text stays text, for the browser to set in any script, and a label's `$` or `_` means nothing special.
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>kinact evaluation</title>
<style>body{{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#1c2330}}
svg{{max-width:100%;height:auto}}p{{color:#566072}}td,th{{padding:.15rem .9rem .15rem 0;text-align:right}}
td:first-child,th:first-child{{text-align:left}}</style><h1>kinact evaluation</h1>{body}</html>"""


def write_report(path: Path, results: Results, people: Mapping[str, Results], subject: str) -> None:
    """Write the figures and charts of `results`. `subject` says what was evaluated."""
    parts = [
        f"<p>{html.escape(subject)}</p><ul>",
        *(f"<li>{line}</li>" for line in in_words(results.summary())),
        "</ul>",
    ]
    for person, own in people.items():
        parts.append(f"<div>Person {html.escape(person)}: {in_words(own.summary())[0]}</div>")
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        if results.clips:
            parts.append(_section("Confusions of clips", "", _confusions(results.clips)))
        if results.streams.pairs:
            note = "The last column counts actions with no event; the last row, events with no action."
            parts.append(_section("Confusions of events", note, _confusions(results.streams.pairs)))
        if results.streams.actions:
            note = "Each point is one value of --sensitivity."
            parts.append(_section("Misses against false events", note, _trade_off(results.sweep)))
        if results.recordings:
            note = "Bars are true actions, red if missed. Dots are hits and crosses false events."
            parts.append(_section("Truth against events", note, _timelines(results.recordings)))
    with atomic_output(path) as temporary:
        temporary.write_text(_PAGE.format(body="\n".join(parts)), encoding="utf-8", errors="replace")


def _section(title: str, note: str, figure: Figure) -> str:
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return f"<h2>{title}</h2><p>{note}</p><svg{drawing.getvalue().partition('<svg')[2]}"


def _confusions(pairs: Counter[tuple[str, str]]) -> Figure:
    labels, rows = as_matrix(pairs)
    counts = np.array(rows)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure((1.5 + 0.33 * len(labels),) * 2)
    axes = figure.subplots()
    axes.pcolormesh(*[np.arange(len(labels))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts).tolist():
        colour = "white" if shares[row, column] > 0.5 else "#1c2330"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    names = ["(none)" if label == BACKGROUND else label for label in labels]
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="given", ylabel="true", aspect=1, ylim=(len(names) - 0.5, -0.5))
    return figure


def _trade_off(sweep: Mapping[float, Tally]) -> Figure:
    figure = Figure((6, 3.4))
    axes = figure.subplots()
    points = {(tally.false_per_minute, 100 * (1 - tally.recall)): value for value, tally in sweep.items()}
    axes.plot(*zip(*points, strict=True), "o-", color="#2563eb", clip_on=False)
    for point, value in points.items():
        axes.annotate(f"{value:g}", point, xytext=(5, 4), textcoords="offset points")
    axes.set(xlabel="false events a minute", ylabel="missed actions, %", xlim=(0, None), ylim=(0, None))
    return figure


def _timelines(timelines: Sequence[StreamOutcome]) -> Figure:
    shown = sorted(timelines, key=lambda t: 2 * sum(t.hits) - len(t.spans) - len(t.events))[:MAX_TIMELINES]
    figure = Figure((11, 0.95 * len(shown)), layout="constrained")
    for axes, (name, seconds, spans, events, hits) in zip(
        figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True
    ):
        answered = {found.span for found in match(spans, events) if found.hit}
        for span in spans:
            axes.barh(
                1,
                span.end - span.start,
                0.8,
                span.start,
                color="#cfe0fb" if span in answered else "#fbd0cf",
                edgecolor="white",
            )
            axes.text(
                (span.start + span.end) / 2, 1, span.label, ha="center", va="center", size=7, clip_on=True
            )
        for (time, label, _), hit in zip(events, hits, strict=True):
            axes.plot(time, 0.2, "o" if hit else "x", color="#2563eb" if hit else "#dc2626", markersize=5)
            if not hit:
                axes.annotate(
                    label, (time, 0.2), xytext=(5, -2), textcoords="offset points", size=7, color="#dc2626"
                )
        axes.set(xlim=(0, max(seconds, 1)), ylim=(-0.2, 1.5), yticks=[])
        axes.set_title(printable(name), loc="left", size=8, pad=2)
        axes.spines.left.set_visible(False)
    axes.set_xlabel("seconds")
    return figure
