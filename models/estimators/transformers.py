"""The two papers' descriptors as scikit-learn transformers."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kinact.drivers.errors import InputError
from kinact.models.clips import listed
from kinact.models.descriptors.mtg.camera_frame import LENGTH, SMOOTHING, TREND_WEIGHT
from kinact.models.descriptors.mtg.functions import mtg
from kinact.models.estimators.base import ClipEstimator, seed_of


class MTG(TransformerMixin, ClipEstimator):
    """Turns skeleton clips, each (T, J, 3), into 3DMTG vectors (N, J * (26 + 3 * length)). It learns nothing.

    The parameters are those of `mtg`. The paper follows it with `LinearSVC()`.
    """

    def __init__(
        self,
        length: int = LENGTH,
        trend_weight: float = TREND_WEIGHT,
        smoothing: float = SMOOTHING,
        hip: int | None = None,
    ) -> None:
        self.length = length
        self.trend_weight = trend_weight
        self.smoothing = smoothing
        self.hip = hip

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Check the clips."""
        self.transform(X)
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: object = None) -> NDArray[np.float32]:
        """The same as `transform`."""
        return self.transform(X)

    def transform(self, X: Iterable[ArrayLike]) -> NDArray[np.float32]:
        """A row for each clip."""
        settings = self.length, self.trend_weight, self.smoothing, self.hip
        vectors = [mtg(clip, *settings, name=name) for name, clip in listed(X)]
        for index, vector in enumerate(vectors):
            if len(vector) != len(vectors[0]):
                raise InputError(f"Clip {index} has another number of joints than clip 0.")
        return np.array(vectors)

    def __sklearn_is_fitted__(self) -> bool:
        return True


class EGTI(TransformerMixin, ClipEstimator):
    """Turns depth clips, each (T, H, W) with one person and else 0, into E-GTI vectors (N, 3 * words * levels).

    `fit` learns a vocabulary of `words`, or of fewer if the clips hold fewer distinct GTIs. Each of `levels`
    is the number of frames that `egti` samples, or 0 for the plain GTIs. A vector holds each level's bag of
    words through the chi-squared feature map, so that `LinearSVC(C=10)` after it is the paper's classifier.
    """

    def __init__(
        self, levels: Sequence[int] = (10, 20, 30, 40), words: int = 1000, random_state: Any = 0
    ) -> None:
        self.levels = levels
        self.words = words
        self.random_state = random_state

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        """Learn the vocabulary."""
        self._learn(self._maps(X))
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: object = None) -> NDArray[np.float32]:
        """`fit` and `transform`, projecting each clip only once."""
        maps = self._maps(X)
        self._learn(maps)
        return self.transform(maps)

    def transform(self, X: Iterable[ArrayLike]) -> NDArray[np.float32]:
        """A row for each clip."""
        from kinact.models.descriptors.egti.clips import hierarchy, level_descriptors

        check_is_fitted(self)
        return np.array(
            [hierarchy(level_descriptors(maps, self.levels), self.vocabulary_) for maps in self._maps(X)]
        )

    def _maps(self, X: Iterable[ArrayLike]) -> list[NDArray]:
        from kinact.models.descriptors.egti.functions import depth_maps

        levels = np.asarray(self.levels)
        if levels.ndim != 1 or levels.dtype.kind != "i" or ((levels < 2) & (levels != 0)).any():
            raise InputError(f"levels must list numbers of frames from 2, or 0, not {self.levels!r}.")
        if not isinstance(self.words, int | np.integer) or self.words < 1:
            raise InputError(f"words must be a whole number from 1, not {self.words!r}.")
        return [depth_maps(clip, name=name) for name, clip in listed(X)]

    def _learn(self, maps: list[NDArray]) -> None:
        from kinact.models.descriptors.egti.clips import VOCABULARY_CLIPS, level_descriptors
        from kinact.models.descriptors.egti.words import Vocabulary

        rng = np.random.default_rng(seed_of(self.random_state))
        chosen = rng.permutation(len(maps))[:VOCABULARY_CLIPS]
        rows = [level for index in chosen for level in level_descriptors(maps[index], self.levels)]
        self.vocabulary_ = Vocabulary.fit(np.concatenate(rows), self.words, rng)
