"""A recipe's classifier of cut clips, as a scikit-learn estimator."""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from kinact.drivers.errors import InputError
from kinact.drivers.files import as_path, check_output
from kinact.drivers.formats.labels import check_label, label_key
from kinact.drivers.frame import Input
from kinact.drivers.joint_arrays import find_conversion, orientation_fault
from kinact.models.clips import depth_clouds, input_of, listed, skeleton_clip
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.estimators.base import ClipEstimator, seed_of
from kinact.models.recognition.model import Model
from kinact.models.recognition.network import softmax
from kinact.models.recognition.store import save_model
from kinact.models.track import Track
from kinact.models.training import dataset
from kinact.models.training.examples import Example
from kinact.models.training.fit import train, usual_effort
from kinact.models.training.trainer import Trainer

#: Which way is up is judged from at most about this many frames.
JUDGED_FRAMES = 3000


class ActionClassifier(ClassifierMixin, ClipEstimator):
    """Names the action in each clip: joints (T, J, 3) in metres with y up, or depth (T, H, W) of one person.

    `recipe` is "default", "3dmtg" or "egti", and `fps` is the clips' frame rate. `poses`, `mirror` and
    `no_mirror` list labels, and they and `effort` are the options of `kinact train`.

    `fit` learns only the classifier of cut clips, and keeps the clips. The network for streams, which takes
    much longer, is learned from them by `to_model` or `save`.
    """

    def __init__(
        self,
        recipe: str = "default",
        *,
        fps: float = 30.0,
        poses: Collection[str] = (),
        mirror: Collection[str] = (),
        no_mirror: Collection[str] = (),
        effort: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.recipe = recipe
        self.fps = fps
        self.poses = poses
        self.mirror = mirror
        self.no_mirror = no_mirror
        self.effort = effort
        self.random_state = random_state

    def fit(self, X: Iterable[ArrayLike], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from clips and their labels. `groups` says who performs each, for calibrating a saved model."""
        if self.recipe not in RECIPES:
            raise InputError(f"There is no recipe {self.recipe!r}. Choose from: {', '.join(RECIPES)}.")
        if not (1 <= self.fps <= 1000 and 0.1 <= self.effort <= 5):
            raise InputError(f"fps must be 1 to 1000 and effort 0.1 to 5, not {self.fps} and {self.effort}.")
        clips = listed(X)
        kind = input_of(clips[0][1], clips[0][0])
        if kind not in RECIPES[self.recipe]:
            (needed,) = RECIPES[self.recipe]
            raise InputError(f"The {self.recipe} recipe needs {needed} clips, but these are {kind} clips.")
        labels = column_or_1d(y, warn=True)
        people = [None] * len(clips) if groups is None else list(map(str, column_or_1d(groups)))
        if not len(clips) == len(labels) == len(people):
            raise InputError(f"There are {len(clips)} clips, {len(labels)} labels and {len(people)} groups.")
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        tracks = self._tracks(clips, kind, strict=True)
        examples = [
            Example.clip(name, track, str(classes[index]), person)
            for (name, _), track, index, person in zip(clips, tracks, indices, people, strict=True)
        ]
        choices = dataset.Choices(_labels(self.poses), _labels(self.mirror), _labels(self.no_mirror))
        self._training = examples, self.recipe, choices, seed_of(self.random_state), self.effort
        self._model: Model | None = None
        self._learn_clips(kind, classes)
        self.classes_, self.input_ = classes, kind
        return self

    def predict_proba(self, X: Iterable[ArrayLike]) -> NDArray[np.float64]:
        """Each clip's score (N, classes) for each of `classes_`. They sum to 1, but are not calibrated."""
        check_is_fitted(self)
        clips = listed(X)
        if (kind := input_of(clips[0][1], clips[0][0])) != self.input_:
            raise InputError(f"This classifier learned from {self.input_} clips, but these are {kind} clips.")
        vectors = np.array(
            [self._descriptor.clip(track) for track in self._tracks(clips, kind, strict=False)]
        )
        return softmax(self._network.logits(vectors).astype(float))[:, self._columns]

    def predict(self, X: Iterable[ArrayLike]) -> NDArray:
        """Each clip's label."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def to_model(self) -> Model:
        """What `kinact train` makes of the fitted clips, for an `Engine`. Those labelled "background" teach it
        what should not fire.
        """
        check_is_fitted(self)
        if self._model is None:
            examples, recipe, choices, seed, effort = self._training
            names = {str(label): check_label(str(label)) for label in self.classes_}
            if len(set(map(label_key, names.values()))) < len(names):
                raise InputError(f"Some of the labels {', '.join(names)} differ only in case or spacing.")
            self._model = train(_renamed(examples, names), recipe, choices=choices, seed=seed, effort=effort)
        return self._model

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_model()` to a file for `kinact run --model`, replacing any that is there."""
        check_output(as_path(path), force=True)
        save_model(self.to_model(), path)

    def _learn_clips(self, kind: Input, classes: NDArray) -> None:
        examples, recipe, choices, seed, effort = self._training
        # Among clips, background is a class like any other.
        names = {str(label): str(label) for label in classes} | {"background": "(background)"}
        with _without_advice():
            prepared = dataset.prepare(_renamed(examples, names), choices)
        effort *= usual_effort(len(prepared.clips))
        trainer = Trainer(
            RECIPES[recipe][kind], prepared, effort, np.random.default_rng(seed), lambda *_: None
        )
        trainer.study_clips(prepared, 1.0)
        order = [gesture.label for gesture in prepared.gestures]
        self._descriptor, self._network = trainer.descriptor, trainer.clips.network
        self._columns = [order.index(names[str(label)]) for label in classes]

    def _tracks(self, clips: list[tuple[str, ArrayLike]], kind: Input, strict: bool) -> list[Track]:
        """With `strict`, the clips are many enough to show any wrong axes, and not only an upside-down body."""
        if kind == "depth":
            clouds = [depth_clouds(clip, name) for name, clip in clips]
            return [Track(np.arange(len(frames)) / self.fps, None, frames) for frames in clouds]
        skeletons = [skeleton_clip(clip, name, as_ours=True) for name, clip in clips]
        layouts = np.array([np.shape(clip)[1] for _, clip in clips])
        for layout in np.unique(layouts).tolist():
            alike = np.flatnonzero(layouts == layout)
            sample = np.concatenate([skeletons[index] for index in alike])
            sample = sample[:: len(sample) // JUDGED_FRAMES + 1]
            conversion = find_conversion(sample, layout, "The clips")
            if conversion is not None:
                for index in alike:
                    skeletons[index] = skeletons[index] * conversion
                sample = sample * conversion
            if strict and (fault := orientation_fault(sample, certain=True)):
                raise InputError(fault)
        return [Track(np.arange(len(joints)) / self.fps, joints) for joints in skeletons]


def _labels(chosen: Collection[str]) -> tuple[str, ...]:
    return (chosen,) if isinstance(chosen, str) else tuple(map(str, chosen))


def _renamed(examples: list[Example], names: dict[str, str]) -> list[Example]:
    return [replace(e, spans=(e.spans[0]._replace(label=names[e.spans[0].label]),)) for e in examples]


@contextmanager
def _without_advice() -> Iterator[None]:
    """Cross-validation would repeat every remark on the examples in each fold. `to_model` gives them."""

    def silence(record: logging.LogRecord) -> bool:
        return False

    dataset.logger.addFilter(silence)
    try:
        yield
    finally:
        dataset.logger.removeFilter(silence)
