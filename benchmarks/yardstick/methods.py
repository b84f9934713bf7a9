"""What the yardstick asks of a method, and kinact's answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from numpy.random import default_rng

from benchmarks import datasets
from benchmarks.yardstick.trials import Detector, Event
from kinact.client import Action, Message
from kinact.drivers.frame import Frame, Person
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.engine import Engine
from kinact.models.recognition.model import Model
from kinact.models.recognition.store import load_model, save_model
from kinact.models.track import Track
from kinact.models.training import fit
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example
from kinact.models.training.trainer import Trainer


class Method(ABC):
    """A way to recognise actions. `effort` scales its training. Sections share what it has trained."""

    name: str
    #: Whether it is quick enough for all of MSRC-12's test files.
    quick = False

    def __init__(self, effort: float) -> None:
        self.effort = effort
        self._trained: dict[str, Detector] = {}

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> Detector:
        """Learn to spot the examples' actions in streams."""

    @abstractmethod
    def name_clips(self, examples: Sequence[Example], clips: Sequence[Track]) -> list[str]:
        """Learn from cut clips, and give each of `clips` a label."""

    def on_odd_subjects(self, name: str) -> Detector:
        """The detector for one set of streams."""
        if name not in self._trained:
            self._trained[name] = self.train(datasets.split(datasets.streams(name))[0])
        return self._trained[name]


@dataclass(frozen=True)
class Recognition:
    """A model in the daemon's own engine, as a `Detector`."""

    model: Model
    sensitivity: float = 0.5

    def messages(self, track: Track) -> list[Message]:
        """All that the engine says of one person's track."""
        engine = Engine(
            self.model, sensitivity=self.sensitivity, wants=lambda topic: topic.startswith("progress/")
        )
        moments = zip(track.times.tolist(), track.skeleton, strict=True)
        return [
            *engine.process_all(Frame(time, (Person(1, joints),)) for time, joints in moments),
            *engine.reset(),
        ]

    def __call__(self, track: Track) -> list[Event]:
        return [
            (message.time, message.label) for message in self.messages(track) if isinstance(message, Action)
        ]


class Kinact(Method):
    """The default recipe. Named models are kept in `folder`, and are not trained again while they are there."""

    name, quick = "kinact", True

    def __init__(self, effort: float, starter_effort: float, folder: Path) -> None:
        super().__init__(effort)
        self.starter_effort, self._folder = starter_effort, folder

    def trained(self, name: str, train: Callable[[], Model]) -> Recognition:
        """The model of this name."""
        if not (path := self._folder / f"{name}.kinact").exists():
            save_model(train(), path)
        return Recognition(load_model(path))

    def train(self, examples: Sequence[Example]) -> Detector:
        return Recognition(fit.train(examples, effort=self.effort))

    def on_odd_subjects(self, name: str) -> Recognition:
        return self.trained(
            name, lambda: fit.train(datasets.split(datasets.streams(name))[0], effort=self.effort)
        )

    def name_clips(self, examples: Sequence[Example], clips: Sequence[Track]) -> list[str]:
        """Only the classifier of clips is trained, on as many variations as `fit.train` would give it."""
        dataset = prepare(examples, Choices())
        effort = self.effort * fit.usual_effort(len(dataset.clips))
        trainer = Trainer(RECIPES["default"]["skeleton"], dataset, effort, default_rng(0), lambda *_: None)
        trainer.study_clips(dataset, 1.0)
        network, describe = trainer.clips.network, trainer.descriptor.clip
        return [dataset.gestures[network.logits(describe(clip)).argmax()].label for clip in clips]
