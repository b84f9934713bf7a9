"""What the yardstick asks of a method, and kinact's answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from numpy.random import default_rng

from benchmarks import datasets
from benchmarks.yardstick.trials import Detector, Event
from kinact.drivers.frame import Frame, Person
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.recognition.model import Model
from kinact.models.track import Track
from kinact.models.training import fit
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example
from kinact.models.training.trainer import Trainer
from tools.train_starter import train_starter


class Method(ABC):
    """A way to recognise actions. `effort` scales its training. Sections share what it has trained."""

    name: str
    #: Whether it is quick enough for all of MSRC-12's test files.
    quick = False

    def __init__(self, effort: float, starter_effort: float) -> None:
        self.effort, self.starter_effort = effort, starter_effort
        self._trained: dict[object, Detector] = {}

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> Detector:
        """Learn to spot the examples' actions in streams."""

    @abstractmethod
    def train_starter(self, sets: Sequence[str]) -> Detector:
        """Learn to spot the starter labels from some of the data sets."""

    @abstractmethod
    def name_clips(self, examples: Sequence[Example], clips: Sequence[Track]) -> list[str]:
        """Learn from cut clips, and give each of `clips` a label."""

    def on_odd_subjects(self, name: str) -> Detector:
        """The detector for one set of streams."""
        if name not in self._trained:
            self._trained[name] = self.train(datasets.split(datasets.streams(name))[0])
        return self._trained[name]

    def starter(self, sets: tuple[str, ...]) -> Detector:
        """The detector for the starter labels that knows only `sets`."""
        if sets not in self._trained:
            self._trained[sets] = self.train_starter(sets)
        return self._trained[sets]


def recognise(model: Model, track: Track) -> list[Event]:
    """The events of the engine's own recogniser, fed frame by frame, at the model's own thresholds."""
    recogniser, events = model.recogniser(), []
    for time, joints in zip(track.times.tolist(), track.skeleton, strict=True):
        person = Person(1, joints)
        decision = recogniser.update(Frame(time, (person,)), person)
        if decision and decision.action:
            events.append((time, decision.action.label))
    return events


class Kinact(Method):
    """The default recipe."""

    name, quick = "kinact", True

    def train(self, examples: Sequence[Example]) -> Detector:
        return partial(recognise, fit.train(examples, effort=self.effort))

    def train_starter(self, sets: Sequence[str]) -> Detector:
        return partial(recognise, train_starter(sets, self.starter_effort))

    def name_clips(self, examples: Sequence[Example], clips: Sequence[Track]) -> list[str]:
        """Only the classifier of clips is trained, on as many variations as `fit.train` would give it."""
        dataset = prepare(examples, Choices())
        effort = self.effort * fit.usual_effort(len(dataset.clips))
        trainer = Trainer(RECIPES["default"]["skeleton"], dataset, effort, default_rng(0), lambda *_: None)
        trainer.study_clips(dataset, 1.0)
        network, describe = trainer.clips.network, trainer.descriptor.clip
        return [dataset.gestures[network.logits(describe(clip)).argmax()].label for clip in clips]
