"""Events where there should be none: in ordinary life, and for motions that were never taught."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from scipy.stats import chi2

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Kinact
from benchmarks.yardstick.trials import NAMES, Detector, Trial, even_subjects, percent, refused, tally
from kinact.models.training import fit
from kinact.models.training.examples import Example
from tools.everyday_data import EVERYDAY, ordinary_life
from tools.starter_data import SOURCES
from tools.train_ordinary import fit_ordinary

#: The activities in which people sit down or stand up, so that those two labels are right.
WITH_A_CHAIR = re.compile("rise_walk_sit|sit_and_stand|sit_down|stand_up|lie_down")
#: The everyday sets that are left out of the model of ordinary motion together.
HALVES = ("smartfall", "kard"), ("msr-daily", "n-ucla", "walking")
#: Deliberate motions that are clearly none of MSRC-12's: waving, clapping, drawing, curling, knocking.
NOT_MSRC12 = {
    "utd-mhad": "a0[3489]|a1[0169]",
    "msr-action3d": "a0[1789]|a10",
    "kinder-gator": "(wave|draw).*",
}


@dataclass(frozen=True)
class FalseEvents:
    """How often each (label, activity) fired, in so many hours."""

    events: Counter[tuple[str, str]] = field(default_factory=Counter)
    hours: float = 0.0

    def __add__(self, other: FalseEvents) -> FalseEvents:
        return FalseEvents(self.events + other.events, self.hours + other.hours)

    def __str__(self) -> str:
        """The rate an hour, with its exact 95% Poisson interval."""
        count = self.events.total()
        low, high = chi2.ppf(0.025, 2 * count) if count else 0, chi2.ppf(0.975, 2 * count + 2)
        rate, low, high = (value / self.hours for value in (count, low / 2, high / 2))
        return f"{rate:.1f} ({low:.1f} to {high:.1f}; {self.brief()})"

    def brief(self) -> str:
        return f"{self.events.total()} in {self.hours:.2f} h"

    def commonest(self) -> str:
        return ", ".join(
            f"{label} in {activity} ({n})" for (label, activity), n in self.events.most_common(8)
        )


def false_events(detect: Detector, life: Iterable[Example]) -> FalseEvents:
    """The events in files of ordinary life."""
    events, seconds = Counter[tuple[str, str]](), 0.0
    for example in life:
        activity, trial = example.spans[0].label, Trial.of(example)
        allowed = ("sit_down", "stand_up") if WITH_A_CHAIR.fullmatch(activity) else ()
        events.update((event[1], activity) for event in detect(trial.tracks[0]) if event[1] not in allowed)
        seconds += example.track.times[-1] - example.track.times[0]
    return FalseEvents(events, seconds / 3600)


def motions(name: str, pattern: str) -> Iterator[Trial]:
    """Each of a set's motions whose label matches, cut out."""
    for example in SOURCES[name]():
        for span in example.spans:
            if re.fullmatch(pattern, span.label):
                yield Trial(str(example.person), (example.track.between(span.start, span.end),), (span,))


def report(method: Kinact) -> None:
    """A user's model, whose knowledge of ordinary motion comes from other sets than it is tested on."""
    heading("A model of MSRC-12's odd subjects in ordinary life", "Set", "False events an hour", "Commonest")
    taught, total, scores = datasets.split(datasets.streams("msrc12"))[0], FalseEvents(), []
    for left_out in HALVES:
        ordinary = partial(fit_ordinary, [name for name in EVERYDAY if name not in left_out])
        train = partial(fit.train, taught, effort=method.effort, ordinary=ordinary)
        detect = method.trained(f"msrc12-without-{'+'.join(left_out)}", train)
        scores.append(f"{tally(detect, even_subjects('msrc12')).f1:.3f}")
        for name in left_out:
            total += (count := false_events(detect, ordinary_life(name)))
            row(NAMES[name], count, count.commonest())
    row("All", total, total.commonest())
    unknown = (trial for name, pattern in NOT_MSRC12.items() for trial in motions(name, pattern))
    verdicts = refused(method.on_odd_subjects("msrc12"), unknown)
    print(f"\nF1 of these models: {' and '.join(scores)}. Unknown gestures refused: {percent(verdicts)}.")
