"""Follows one person's actions from start to end, from each label's probability and progress at each frame."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from numpy.typing import NDArray

#: Evidence is averaged with this time constant, in seconds, so that one odd frame fires nothing.
SMOOTHING = 0.1
#: The best label is a candidate from this probability on, and lapses below it.
CANDIDATE = 0.15
#: A candidate is announced as begun from this probability on.
LIKELY = 0.2
#: The progress from which an action may fire, and from which it is over.
READY, FINISHED = 0.6, 0.9
#: One that is this certain need not wait so long, if it was seen to get this far.
SURE, EAGER = 0.95, 0.48
#: A motion that only ends like an action is none. So its certainty is the geometric mean of its probability
#: now and of the best that it had in its first half, with this weight on the latter.
OPENING = 0.25
#: Between these two progresses, a probability counts less and less as one of the first half.
FIRST_HALF = 0.5, 0.85
#: A first half that was missed counts as this probability, as this share of that of the label which the motion
#: was first taken for, or as seen once the action has gone on for so many seconds.
UNSEEN, INHERITED, SUSTAINED = 0.1, 0.7, 2.0
#: Progress that falls by this much, to below `READY`, is that of the next repetition.
RESTART = 0.22
#: An action needs at least this share of its usual time after the last one; sooner, it is that one's tail.
SPACING = 0.7
#: A label whose probability comes back within this many seconds is still the same action.
MIN_PAUSE = 0.3

Step = Literal["begin", "update", "fire", "end", "cancel"]


class Rule(NamedTuple):
    """How one label is spotted."""

    #: The model's own threshold, and the one that the user's sensitivity makes of it.
    reference: float
    threshold: float
    #: The usual seconds from the start of the action to its event.
    lead: float
    #: The seconds for which it must stay above the threshold, and in which it does not fire again.
    hold: float = 0.0
    cooldown: float = 0.0
    #: The weight of its first half: 0 for a model that knows no stages.
    opening: float = OPENING


@dataclass(slots=True, eq=False)
class Candidate:
    """What may be one action. Times are the source's."""

    label: int
    #: When it was first seen, and how far along it then was.
    began: float
    first: float
    #: The furthest that it has got, and the last time at which it was still going on.
    progress: float
    going: float
    #: Its best probability in its first half, and what is compared with the threshold.
    opening: float = UNSEEN
    certainty: float = 0.0
    #: Whether it has passed the model's own threshold. Then no other label can take its place.
    confirmed: bool = False
    lapsed: float | None = None
    #: The last time at which it was not ready to fire.
    unready: float = -math.inf
    fired: bool = False
    #: Whether its `begin` has been given, and whether nothing more is to be told of it.
    announced: bool = False
    silent: bool = False


class Change(NamedTuple):
    """News of a candidate."""

    step: Step
    candidate: Candidate
    progress: float


class Spotter:
    """Cuts a stream into candidates, and fires each at most once.

    Where candidates begin and end depends on the model alone. The user's threshold only decides which of them
    fire, so lowering it never loses an action.
    """

    def __init__(self, time: float) -> None:
        #: The smoothed evidence: each label's probability, and then each of those times its progress.
        self.evidence: list[float] = []
        self.current: Candidate | None = None
        self._smoothed: NDArray | None = None
        self._time = time
        self._confirmed = -math.inf
        self._fired: dict[int, float] = {}

    def update(self, time: float, evidence: NDArray, rules: Sequence[Rule]) -> Sequence[Change]:
        """Take a frame's evidence, as `stages.pooling` gives it."""
        if (smoothed := self._smoothed) is None:
            smoothed = self._smoothed = evidence.copy()
        smoothed -= evidence
        smoothed *= math.exp((self._time - time) / SMOOTHING)
        smoothed += evidence
        self._time = time
        values = self.evidence = smoothed.tolist()
        if restarts := self.current is not None and _restarts(self.current, values):
            # The last repetition's progress must not linger in the average, or the next would seem far along.
            label, place = self.current.label, len(rules) + self.current.label
            values[place] = smoothed[place] = values[label] * _progress(evidence.tolist(), label)
        chance = max(values[: len(rules)])
        if self.current is None and chance < CANDIDATE:
            return ()
        return list(self._follow(time, values, values.index(chance), rules, restarts))

    def close(self) -> Iterator[Change]:
        """Give up the current candidate, as when its person leaves."""
        candidate, self.current = self.current, None
        if candidate:
            yield from _conclude(candidate)

    def _follow(
        self, time: float, values: list[float], best: int, rules: Sequence[Rule], restarts: bool
    ) -> Iterator[Change]:
        opening = UNSEEN
        if candidate := self.current:
            label = candidate.label
            resumes = rules[label].reference if candidate.lapsed and candidate.confirmed else CANDIDATE
            if values[label] >= resumes:
                candidate.lapsed = None
            elif candidate.lapsed is None:
                candidate.lapsed = time
                if candidate.progress >= FINISHED:
                    yield from _conclude(candidate)
            replaced = best != label and values[best] >= CANDIDATE
            if (
                (replaced and (candidate.lapsed or not candidate.confirmed))
                or (candidate.lapsed and time - candidate.lapsed >= MIN_PAUSE)
                or restarts
            ):
                opening = UNSEEN if candidate.confirmed else max(UNSEEN, INHERITED * candidate.opening)
                yield from self.close()
        if self.current is None and values[best] >= CANDIDATE:
            self.current = Candidate(best, time, _progress(values, best), 0.0, time, opening, unready=time)
        if (candidate := self.current) and candidate.lapsed is None:
            label = candidate.label
            yield from self._advance(time, candidate, values[label], _progress(values, label), rules[label])

    def _advance(
        self, time: float, candidate: Candidate, chance: float, progress: float, rule: Rule
    ) -> Iterator[Change]:
        candidate.progress = max(candidate.progress, progress)
        # As an action fades, what is left of it may look unfinished again.
        if progress < FINISHED and (candidate.progress < FINISHED or chance >= rule.reference):
            candidate.going = time
        early = (FIRST_HALF[1] - progress) / (FIRST_HALF[1] - FIRST_HALF[0])
        seen = min(max(early, ((time - candidate.began) / SUSTAINED) ** 2), 1.0)
        candidate.opening = max(candidate.opening, seen * chance)
        certainty = candidate.certainty = chance * (candidate.opening / chance) ** rule.opening
        eager = certainty >= SURE and candidate.first < EAGER and not rule.hold
        ready = progress >= (EAGER if eager else READY) and (
            candidate.confirmed or candidate.first < READY or time - self._confirmed >= SPACING * rule.lead
        )
        if ready and not candidate.confirmed and certainty >= rule.reference:
            candidate.confirmed, self._confirmed = True, time
        if not (passes := ready and certainty >= rule.threshold):
            candidate.unready = time
        fires = passes and not candidate.fired and time - candidate.unready >= rule.hold
        if not candidate.announced and time - self._fired.get(candidate.label, -math.inf) < rule.cooldown:
            candidate.silent |= fires
        elif candidate.silent:
            return
        elif candidate.announced:
            yield Change("update", candidate, candidate.progress)
        elif fires or (chance >= LIKELY and progress < FINISHED and rule.threshold <= 1):
            candidate.announced = True
            yield Change("begin", candidate, candidate.progress)
        if fires and not candidate.silent:
            candidate.fired, self._fired[candidate.label] = True, time
            yield Change("fire", candidate, candidate.progress)


def _progress(values: list[float], label: int) -> float:
    return values[len(values) // 2 + label] / (values[label] + 1e-9)


def _restarts(candidate: Candidate, values: list[float]) -> bool:
    """Whether the candidate's label has begun again."""
    label = candidate.label
    return values[label] >= CANDIDATE and _progress(values, label) < min(READY, candidate.progress - RESTART)


def _conclude(candidate: Candidate) -> Iterator[Change]:
    if candidate.announced and not candidate.silent:
        yield (
            Change("end", candidate, 1.0)
            if candidate.fired
            else Change("cancel", candidate, candidate.progress)
        )
    candidate.silent = True
