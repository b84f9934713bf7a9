"""Adding up what speaks for and against each candidate, until it is enough to call it a person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.detection import Candidate

#: The sum of body scores, with the candidate's prior, that makes a person, and the lowest that the sum sinks.
_ENOUGH, _LEAST = 5.0, -8.0
#: Candidates within this many metres of each other are the same thing.
_SAME = 0.5
#: Seconds for which a sum is remembered. What flickers is proposed again and again, and one lucky look must
#: not make a person of it.
_MEMORY = 5.0
#: An upright candidate has walked when this many looks in a row have taken its head this many metres, at one
#: height. That is enough whatever the body scores say, which are low for somebody behind a large box.
_LOOKS, _WALK, _BOB = 3, 0.5, 0.15
#: The most seconds between two looks in a row.
_STRIDE = 0.4


@dataclass(slots=True, eq=False)
class _Sum:
    top: NDArray
    doubt: float
    total: float
    time: float
    #: Its tops, in the last looks in which it was upright.
    path: list[NDArray] = field(default_factory=list)


class Evidence:
    """A sequential test for each place where candidates turn up."""

    def __init__(self) -> None:
        self._sums: list[_Sum] = []

    def weigh(self, candidates: Sequence[Candidate], scores: Sequence[float], time: float) -> list[Candidate]:
        """Take in one look's candidates with their body scores, and return those that are now people."""
        self._sums = [entry for entry in self._sums if time - entry.time < _MEMORY]
        people = []
        for candidate, score in zip(candidates, scores, strict=True):
            entry = self._take(candidate, time)
            entry.total = max(entry.total + score + candidate.prior, _LEAST)
            entry.path = [*entry.path[-4 * _LOOKS :], candidate.top] if candidate.upright else []
            if entry.total < _ENOUGH and not _has_walked(entry.path):
                self._sums.append(entry)
            else:
                people.append(candidate)
        return people

    def _take(self, candidate: Candidate, time: float) -> _Sum:
        """The sum so far for this kind of candidate at this place, which leaves the list."""
        gaps = {
            entry: math.dist(entry.top, candidate.top)
            for entry in self._sums
            if entry.time < time and entry.doubt == candidate.doubt
        }
        last = min(gaps, key=gaps.__getitem__, default=None)
        if last is None or gaps[last] > _SAME:
            return _Sum(candidate.top, candidate.doubt, 0.0, time)
        self._sums.remove(last)
        return _Sum(
            candidate.top, last.doubt, last.total, time, last.path if time - last.time < _STRIDE else []
        )


def _has_walked(path: list[NDArray]) -> bool:
    if len(path) < _LOOKS:
        return False
    way, length = math.dist(path[0], path[-1]), np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    return bool(way > max(_WALK, 0.8 * length) and np.ptp(path, axis=0)[1] < _BOB)
