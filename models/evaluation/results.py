"""Runs a model on labelled recordings, through the engine, and counts what it gets right."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from kinact.client.messages import Action
from kinact.drivers.formats import ReadOptions, open_recording
from kinact.drivers.formats.labels import BACKGROUND, Span
from kinact.models.engine import Engine, check_feed
from kinact.models.evaluation.events import Tally
from kinact.models.recognition.model import Model
from kinact.models.recognition.spotter import Spotter
from kinact.models.training.examples import Labelled, check_spans, read_clip

#: The sensitivities at which the trade-off between misses and false events is measured.
SWEEP = tuple(step / 10 for step in range(11))

Event = tuple[float, str]


class Outcome(NamedTuple):
    """What a model made of one recording: a clip's label, or a stream's events, also at each of `SWEEP`."""

    item: Labelled
    label: str | None = None
    seconds: float = 0.0
    events: Sequence[Event] = ()
    sweep: Sequence[Sequence[Event]] = ()


def name_clip(path: Path, model: Model, options: ReadOptions) -> tuple[str, float] | None:
    """A cut clip's best label and its score, or None if nobody is in it."""
    recording = open_recording(path, options)
    check_feed(str(path), recording.inputs, model, track=True)
    track = read_clip(recording, model.inputs)
    if track is None:
        return None
    scores = model.classify(track)
    return model.labels[scores.argmax()], float(scores.max())


def judge(
    item: Labelled, model: Model, read: ReadOptions, options: Mapping[str, Any], sweep: bool
) -> Outcome:
    """Classify a clip. Anything else, a clip of background too, goes through the engine."""
    if item.label not in (None, BACKGROUND):
        named = name_clip(item.path, model, read)
        return Outcome(item, named[0] if named else BACKGROUND)
    recording = open_recording(item.path, read)
    check_feed(str(item.path), recording.inputs, model, options.get("track", True))
    engine = Engine(model, **options)
    factory = engine.factory
    thresholds = [model.thresholds_at(sensitivity) for sensitivity in SWEEP] if sweep else []
    spotters: dict[int, list[Spotter]] = defaultdict(lambda: [model.spotter(0.0) for _ in thresholds])
    events: list[Event] = []
    swept: list[list[Event]] = [[] for _ in thresholds]
    for frame in recording.frames():
        previous, messages = engine.latest, engine.process(frame)
        events += [(message.time, message.label) for message in messages if isinstance(message, Action)]
        for person, decision in (
            engine.latest.decisions.items()
            if sweep and engine.latest and engine.latest is not previous
            else ()
        ):
            for spotter, limits, fired in zip(spotters[person], thresholds, swept, strict=True):
                if spotter.decide(factory.time, decision.scores.tolist(), limits[decision.inputs]):
                    fired.append((factory.time, model.labels[spotter.active or 0]))
    check_spans(item, factory.time)
    return Outcome(item, None, factory.time, events, swept)


class Timeline(NamedTuple):
    """One stream's truth, its events, and which of them were hits."""

    name: str
    seconds: float
    spans: Sequence[Span]
    events: Sequence[Event]
    hits: Sequence[bool]


@dataclass
class Results:
    """The outcomes of many recordings, summed up."""

    #: (true label, given label) of each clip, with `background` for a clip in which nobody is tracked.
    clips: Counter[tuple[str, str]] = field(default_factory=Counter)
    streams: Tally = field(default_factory=Tally)
    sweep: dict[float, Tally] = field(default_factory=lambda: defaultdict(Tally))
    timelines: list[Timeline] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        """Count one recording."""
        item = outcome.item
        if outcome.label is not None:
            self.clips[str(item.label), outcome.label] += 1
            return
        hits = self.streams.add(item.spans, outcome.events, outcome.seconds)
        self.timelines.append(Timeline(item.path.name, outcome.seconds, item.spans, outcome.events, hits))
        for sensitivity, events in zip(SWEEP, outcome.sweep, strict=False):
            self.sweep[sensitivity].add(item.spans, events, outcome.seconds)

    def summary(self) -> dict[str, Any]:
        """The figures, as `kinact evaluate --json` prints them."""
        figures: dict[str, Any] = {}
        if self.clips:
            right = sum(count for (true, given), count in self.clips.items() if true == given)
            figures |= {"clips": self.clips.total(), "accuracy": right / self.clips.total()}
        if self.timelines:
            tally = self.streams
            figures |= {
                "minutes": tally.seconds / 60,
                "actions": tally.actions.total(),
                "events": tally.events.total(),
                "f1": tally.f1,
                "precision": tally.precision,
                "recall": tally.recall,
                "median_delay": tally.median_delay,
                "false_per_minute": tally.false_per_minute,
            }
        confusions = (self.clips + self.streams.pairs).most_common()
        return figures | {
            "confusions": [{"true": a, "given": b, "count": n} for (a, b), n in confusions if a != b]
        }


def in_words(figures: dict[str, Any]) -> list[str]:
    """The headline figures of a `summary`, a sentence each."""
    lines = []
    if "clips" in figures:
        lines.append(f"accuracy {figures['accuracy']:.1%} on {figures['clips']} clips")
    if figures.get("actions"):
        lines.append(
            f"event F1 {figures['f1']:.3f} on {figures['actions']} actions "
            f"(precision {figures['precision']:.3f}, recall {figures['recall']:.3f})"
        )
    if figures.get("median_delay") is not None:
        lines.append(f"median delay {figures['median_delay']:+.2f} s from the end of the action")
    if "minutes" in figures:
        lines.append(
            f"false events a minute {figures['false_per_minute']:.2f} in {figures['minutes']:.1f} minutes"
        )
    return lines
