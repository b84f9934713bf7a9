"""One person's way from frames to decisions: windows, classifiers, fusion and the spotter.

It has three steps, so that the middle one can take many frames at a time, of one person or of several:
`Recogniser.observe`, `weigh` and `Recogniser.decide`.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Input, Person
from kinact.models.descriptors.base import Stream
from kinact.models.perception.occlusion import HiddenLimbs
from kinact.models.recognition.extent import REACH, nearest_pause
from kinact.models.recognition.model import Model
from kinact.models.recognition.settings import Rules
from kinact.models.recognition.side import Side, side
from kinact.models.recognition.spotter import READY, Candidate, Change, Spotter, Step
from kinact.models.track import MAX_GAP, RATE, observe

#: An action that starts within this many seconds of the end of the last, which had its label, repeats that.
IN_A_ROW = 10.0
#: The seconds by which the network sees an action's end late.
END_LAG = 0.05


@dataclass(slots=True, eq=False)
class Action:
    """What is known of one action so far. Times are the source's, and the messages give it its `id`."""

    label: str
    start: float
    end: float | None = None
    score: float = 0.0
    side: Side | None = None
    count: int = 1
    id: int = 0


#: A step in an action, and how far along that then was.
type Event = tuple[Step, Action, float]


@dataclass(slots=True)
class Decision:
    """What one person is doing at one frame. `label` is that of the action that has fired and is not over."""

    scores: list[float]
    label: str | None
    since: float
    #: The inputs that the scores came from.
    inputs: frozenset[str]
    events: Sequence[Event]


@dataclass(slots=True)
class Observation:
    """A frame's news of one person: for each input that has any, its stream and what that made of it."""

    recogniser: Recogniser
    time: float
    joints: NDArray | None
    pushed: dict[Input, tuple[Stream, Any]]
    #: The inputs whose windows are filled.
    inputs: frozenset[Input]


class Recogniser:
    """One person's windows and spotter."""

    def __init__(self, model: Model, rules: Rules, time: float) -> None:
        self._model, self._rules = model, rules
        self._limbs = HiddenLimbs()
        self._streams: dict[Input, Stream] = {}
        self._inputs = frozenset[Input]()
        self._seen: dict[Input, float] = dict.fromkeys(model.branches, -math.inf)
        #: The newest logits of each input, for a model that fuses several.
        self.logits: dict[Input, NDArray] = {}
        self._poses: deque[tuple[float, NDArray]] = deque(maxlen=4 * RATE)
        self._spotter = Spotter(time)
        #: The action that has begun, and the last that fired.
        self._action = self._last = Action("", time, time)
        self._label: str | None = None
        self._since = time

    def observe(self, frame: Frame, person: Person) -> Observation | None:
        """Take the person's next frame, which has passed `Perception`. None if it adds nothing."""
        time, pushed, joints = frame.time, {}, self._limbs.fill(frame.time, person)
        for kind, branch in self._model.branches.items():
            if time - self._seen[kind] > MAX_GAP and kind in self._streams:
                del self._streams[kind]
                self._inputs = frozenset(self._streams)
            observation = joints if kind == "skeleton" else observe(kind, frame, person)
            if observation is None:
                continue
            if (stream := self._streams.get(kind)) is None:
                stream = self._streams[kind] = branch.descriptor.stream()
                self._inputs = frozenset(self._streams)
            self._seen[kind] = time
            if (news := stream.push(time, observation)) is not None:
                pushed[kind] = stream, news
        return Observation(self, time, joints, pushed, self._inputs) if pushed else None

    def decide(self, observation: Observation, evidence: NDArray) -> Decision:
        """Take the next observation's row of `weigh`."""
        time, spotter, rules = observation.time, self._spotter, self._rules[observation.inputs]
        if observation.joints is not None:
            self._poses.append((time, observation.joints))
        changes = spotter.update(time, evidence, rules)
        events = [self._event(time, change) for change in changes] if changes else ()
        return Decision(spotter.evidence[: len(rules)], self._label, self._since, observation.inputs, events)

    def close(self, time: float) -> list[Event]:
        """End or cancel the action that has begun, as the person is no longer followed."""
        return [self._event(time, change) for change in self._spotter.close()]

    def _event(self, time: float, change: Change) -> Event:
        step, candidate, progress = change
        gesture, last = self._model.gestures[candidate.label], self._last
        if step == "begin":
            self._action = Action(gesture.label, min(self._start(candidate), time))
        action = self._action
        if step == "fire":
            action.score = self._model.chance(candidate.label, candidate.certainty)
            poses = [joints for when, joints in self._poses if when >= action.start]
            action.side = side(np.array(poses), gesture.limbs) if poses and gesture.limbs else None
            if last.label == action.label and action.start - (last.end or time) <= IN_A_ROW:
                action.count = last.count + 1
            self._last, self._label, self._since = action, action.label, time
        elif step == "end":
            action.end = min(max(self._pause(candidate.going - END_LAG), self._since), time)
            self._label, self._since = None, time
        return step, action, progress

    def _start(self, candidate: Candidate) -> float:
        estimate = candidate.began - self._model.gestures[candidate.label].lead * min(
            candidate.first / READY, 1
        )
        return max(self._pause(estimate), self._last.end or 0)

    def _pause(self, estimate: float) -> float:
        near = [pose for pose in self._poses if -REACH[0] <= pose[0] - estimate <= REACH[1]]
        return nearest_pause(
            np.array([t for t, _ in near]), np.array([joints for _, joints in near]), estimate
        )


def weigh(model: Model, observations: Sequence[Observation]) -> NDArray:
    """The evidence (N, 2 * labels) of N observations, which are in order of time for each person."""
    logits = {
        kind: model.logits(kind, branch.descriptor.vectors(pushed))
        for kind, branch in model.branches.items()
        if (pushed := [each.pushed[kind] for each in observations if kind in each.pushed])
    }
    if len(model.branches) == 1:
        return model.evidence(*logits.values())
    rows, fused = {kind: iter(values) for kind, values in logits.items()}, []
    for each in observations:
        newest = each.recogniser.logits
        newest.update((kind, next(rows[kind])) for kind in each.pushed)
        fused.append(model.fused({kind: newest[kind] for kind in model.branches if kind in each.inputs}))
    return model.evidence(np.array(fused))
