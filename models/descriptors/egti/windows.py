"""Sliding windows over the words of incremental E-GTIs: what both recipes' depth descriptors share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.base import Descriptor
from kinact.models.descriptors.egti.incremental import LEVELS, EnergySampler, Step
from kinact.models.descriptors.egti.projection import SIZE
from kinact.models.descriptors.egti.radon import LENGTH, describe
from kinact.models.descriptors.egti.words import Vocabulary
from kinact.models.descriptors.running import Readout, RunningSums, Ticker
from kinact.models.track import Track

#: A stream's vocabulary is smaller than a clip's, because the classifier reads it several times each frame.
STREAM_WORDS = 450
#: Vocabularies are learned from at most so many clips, and at most so many variations of each.
SAMPLE_CLIPS, VARIATIONS = 200, 3
#: The share of those that are mirrored, so that there are words for the other hand.
MIRRORED = 0.35


def seen(track: Track) -> list[NDArray]:
    """The clouds of a track, without the ticks that have none."""
    return [cloud for cloud in track.clouds or () if cloud is not None]


def varied(clips: Sequence[Track], rng: np.random.Generator) -> Iterator[list[NDArray]]:
    """The clouds of a sample of the clips, seen from other angles as in training."""
    from kinact.models.training.augmentation import mirror, turn

    for index in np.resize(rng.permutation(len(clips)), min(SAMPLE_CLIPS, VARIATIONS * len(clips))).tolist():
        track = turn(Track(clips[index].times, None, clips[index].clouds), rng)
        if clouds := seen(mirror(track) if rng.random() < MIRRORED else track):
            yield clouds


def steps_of(clouds: Sequence[NDArray | None]) -> tuple[NDArray, list[Step], list[NDArray]]:
    """The indices of the clouds at which a stream takes a step, those steps, and the maps before and after each."""
    indices, steps, maps = [], [], []
    sampler = None
    for index, cloud in enumerate(clouds):
        if cloud is None:
            continue
        if sampler is None:
            sampler = EnergySampler(cloud)
            maps.append(sampler.maps)
        elif step := sampler.push(cloud):
            indices.append(index)
            steps.append(step)
            maps.append(sampler.maps)
    return np.array(indices, int), steps, maps or [np.zeros((3, SIZE, SIZE), np.uint8)]


def step_descriptors(steps: Sequence[Step]) -> NDArray:
    """The Radon descriptors (steps * levels, D) of some steps."""
    return describe(np.array([step.gtis for step in steps], np.int8).reshape(-1, 3, SIZE, SIZE))


def fit_stream_words(steps: Sequence[Step], rng: np.random.Generator) -> Vocabulary:
    """The vocabulary for these steps. It has one word if there are none."""
    descriptors = step_descriptors(steps) if steps else np.zeros((1, LENGTH), np.float32)
    return Vocabulary.fit(descriptors, STREAM_WORDS, rng)


class WordWindows(Descriptor):
    """Sums each level's words over the windows of `readout`. A subclass makes a vector of the sums."""

    input = "depth"
    readout: ClassVar[Readout]
    max_windows = 36_000
    window_share = 0.14

    def __init__(self, **arrays: NDArray) -> None:
        self._arrays = arrays
        self._stream_words = Vocabulary.stored(arrays, "stream")
        #: The length of a step's row.
        self.width = len(LEVELS) * len(self._stream_words.words)

    def arrays(self) -> dict[str, NDArray]:
        return self._arrays

    def rows(self, steps: Sequence[Step]) -> NDArray:
        """The votes (N, width) of N steps, level after level."""
        votes = self._stream_words.votes(step_descriptors(steps)).reshape(len(steps), self.width)
        return votes * np.array([step.weight for step in steps], np.float32)[:, None]

    def posture(self, maps: NDArray) -> NDArray:
        """What the vector holds (..., P) of the newest maps (..., 3, SIZE, SIZE): by default nothing."""
        return np.empty((*maps.shape[:-3], 0), np.float32)

    @abstractmethod
    def scaled(self, sums: NDArray) -> NDArray:
        """What the classifier is to see of the windows' sums (..., windows, width)."""

    def vector(self, sums: NDArray, posture: NDArray) -> NDArray:
        """The vectors (..., D) of sums and postures."""
        # The difference of two prefix sums can fall short of zero by a rounding error.
        words = self.scaled(np.maximum(sums, 0, dtype=np.float32))
        return np.concatenate([words.reshape(*sums.shape[:-2], -1), posture], axis=-1, dtype=np.float32)

    def stream(self) -> WordStream:
        return WordStream(self)

    def windows(self, track: Track, at: NDArray) -> NDArray:
        indices, steps, maps = steps_of((track.clouds or [])[: at[-1] + 1])
        rows = np.zeros((at[-1] + 1, self.width), np.float32)
        rows[indices] = self.rows(steps)
        postures = self.posture(np.array(maps))[np.searchsorted(indices, at, side="right")]
        return self.vector(self.readout.over(rows, at), postures)


class WordStream:
    """One person's windows."""

    def __init__(self, descriptor: WordWindows) -> None:
        self._descriptor = descriptor
        self._ticker = Ticker()
        self._nothing = np.zeros(descriptor.width)
        self._sums = RunningSums(descriptor.readout)
        self._sampler: EnergySampler | None = None

    def push(self, time: float, observation: NDArray) -> NDArray | None:
        """Add a cloud (N, 3) and return the vector of the windows that end with it."""
        ticks = len(self._ticker.ticks(time, self._nothing[:0]))
        if not ticks:
            return None
        row = self._nothing
        if self._sampler is None:
            self._sampler = EnergySampler(observation)
            self._posture = self._descriptor.posture(self._sampler.maps)
        elif step := self._sampler.push(observation):
            row = self._descriptor.rows([step])[0]
            self._posture = self._descriptor.posture(self._sampler.maps)
        for _ in range(ticks - 1):
            self._sums.push(self._nothing)
        return self._descriptor.vector(self._sums.push(row), self._posture)
