"""Runs a model on labelled recordings, through the engine, and counts what it gets right."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kinact.client.messages import Action
from kinact.drivers.formats import ReadOptions, Recording
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import BACKGROUND, Span
from kinact.models.engine import Engine, blocks, check_feed
from kinact.models.evaluation.events import Event, Tally, match
from kinact.models.perception.pipeline import Perception
from kinact.models.recognition.model import Model
from kinact.models.training.examples import check_spans, read_clip, with_people

#: The sensitivities at which the trade-off between misses and false events is measured.
SWEEP = tuple(step / 10 for step in range(11))


class Outcome(NamedTuple):
    """What a model made of one recording: a clip's label, or a stream's events, also at each of `SWEEP`."""

    item: Labelled
    label: str | None = None
    seconds: float = 0.0
    events: Sequence[Event] = ()
    sweep: Sequence[Sequence[Event]] = ()
    #: The probability that a clip's label was given.
    score: float | None = None

    def predictions(self) -> list[dict[str, Any]]:
        """A clip's label, or each event and each action that got none, beside the truth."""
        item = self.item
        source = {"file": item.name, "subject": item.person}
        if self.label is not None:
            return [source | {"true": item.label, "given": self.label, "score": self.score}]
        return [
            source
            | {"true": found.true, "given": found.given}
            | {"time": event and event.time, "person": event.person if event else span and span.person}
            | {"start": span and span.start, "end": span and span.end}
            for found in match(item.spans, self.events)
            for span, event in [found]
        ]


def name_clip(recording: Recording, model: Model) -> tuple[str, float] | None:
    """A cut clip's best label and its score, or None if nobody is in it."""
    check_feed(str(recording.path), recording.inputs, model, track=True)
    track = read_clip(recording, model.inputs)
    if track is None:
        return None
    scores = model.classify(track)
    return model.labels[scores.argmax()], float(scores.max())


def judge(
    item: Labelled, model: Model, read: ReadOptions, options: Mapping[str, Any], sweep: bool
) -> Outcome:
    """Classify a clip. Anything else, a clip of background too, goes through the engine."""
    recording = item.open(read)
    if item.label not in (None, BACKGROUND):
        named = name_clip(recording, model)
        return Outcome(item, named[0], score=round(named[1], 4)) if named else Outcome(item, BACKGROUND)
    check_feed(str(item.path), recording.inputs, model, options.get("track", True))
    variants = [options, *({**options, "sensitivity": value} for value in SWEEP if sweep)]
    engines = [Engine(model, **variant) for variant in variants]
    events: list[list[Event]] = [[] for _ in engines]
    people: set[int] = set()
    # People are found and tracked once, for all engines.
    for block in blocks(
        filter(None, map(Perception(options.get("track", True)).process, recording.frames()))
    ):
        people.update(person.id for frame in block for person in frame.people)
        for engine, own in zip(engines, events, strict=True):
            own += [
                Event(m.time, m.label, m.person) for m in engine.process_all(block) if isinstance(m, Action)
            ]
    check_spans(item, seconds := engines[0].factory.time)
    return Outcome(with_people(item, people), None, seconds, events[0], events[1:])


class StreamOutcome(NamedTuple):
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
    recordings: list[StreamOutcome] = field(default_factory=list)
    predictions: list[dict[str, Any]] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        """Count one recording."""
        item = outcome.item
        self.predictions += outcome.predictions()
        if outcome.label is not None:
            self.clips[str(item.label), outcome.label] += 1
            return
        hits = self.streams.add(item.spans, outcome.events, outcome.seconds)
        self.recordings.append(
            StreamOutcome(item.path.name, outcome.seconds, item.spans, outcome.events, hits)
        )
        for sensitivity, events in zip(SWEEP, outcome.sweep, strict=False):
            self.sweep[sensitivity].add(item.spans, events, outcome.seconds)

    def summary(self) -> dict[str, Any]:
        """The figures, as `kinact evaluate --json` prints them."""
        figures: dict[str, Any] = {}
        if self.clips:
            right = sum(count for (true, given), count in self.clips.items() if true == given)
            figures |= {"clips": self.clips.total(), "accuracy": right / self.clips.total()}
        if self.recordings:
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

    def confusion_matrix(self) -> dict[str, Any]:
        """The clips and events of each true label (a row) that were given each label (a column)."""
        labels, counts = as_matrix(self.clips + self.streams.pairs)
        return {"labels": labels, "counts": counts}


def as_matrix(pairs: Counter[tuple[str, str]]) -> tuple[list[str], list[list[int]]]:
    """The labels of (true, given) pairs, with background last, and the counts with a row for each true one."""
    labels = sorted(
        {label for pair in pairs for label in pair}, key=lambda label: (label == BACKGROUND, label)
    )
    return labels, [[pairs[true, given] for given in labels] for true in labels]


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
