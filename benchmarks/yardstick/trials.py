"""Test recordings, and how the events in them are counted."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks import datasets
from kinact.drivers.formats.datasets.catalogue import MSRC12_LABELS
from kinact.drivers.formats.labels import Span
from kinact.models.evaluation.events import GRACE, Tally
from kinact.models.track import RATE, Track
from kinact.models.training.examples import Example

type Event = tuple[float, str]
#: A trained method: the events, in order, for one person's track.
type Detector = Callable[[Track], list[Event]]

NAMES = {
    "precog": "PRECOG", "msrc12": "MSRC-12", "utkinect": "UTKinect", "utd-mhad": "UTD-MHAD",
    "msr-action3d": "MSR-Action3D", "florence3d": "Florence3D", "kinder-gator": "Kinder-Gator",
    "smartfall": "SmartFallMM", "msr-daily": "MSR DailyActivity3D", "n-ucla": "Northwestern-UCLA", "kard": "KARD",
    "walking": "Walking", "ui-prmd": "UI-PRMD",
}  # fmt: skip


@dataclass(frozen=True)
class Trial:
    """One recording's stretches of tracking and its true actions. In `ignored`, no event is false."""

    person: str
    tracks: tuple[Track, ...]
    spans: tuple[Span, ...] = ()
    ignored: tuple[Span, ...] = ()

    @classmethod
    def of(cls, example: Example) -> Trial:
        """An example whose last pose is kept for as long as an event may still come."""
        track = example.track
        times = np.append(track.times, track.times[-1] + np.arange(1, GRACE * RATE) / RATE)
        joints = np.pad(track.skeleton, ((0, len(times) - len(track.times)), (0, 0), (0, 0)), "edge")
        return cls(str(example.person), (Track(times, joints),), example.spans, example.skipped)

    @property
    def seconds(self) -> float:
        """For how long somebody is tracked."""
        return sum(float(np.ptp(track.times)) for track in self.tracks)

    def between(self, start: float, end: float) -> Trial:
        """A part of the recording, with the actions that begin in it."""
        tracks = (track.between(start, end) for track in self.tracks)
        return replace(
            self,
            tracks=tuple(track for track in tracks if len(track.times) > 1),
            spans=tuple(span for span in self.spans if start <= span.start < end),
        )

    def events(self, detect: Detector) -> list[Event]:
        """The events that count."""
        events = sorted(event for track in self.tracks for event in detect(track))
        return [
            event
            for event, hit in zip(events, Tally().add(self.spans, events, 0), strict=True)
            if hit or not any(during(event, span) for span in self.ignored)
        ]


def during(event: Event, span: Span) -> bool:
    """Whether an event comes in time for an action."""
    return span.start <= event[0] <= span.end + GRACE


@cache
def even_subjects(name: str) -> list[Trial]:
    """The test files of a set of streams, with all of their true actions, tracked or not."""
    tracks = defaultdict(list)
    for example in datasets.streams(name):
        tracks[example.name].append(example.track)
    return [
        Trial(str(subject), tuple(tracks[path.stem]), tuple(spans))
        for path, subject, spans in datasets.stream_files(name)
        if subject % 2 == 0
    ]


def by_gesture(person: int) -> dict[str, list[Trial]]:
    """One even subject's MSRC-12 files. Each file repeats one gesture."""
    files = defaultdict(list)
    for trial in even_subjects("msrc12"):
        if trial.person == str(person):
            files[trial.spans[0].label].append(trial)
    return dict(files)


def msrc12_sample() -> list[Trial]:
    """Three files of each even subject, which go round the twelve gestures in turn."""
    wanted = ((2 + 2 * (turn // 3), MSRC12_LABELS[turn % 12]) for turn in range(30))
    return [file for person, label in wanted for file in by_gesture(person).get(label, [])[:1]]


def tally(detect: Detector, trials: Iterable[Trial]) -> Tally:
    """Hits, misses and false events, by the event rule."""
    total = Tally()
    for trial in trials:
        total.add(trial.spans, trial.events(detect), trial.seconds)
    return total


def refused(detect: Detector, trials: Iterable[Trial]) -> list[bool]:
    """For each of the trials' motions, which were not taught, whether it passed with no event."""
    verdicts = []
    for trial in trials:
        events = trial.events(detect)
        verdicts += [not any(during(event, span) for event in events) for span in trial.spans]
    return verdicts


def percent(verdicts: list[bool]) -> str:
    """A share, and what it rests on."""
    return f"{np.mean(verdicts):.0%} of {len(verdicts)}" if verdicts else ""
