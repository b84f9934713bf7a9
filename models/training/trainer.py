"""One input's branch while it is being trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.models.descriptors.base import Descriptor
from kinact.models.descriptors.recipes import descriptor_class
from kinact.models.recognition.model import Branch
from kinact.models.recognition.network import Network
from kinact.models.recognition.stages import STAGES
from kinact.models.track import Track
from kinact.models.training.dataset import Dataset
from kinact.models.training.mlp import Mlp, Windows, fit_linear
from kinact.models.training.synthesis import Synthesiser
from kinact.models.training.targets import targets

#: Told the name of a stage, and the share of it that has just been done.
Progress = Callable[[str, float], None]

#: The passes over the windows, and the first and last learning rate, of each of the two rounds.
ROUNDS = ((3.0, (4e-3, 4e-4)), (2.0, (1.5e-3, 0.0)))
#: How densely windows are sampled: of background, which are many, of an action, and with a choice of answers.
DENSITIES = (0.7, 1.6, 1.0)
#: About what turns a linear classifier's margins into logits.
MARGIN_SCALE = 5.0


@dataclass
class Head:
    """A classifier, with the factor that calibrates its logits and its say in a fusion."""

    raw: Network
    inverse_temperature: float = 1.0
    weight: float = 1.0

    @property
    def network(self) -> Network:
        """The calibrated classifier."""
        return self.raw.scaled(self.inverse_temperature)


def gather_windows(
    descriptor: Descriptor,
    synthesiser: Synthesiser,
    classes: int,
    count: int,
    rng: Generator,
    advance: Callable[[float], None],
    densities: tuple[float, float, float] = DENSITIES,
) -> Windows:
    """`count` vectors of windows from fresh scenes, and their `targets`."""
    x, y = np.empty((0, 0), np.float32), np.empty((count, classes * STAGES + 1), bool)
    filled = 0
    while filled < count:
        track, marks = synthesiser.scene()
        wanted = targets(track.times, marks, classes)
        sure = wanted.sum(axis=1) == 1
        kinds = [sure & wanted[:, -1], sure, ~wanted.all(axis=1)]
        chance = descriptor.window_share * np.select(kinds, densities)
        at = np.flatnonzero(rng.random(len(wanted)) < chance)[: count - filled]
        if len(at):
            vectors = descriptor.windows(track, at)
            x = x if filled else np.empty((count, vectors.shape[1]), np.float32)
            x[filled : filled + len(at)], y[filled : filled + len(at)] = vectors, wanted[at]
            filled += len(at)
            advance(len(at) / count)
    return x, y


class Trainer:
    """Learns the descriptor `name` and its two classifiers. `effort` scales the descriptor's budgets.

    Each `study` adds `share` of a budget in examples from a part of the dataset, and learns from all so far.
    """

    def __init__(
        self, name: str, dataset: Dataset, effort: float, rng: Generator, progress: Progress
    ) -> None:
        kind = descriptor_class(name)
        self.inputs = frozenset({kind.input})
        self._effort, self._rng, self._progress = effort, rng, progress
        self._stage = f"Learning from {kind.input}"
        progress(self._stage, 0)
        self.descriptor = kind.fit(
            [clip.track for clip in dataset.clips if self.inputs <= clip.track.inputs], rng
        )
        self._classes = len(dataset.gestures)
        self.clips, self.windows = Head(Network((), ()), MARGIN_SCALE), Head(Network((), ()))
        self._described: dict[int, tuple[NDArray, int]] = {}
        self._varied: list[tuple[NDArray, int]] = []
        self._windows: list[Windows] = []
        self._mlp: Mlp | None = None

    def study(self, dataset: Dataset, negatives: Sequence[Track], share: float) -> None:
        """Learn both classifiers. A part of the dataset that lacks this input teaches nothing."""
        if any(self.inputs <= clip.track.inputs for clip in dataset.clips):
            self.study_clips(dataset, share)
            self._study_windows(Synthesiser(dataset, self.inputs, negatives, self._rng), share)

    def study_clips(self, dataset: Dataset, share: float) -> None:
        """Learn the classifier of cut clips."""
        synthesiser, describe = Synthesiser(dataset, self.inputs, (), self._rng), self.descriptor.clip
        fresh = [clip for clip in synthesiser.clips if id(clip) not in self._described]
        varied = int(self.descriptor.varied_clips * self._effort * share)
        step = 0.25 * share / max(len(fresh) + varied, 1)
        for clip in fresh:
            self._described[id(clip)] = describe(clip.track), clip.mark.label
            self._progress(self._stage, step)
        for _ in range(varied):
            track, label = synthesiser.varied_clip()
            self._varied.append((describe(track), label))
            self._progress(self._stage, step)
        x, y = map(np.array, zip(*self._described.values(), *self._varied, strict=True))
        self.clips.raw = fit_linear(x, y, self._classes, self.descriptor.svm_cost)

    def _study_windows(self, synthesiser: Synthesiser, share: float) -> None:
        def advance(done: float) -> None:
            self._progress(self._stage, 0.375 * share * done)

        count = int(self.descriptor.max_windows * self._effort * share)
        passes, rates = ROUNDS[len(self._windows)]
        self._windows.append(
            gather_windows(self.descriptor, synthesiser, self._classes, count, self._rng, advance)
        )
        if self._mlp is None:
            sample, hidden = self._windows[0][0][:5000], self.descriptor.hidden
            self._mlp = Mlp(sample, hidden, self._classes * STAGES + 1, self._rng)
        self._mlp.learn(self._windows, passes, rates, advance)
        self.windows.raw = self._mlp.network()

    def branch(self) -> Branch:
        """What has been learned."""
        return Branch(
            self.descriptor, self.clips.network, self.windows.network, self.clips.weight, self.windows.weight
        )
