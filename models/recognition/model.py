"""A trained model: for each input a descriptor and its classifiers, and what spotting needs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Input
from kinact.models.descriptors.base import Descriptor
from kinact.models.recognition.network import Network, softmax
from kinact.models.recognition.side import Limbs
from kinact.models.recognition.spotter import READY
from kinact.models.recognition.stages import EARLY, LATE, PROGRESS, pooling
from kinact.models.track import Track

#: The most labels that a model may have.
MAX_LABELS = 500
#: A gesture resembles a built-in label that has this probability in its examples.
ALIKE = 0.5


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
    #: Whether a run of cycles, as in a wave, is one action. None in a model that cannot count.
    whole_run: bool | None = None
    #: The labels that the starter model gives to its examples.
    resembles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Branch:
    """One input's classifiers. `clips` scores the labels; `windows` their stages and, last, background."""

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
    #: How many stages of an action the stream's networks tell apart.
    stages: int = 1
    #: The slope and the intercept that take the log-odds of an event's certainty to those of its being right.
    calibration: tuple[float, float] = 1.0, 0.0
    #: The model that knows the last `kept` of the gestures. It shares the skeleton branch's windows.
    base: Model | None = None
    kept: int = 0

    @cached_property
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
            "built in": list(self.labels[self._taught :]),
            "each cycle counts": [g.label for g in self.gestures if g.whole_run is False and not g.held],
            "a run is one action": [g.label for g in self.gestures if g.whole_run],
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
        scores = softmax(np.average(logits, axis=0, weights=[branch.clip_weight for branch in fed]))
        if self.base is None or track.joints is None:
            return np.pad(scores, (0, self.kept))
        # Neither classifier of clips can say "none of mine", so the stream's network chooses between them.
        taught = self.peaks(track)[: self._taught].max()
        built_in = self.base.classify(track)[self._kept_indices]
        return np.concatenate([taught * scores, (1 - taught) * built_in / built_in.sum()])

    def peaks(self, track: Track) -> NDArray:
        """Each label's highest probability, while it is far enough along to fire, in a short track with a skeleton."""
        played = track.on_ticks()
        windows = self.branches["skeleton"].descriptor.windows(played, np.arange(len(played.times)))
        chance, weighted = np.hsplit(self.evidence(self.logits("skeleton", windows)), 2)
        return (chance * (weighted >= READY * chance)).max(axis=0)

    def logits(self, kind: Input, vectors: NDArray) -> NDArray:
        """What one input's networks make of windows (N, D): this model's own logits, and then its base's."""
        own = self.branches[kind].windows.logits(vectors)
        if self.base is None or kind != "skeleton":
            return own
        return np.concatenate([own, self.base.logits(kind, vectors)], axis=1)

    def fused(self, logits: Mapping[Input, NDArray]) -> NDArray:
        """One window's `logits`, from those of each input that it has."""
        classes = self._taught * self.stages + 1
        weights = np.array([self.branches[kind].window_weight for kind in logits], np.float32)
        own = weights @ [values[:classes] for values in logits.values()] / weights.sum()
        if self.base is None:
            return own
        silent = np.append(np.full(len(self.base.labels) * self.base.stages, -np.inf), 0)
        return np.concatenate([own, logits["skeleton"][classes:] if "skeleton" in logits else silent])

    def evidence(self, logits: NDArray) -> NDArray:
        """What the spotter takes (N, 2 * labels), from `logits` (N, classes).

        Of a taught and a built-in label, the built-in one gives way if the taught one resembles it: it is halved
        at the taught one's threshold. Otherwise the taught one gives way, once the built-in one is likely.
        """
        matrix = pooling(self._taught, self.stages)
        own = softmax(logits[:, : len(matrix)]).dot(matrix)
        if self.base is None:
            return own
        shape, threshold = (len(own), 2, -1), self.thresholds["skeleton"]
        taught = own.reshape(shape)
        built_in = self.base.evidence(logits[:, len(matrix) :]).reshape(shape)[..., self._kept_indices]
        alike = np.minimum(taught[:, :1] @ self._resembling, 1)
        along = (built_in[:, 1:] - PROGRESS[EARLY] * built_in[:, :1]) / (PROGRESS[LATE] - PROGRESS[EARLY])
        taught *= 1 - np.clip((along @ (1 - self._resembling.T) - ALIKE) / (1 - ALIKE), 0, 1)
        built_in *= threshold * (1 - alike) / (threshold * (1 - alike) + (1 - threshold) * alike)
        return np.concatenate([taught, built_in], axis=2).reshape(len(own), -1)

    def owner(self, index: int) -> Model:
        """The model whose weights, threshold and calibration serve a label: this one, or its base."""
        return self.base if self.base and index >= self._taught else self

    def chance(self, index: int, certainty: float) -> float:
        """The chance that an event is right, if the spotter was this certain of it."""
        slope, intercept = self.owner(index).calibration
        odds = (certainty + 1e-6) / (1 + 1e-6 - certainty)
        return 1 / (1 + math.exp(-intercept) * odds**-slope)

    @property
    def _taught(self) -> int:
        return len(self.gestures) - self.kept

    @cached_property
    def _resembling(self) -> NDArray:
        """Whether each taught gesture resembles each built-in one: (taught, kept)."""
        kept = self.labels[self._taught :]
        return np.array(
            [[label in gesture.resembles for label in kept] for gesture in self.gestures[: self._taught]],
            np.float32,
        )

    @cached_property
    def _kept_indices(self) -> list[int]:
        return [self.base.labels.index(label) for label in self.labels[self._taught :]] if self.base else []


def shares_windows(branches: Mapping[Input, Branch], base: Model) -> bool:
    """Whether a model with these branches can keep labels of `base`."""
    both = (
        own["skeleton"].descriptor.name if "skeleton" in own else None for own in (branches, base.branches)
    )
    return len(set(both)) == 1 and "skeleton" in branches


def keeping(model: Model, base: Model, labels: Iterable[str]) -> Model:
    """A model that also knows some labels of `base`. One that it has itself stays its own."""
    wanted = set(labels).difference(model.labels)
    kept = tuple(gesture for gesture in base.gestures if gesture.label in wanted)
    return replace(model, gestures=model.gestures + kept, base=base, kept=len(kept)) if kept else model
