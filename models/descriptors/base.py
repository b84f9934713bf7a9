"""The interface between a way of describing motion and the code that trains, stores and runs it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Input
from kinact.models.track import Track


class Stream(Protocol):
    """One person's sliding windows."""

    def push(self, time: float, observation: NDArray) -> Any:
        """What `Descriptor.vectors` needs of the next observation, or None if that adds nothing."""


class Descriptor(ABC):
    """Turns one input into vectors: one for a cut clip, and one for each frame of a stream.

    A subclass takes whatever it learned as keyword arrays, the ones that `arrays` returns. Stored models
    depend on its output, so a released descriptor never changes: a new one takes a new `name`.
    """

    name: ClassVar[str]
    input: ClassVar[Input]
    #: The C of the linear SVM that classifies clips, or None for ridge regression.
    svm_cost: ClassVar[float | None] = None
    #: How many varied copies of the clips, in all, the clip classifier is given besides the clips themselves.
    varied_clips: ClassVar[int] = 0
    #: The most stream windows to train on, and the share of a training stream's ticks that yield one.
    #: Neighbouring windows say nearly the same, so a budget goes further on many scenes, sampled sparsely.
    max_windows: ClassVar[int] = 20_000
    window_share: ClassVar[float] = 0.07
    #: The sizes of the stream network's hidden layers.
    hidden: ClassVar[tuple[int, ...]] = (128,)

    @classmethod
    def fit(cls, clips: Sequence[Track], rng: np.random.Generator) -> Self:
        """Learn what needs no labels, such as a codebook, from the training actions."""
        return cls()

    def arrays(self) -> dict[str, NDArray]:
        """What `fit` learned."""
        return {}

    @abstractmethod
    def clip(self, track: Track) -> NDArray:
        """The vector for a whole cut clip."""

    @abstractmethod
    def stream(self) -> Stream:
        """Empty windows for one person."""

    def vectors(self, pushed: Sequence[tuple[Any, Any]]) -> NDArray:
        """The float32 vectors (N, D) for N pairs of a stream and what its `push` returned.

        Each is passed once, and in order. Many at a time, of one person or of several, cost far less each.
        By default, `push` has returned the vector itself.
        """
        return np.array([vector for _, vector in pushed])

    @abstractmethod
    def windows(self, track: Track, at: NDArray) -> NDArray:
        """What `vectors` gives at the rising frame indices `at` of a track on the grid of ticks: (len(at), D)."""
