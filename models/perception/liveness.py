"""Telling a person's skeleton from one that an SDK has put on a chair or a coat, by whether it ever moves."""

import math
from enum import IntEnum

import numpy as np

from kinact.drivers.frame import Person
from kinact.drivers.skeleton import JOINTS

#: A joint has moved when its average over `_CALM` seconds has gone this many metres further than it jitters.
_MOVED, _CALM = 0.1, 0.25
#: Seconds for which a movement counts.
_REMEMBERED = 60.0
#: A body at rest shakes by less than this many metres: its joints' median second difference.
_SHAKY = 0.04
#: Hips that jump this many metres further than they jitter and could run, in metres a second, were fitted anew.
_JUMP, _RUNNING = 0.15, 2.0


class Life(IntEnum):
    """How likely a skeleton is a person's, the likeliest first."""

    MOVED = 0
    STILL = 1
    SHAKING = 2


class Liveness:
    """Watches one id. Somebody without a skeleton has been found by their shape, and counts as having moved."""

    def __init__(self) -> None:
        self.life = Life.MOVED
        self._time = self._moved = -math.inf
        self._last = np.zeros((1, 3), np.float32)
        self._jitter = np.zeros(JOINTS)

    def update(self, person: Person, time: float) -> None:
        if (joints := person.joints) is None:
            return
        elapsed, self._time = time - self._time, time
        reach = _JUMP + _RUNNING * elapsed + self._jitter[0]
        if elapsed == math.inf or math.dist(joints[0], self._last[0]) > reach:
            self._last = self._average = self._rest = joints
            self._step = 0 * joints
        share, step = 1 - math.exp(-elapsed / _CALM), joints - self._last
        self._jitter += share * (np.linalg.norm(step - self._step, axis=1) - self._jitter)
        self._last, self._step = joints, step
        self._average = self._average + share * (joints - self._average)
        gone = np.linalg.norm(self._average - self._rest, axis=1) > _MOVED + self._jitter
        # Inferred joints leap about on anything.
        if (gone if person.confidence is None else gone & (person.confidence > 0.5)).any():
            self._rest, self._moved = self._average, time
        if time - self._moved < _REMEMBERED:
            self.life = Life.MOVED
        else:
            self.life = Life.SHAKING if np.median(self._jitter) > _SHAKY else Life.STILL
