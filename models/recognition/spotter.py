"""Turns a score for each frame into one event for each action."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import NDArray

Side = Literal["left", "right", "both"]

#: Scores are averaged with this time constant, in seconds, so that one odd frame fires nothing.
SMOOTHING = 0.1
#: An action is over once its score has fallen below this.
RELEASE = 0.15
#: An action needs at least this share of its usual time after the last event; sooner, it is that one's tail.
SPACING = 0.7
#: A label whose score comes back within this many seconds is still the same action.
MIN_PAUSE = 0.3


@dataclass(slots=True)
class Action:
    """One performed action. `start` is an estimate, in the source's seconds."""

    label: str
    score: float
    start: float
    side: Side | None


@dataclass(slots=True)
class Decision:
    """What one person is doing at one frame. `action` is set on the one frame where an action fires."""

    scores: NDArray
    label: str | None
    since: float
    #: The inputs that the scores came from.
    inputs: frozenset[str] = frozenset()
    action: Action | None = None


class Spotter:
    """Fires when a label's score passes its threshold, then waits until that action is over.

    Classifiers are taught to score an action only once it is well under way. So the score falls even between
    two actions with no pause, and stays up through a long wave or a held pose. `leads` are each
    label's usual seconds from the start of the action to its event.
    """

    def __init__(self, time: float, leads: Sequence[float]) -> None:
        self._leads = leads
        self.scores: NDArray | None = None
        #: The index of the label that has fired and is not over, and when it fired or the last one ended.
        self.active: int | None = None
        self.since = time
        self._time = time
        self._last: int | None = None
        self._fired = -math.inf

    def update(self, time: float, scores: NDArray, thresholds: Sequence[float]) -> bool:
        """Take each label's probability at a frame. True if `active` has just fired."""
        if self.scores is not None:
            scores = scores + math.exp((self._time - time) / SMOOTHING) * (self.scores - scores)
        self.scores, self._time = scores, time
        return self.decide(time, scores.tolist(), thresholds)

    def decide(self, time: float, values: list[float], thresholds: Sequence[float]) -> bool:
        """`update` for scores that are already smoothed."""
        if self.active is not None:
            if values[self.active] >= min(RELEASE, thresholds[self.active] / 2):
                return False
            self.active, self.since = None, time

        best = values.index(max(values))
        if values[best] < thresholds[best] or time - self._fired < SPACING * self._leads[best]:
            return False
        resumed = best == self._last and time - self.since < MIN_PAUSE
        self.active = self._last = best
        if not resumed:
            self._fired = time
        self.since = self._fired
        return not resumed
