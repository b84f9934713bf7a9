"""One input's branch while it is being trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.models.descriptors.recipes import descriptor_class
from kinact.models.recognition.model import Branch
from kinact.models.recognition.network import Network
from kinact.models.recognition.stages import STAGES
from kinact.models.track import Track
from kinact.models.training.dataset import Dataset, Hard, Take
from kinact.models.training.mining import mistakes
from kinact.models.training.mlp import Mlp, Windows, fit_linear
from kinact.models.training.sampling import PARTS, sample_windows
from kinact.models.training.synthesis import Synthesiser

#: Told the name of a stage, and the share of it that has just been done.
type Progress = Callable[[str, float], None]

#: The passes over the windows, and the first and last learning rate, of each round.
ROUNDS = ((2.0, (4e-3, 2e-3)), (2.0, (3e-3, 2e-4)), (2.0, (1.5e-3, 0.0)))
#: Beyond this many windows, the network needs less regularisation.
FEW_WINDOWS = 40_000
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


class Trainer:
    """Learns the descriptor `name` and its two classifiers. `effort` scales the descriptor's budgets.

    Each round of a `study` adds a share of a budget from a part of the dataset, and learns from all so far.
    """

    def __init__(
        self, name: str, dataset: Dataset, effort: float, rng: Generator, progress: Progress, jobs: int = 1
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
        self._hard: list[Hard] = []
        self._jobs, self._rounds = jobs, iter(ROUNDS)

    def study(self, dataset: Dataset, negatives: Sequence[Track], *shares: float) -> None:
        """Learn both classifiers. A part of the dataset that lacks this input teaches nothing."""
        if any(self.inputs <= clip.track.inputs for clip in dataset.clips):
            self.study_clips(dataset, sum(shares))
            for share in shares:
                self._hard += self._mistakes(dataset, negatives) if self._mlp else []
                self._study_windows(replace(dataset, hard=tuple(self._hard)), negatives, share)

    def study_clips(self, dataset: Dataset, share: float) -> None:
        """Learn the classifier of cut clips."""
        synthesiser, describe = Synthesiser(dataset, self.inputs, (), self._rng), self.descriptor.clip
        fresh = [clip for clip in synthesiser.clips if id(clip) not in self._described]
        varied = int(self.descriptor.varied_clips * min(self._effort, 2) * share)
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

    def _mistakes(self, dataset: Dataset, negatives: Sequence[Track]) -> list[Hard]:
        # Each of the two later rounds searches half of the ordinary motion.
        life = dataset.life[len(self._windows) // PARTS % 2 :: 2]
        takes = (*dataset.takes, *life, *(Take(track, (), -1) for track in negatives))
        return mistakes(
            self.descriptor, self.windows.raw, (t for t in takes if self.inputs <= t.track.inputs)
        )

    def _study_windows(self, dataset: Dataset, negatives: Sequence[Track], share: float) -> None:
        def advance(done: float) -> None:
            self._progress(self._stage, 0.375 * share * done)

        count = int(self.descriptor.max_windows * self._effort * share)
        passes, rates = next(self._rounds)
        so_far = self.windows.raw if self._mlp else None
        self._windows += sample_windows(
            self.descriptor, dataset, negatives, count, self._rng, so_far, self._jobs, advance
        )
        if self._mlp is None:
            sample, hidden = self._windows[0][0][:5000], self.descriptor.hidden
            strength = float(
                np.clip((FEW_WINDOWS / (self.descriptor.max_windows * self._effort)) ** 0.5, 0.25, 1)
            )
            self._mlp = Mlp(sample, hidden, self._classes * STAGES + 1, self._rng, strength)
        self._mlp.learn(self._windows, passes * min(max(self._effort, 1) ** 0.5, 1.6), rates, advance)
        self.windows.raw = self._mlp.network()

    def branch(self) -> Branch:
        """What has been learned."""
        return Branch(
            self.descriptor, self.clips.network, self.windows.network, self.clips.weight, self.windows.weight
        )
