"""The event rule, by which every F1 is counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kinact.drivers.formats.labels import BACKGROUND, Span

#: An event may come this many seconds after the true end of its action.
GRACE = 0.5


class Event(NamedTuple):
    """A label that fired, and for whom if that is known."""

    time: float
    label: str
    person: int | None = None

    def concerns(self, span: Span) -> bool:
        """Whether it came in the span's time, and not for somebody else than the span names."""
        same = None in (self.person, span.person) or self.person == span.person
        return same and span.start <= self.time <= span.end + GRACE


class Match(NamedTuple):
    """An event and the action that it answers, rightly or not. A false event or a silent action is alone."""

    span: Span | None
    event: Event | None

    @property
    def true(self) -> str:
        return self.span.label if self.span else BACKGROUND

    @property
    def given(self) -> str:
        return self.event.label if self.event else BACKGROUND

    @property
    def hit(self) -> bool:
        return self.true == self.given


def match(spans: Iterable[Span], events: Iterable[Event]) -> list[Match]:
    """Each event, in their order of time, and then each action that got none.

    An event hits a true action of its label if it comes between that action's start and `GRACE` after its end,
    for the person whom the action names. An action is hit only once, and every other event is false.
    """
    truth = sorted(spans, key=lambda span: span.end)
    starts, ends = np.array([(span.start, span.end + GRACE) for span in truth]).reshape(-1, 2).T
    taken: set[int] = set()
    answered: set[int | None] = set()
    matches = []
    for event in events:
        during = np.flatnonzero((starts <= event.time) & (event.time <= ends)).tolist()
        waiting = [i for i in during if i not in taken and event.concerns(truth[i])]
        right = [i for i in waiting if truth[i].label == event.label][:1]
        taken.update(right)
        index = (right or waiting)[-1] if waiting else None
        answered.add(index)
        matches.append(Match(None if index is None else truth[index], event))
    return matches + [Match(span, None) for index, span in enumerate(truth) if index not in answered]


@dataclass
class Tally:
    """Hits, misses and false events over any number of recordings."""

    seconds: float = 0.0
    #: For each hit, its time minus the true end.
    delays: list[float] = field(default_factory=list)
    #: (true label, event's label) for each event and each silent action, with `background` for none.
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    hits: Counter[str] = field(default_factory=Counter)

    def add(
        self, spans: Iterable[Span], events: Iterable[Event | tuple[float, str]], seconds: float
    ) -> list[bool]:
        """Count one recording's events, given in order of time. Returns which were hits."""
        truth = [span for span in spans if span.label != BACKGROUND]
        verdicts = []
        for found in match(truth, [Event(*event) for event in events]):
            self.pairs[found.true, found.given] += 1
            if found.event is not None:
                self.events[found.given] += 1
                verdicts.append(found.hit)
                if found.span is not None and found.hit:
                    self.hits[found.given] += 1
                    self.delays.append(found.event.time - found.span.end)
        self.actions.update(span.label for span in truth)
        self.seconds += seconds
        return verdicts

    @property
    def labels(self) -> Sequence[str]:
        """Every label that was true or fired."""
        return sorted(self.actions | self.events)

    @property
    def false_events(self) -> int:
        """The events that hit nothing."""
        return self.events.total() - self.hits.total()

    @property
    def false_per_minute(self) -> float:
        """False events for each minute of recording."""
        return 60 * self.false_events / self.seconds if self.seconds else 0.0

    @property
    def precision(self) -> float:
        """The share of events that are hits."""
        return self.hits.total() / max(self.events.total(), 1)

    @property
    def recall(self) -> float:
        """The share of actions that were hit."""
        return self.hits.total() / max(self.actions.total(), 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.hits.total() / max(self.actions.total() + self.events.total(), 1)

    @property
    def median_delay(self) -> float | None:
        """In seconds; negative when events come before their actions end."""
        return float(np.median(self.delays)) if self.delays else None
