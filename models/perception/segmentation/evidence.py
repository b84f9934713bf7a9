"""Adding up what speaks for and against each candidate, until it is enough to call it a person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import NDArray

from kinact.models.perception.segmentation.detection import Candidate

#: The sum of body scores, less the candidate's doubt, that makes a person, and the lowest that the sum sinks.
_ENOUGH, _LEAST = 5.0, -8.0
#: Candidates within this many metres of each other are the same thing.
_SAME = 0.5
#: Seconds for which a sum is remembered. What flickers is proposed again and again, and one lucky look must
#: not make a person of it.
_MEMORY = 5.0


@dataclass(slots=True)
class _Sum:
    top: NDArray
    total: float
    time: float


class Evidence:
    """A sequential test for each place where candidates turn up."""

    def __init__(self) -> None:
        self._sums: list[_Sum] = []

    def weigh(self, candidates: Sequence[Candidate], scores: Sequence[float], time: float) -> list[Candidate]:
        """Take in one look's candidates with their body scores, and return those that are now people."""
        self._sums = [entry for entry in self._sums if time - entry.time < _MEMORY]
        people = []
        for candidate, score in zip(candidates, scores, strict=True):
            entry = self._take(candidate.top, time)
            entry.total = max(entry.total + score - candidate.doubt, _LEAST)
            if entry.total < _ENOUGH:
                self._sums.append(entry)
            else:
                people.append(candidate)
        return people

    def _take(self, top: NDArray, time: float) -> _Sum:
        """The sum so far for this place, which leaves the list."""
        gaps = {n: math.dist(entry.top, top) for n, entry in enumerate(self._sums) if entry.time < time}
        if near := [n for n in gaps if gaps[n] < _SAME]:
            return _Sum(top, self._sums.pop(min(near, key=gaps.__getitem__)).total, time)
        return _Sum(top, 0.0, time)
