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

    def add(self, spans: Iterable[Span], events: Iterable[Event | tuple[float, str]], seconds: float) -> list[bool]:
        """Count one recording's events, given in order of time. Returns which were hits.

        An event hits a true action of its label if it comes between that action's start and `GRACE` after
        its end, for the person whom the action names. An action is hit only once, and every other event is false.
        """
        truth = sorted((span for span in spans if span.label != BACKGROUND), key=lambda span: span.end)
        starts, ends = np.array([(span.start, span.end + GRACE) for span in truth]).reshape(-1, 2).T
        taken: set[int] = set()
        answered: set[int] = set()
        verdicts = []
        for event in (Event(*event) for event in events):
            time, label = event.time, event.label
            during = np.flatnonzero((starts <= time) & (time <= ends)).tolist()
            current = [i for i in during if event.concerns(truth[i])]
            hit = next((i for i in current if truth[i].label == label and i not in taken), None)
            if hit is not None:
                taken.add(hit)
                self.delays.append(time - truth[hit].end)
                self.hits[label] += 1
                self.pairs[label, label] += 1
            elif mistaken := [i for i in current if truth[i].label != label and i not in taken]:
                answered.add(mistaken[-1])
                self.pairs[truth[mistaken[-1]].label, label] += 1
            else:
                self.pairs[BACKGROUND, label] += 1
            self.events[label] += 1
            verdicts.append(hit is not None)
        answered |= taken
        self.pairs.update((span.label, BACKGROUND) for i, span in enumerate(truth) if i not in answered)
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
