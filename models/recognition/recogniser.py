"""One person's way from frames to decisions: windows, classifiers, fusion and the spotter."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Input, Person
from kinact.models.descriptors.base import Stream
from kinact.models.recognition.network import softmax
from kinact.models.recognition.side import side
from kinact.models.recognition.spotter import Action, Decision
from kinact.models.track import MAX_GAP, RATE, observe

if TYPE_CHECKING:
    from kinact.models.recognition.model import Model


class Recogniser:
    """Made by `Model.recogniser`. `thresholds` has one value a label for each combination of inputs."""

    def __init__(self, model: "Model", thresholds: Mapping[frozenset[str], Sequence[float]]) -> None:
        self._model = model
        self._thresholds = thresholds
        self._labels = model.labels
        self._streams: dict[Input, Stream] = {}
        self._logits: dict[Input, NDArray] = {}
        self._seen: dict[Input, float] = dict.fromkeys(model.branches, -math.inf)
        self._poses: deque[tuple[float, NDArray]] = deque(maxlen=4 * RATE)
        self._spotter = model.spotter(0.0)
        self._earliest_start = 0.0

    def update(self, frame: Frame, person: Person) -> Decision | None:
        """Take the person's next frame, which has passed `Perception`. None if it adds nothing."""
        time = frame.time
        for kind in [kind for kind in self._streams if time - self._seen[kind] > MAX_GAP]:
            del self._streams[kind]
            self._logits.pop(kind, None)
        if not self._streams:
            self._spotter, self._earliest_start = self._model.spotter(time), time
        if not self._advance(frame, person):
            return None
        if person.joints is not None:
            self._poses.append((time, person.joints))

        spotter, inputs = self._spotter, frozenset(self._logits)
        fired = spotter.update(time, softmax(self._fused())[:-1], self._thresholds[inputs])
        assert spotter.scores is not None
        if spotter.active is None:
            return Decision(spotter.scores, None, spotter.since, inputs)
        action = self._action(time, spotter.active, spotter.scores) if fired else None
        return Decision(spotter.scores, self._labels[spotter.active], spotter.since, inputs, action)

    def _advance(self, frame: Frame, person: Person) -> bool:
        """Feed every branch whose input the frame has. True if any of them has news."""
        advanced = False
        for kind, branch in self._model.branches.items():
            observation = observe(kind, frame, person)
            if observation is None:
                continue
            if kind not in self._streams:
                self._streams[kind] = branch.descriptor.stream()
            self._seen[kind] = frame.time
            vector = self._streams[kind].push(frame.time, observation)
            if vector is not None:
                self._logits[kind] = branch.windows.logits(vector)
                advanced = True
        return advanced

    def _fused(self) -> NDArray:
        logits = list(self._logits.values())
        if len(logits) == 1:
            return logits[0]
        weights = np.array([self._model.branches[kind].window_weight for kind in self._logits])
        return weights @ logits / weights.sum()

    def _action(self, time: float, index: int, scores: NDArray) -> Action:
        gesture = self._model.gestures[index]
        start = max(time - gesture.lead, self._earliest_start)
        self._earliest_start = time
        poses = [joints for when, joints in self._poses if when >= start]
        acting = side(np.array(poses), gesture.limbs) if poses and gesture.limbs else None
        return Action(gesture.label, float(scores[index]), start, acting)
