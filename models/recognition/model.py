"""A trained model: for each input a descriptor and its classifiers, and what spotting needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Input
from kinact.models.descriptors.base import Descriptor
from kinact.models.recognition.network import Network, softmax
from kinact.models.recognition.recogniser import Recogniser
from kinact.models.recognition.side import Limbs
from kinact.models.recognition.spotter import Spotter
from kinact.models.track import Track

#: The most labels that a model may have.
MAX_LABELS = 500
#: Sensitivity 1 and 0 move the log-odds of a threshold down and up by this much.
SENSITIVITY_RANGE = 3.0


class Gesture(msgspec.Struct, frozen=True):
    """What a model knows of one label, besides its weights."""

    label: str
    examples: int
    #: The usual seconds from an action's start to its event.
    lead: float
    #: The limbs that decide `side`.
    limbs: Limbs | None = None
    #: Whether it was taught as a held pose.
    held: bool = False
    #: The label that its mirror image was taught as, if any.
    mirror: str | None = None


@dataclass(frozen=True)
class Branch:
    """One input's classifiers. `clips` scores the labels; `windows` scores them and, last, background."""

    descriptor: Descriptor
    clips: Network
    windows: Network
    #: This branch's say where several inputs are fused, for clips and for windows.
    clip_weight: float = 1.0
    window_weight: float = 1.0


def inputs_key(inputs: Iterable[str]) -> str:
    """The name of a combination of inputs, such as `depth+skeleton`."""
    return "+".join(sorted(inputs))


@dataclass(frozen=True)
class Model:
    """Any one of its inputs feeds it, and it fuses those that it is given."""

    recipe: str
    gestures: tuple[Gesture, ...]
    branches: Mapping[Input, Branch]
    #: The score at which an action fires, for each combination of inputs.
    thresholds: Mapping[str, float]

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels, in the order of all scores."""
        return tuple(gesture.label for gesture in self.gestures)

    @property
    def inputs(self) -> frozenset[Input]:
        """The inputs that it can use."""
        return frozenset(self.branches)

    def describe(self) -> dict[str, Any]:
        """Plain facts for `kinact info`."""
        facts = {
            "recipe": self.recipe,
            "needs": " or ".join(sorted(self.inputs, reverse=True)),
            "labels": list(self.labels),
            "examples": {gesture.label: gesture.examples for gesture in self.gestures},
            "held poses": [gesture.label for gesture in self.gestures if gesture.held],
            "either side": [gesture.label for gesture in self.gestures if gesture.mirror == gesture.label],
            "mirror images": [
                f"{g.label} and {g.mirror}" for g in self.gestures if g.mirror and g.label < g.mirror
            ],
            "thresholds": {key: round(value, 3) for key, value in self.thresholds.items()},
        }
        return {name: fact for name, fact in facts.items() if fact}

    def classify(self, track: Track) -> NDArray:
        """Each label's probability for a cut clip, which must have one of the model's inputs."""
        fed = [branch for kind, branch in self.branches.items() if kind in track.inputs]
        logits = [branch.clips.logits(branch.descriptor.clip(track)) for branch in fed]
        return softmax(np.average(logits, axis=0, weights=[branch.clip_weight for branch in fed]))

    def recogniser(self, sensitivity: Mapping[str, float] | float = 0.5) -> Recogniser:
        """Empty windows and a spotter for one person."""
        return Recogniser(self, self.thresholds_at(sensitivity))

    def spotter(self, time: float) -> Spotter:
        """A spotter for this model's labels that starts at `time`."""
        return Spotter(time, [gesture.lead for gesture in self.gestures])

    def thresholds_at(self, sensitivity: Mapping[str, float] | float) -> dict[frozenset[str], list[float]]:
        """Each label's threshold, for each combination of inputs.

        Sensitivity runs from 0 (fewest false events) to 1 (fewest misses). In a mapping by label, `*` is the
        value for the labels that it does not name.
        """
        chosen = dict(sensitivity) if isinstance(sensitivity, Mapping) else {"*": sensitivity}
        for label, value in chosen.items():
            if label not in ("*", *self.labels):
                raise KinactError(
                    f"A sensitivity is set for {label!r}, but the model's labels are {', '.join(self.labels)}."
                )
            if not 0 <= value <= 1:
                raise KinactError(f"A sensitivity must lie between 0 and 1, not {value}.")
        values = np.array([chosen.get(label, chosen.get("*", 0.5)) for label in self.labels])
        factor = np.exp(SENSITIVITY_RANGE * (1 - 2 * values))
        return {
            frozenset(key.split("+")): (t * factor / (t * factor + 1 - t)).tolist()
            for key, t in self.thresholds.items()
        }
