"""The `egti` recipe: the paper's hierarchy for clips, and bags of incremental E-GTIs for streams."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.egti.clips import fit_clip_words, hierarchy, level_descriptors
from kinact.models.descriptors.egti.projection import clip_maps
from kinact.models.descriptors.egti.windows import WordWindows, fit_stream_words, seen, steps_of, varied
from kinact.models.descriptors.egti.words import GAMMA, Vocabulary
from kinact.models.descriptors.running import Readout, box
from kinact.models.track import Track

SVM_COST = 10.0
#: The stream's window lengths in ticks.
WINDOWS = (25, 80)
#: Added to a window's votes before they are scaled to sum 1, or a single twitch would look like an action.
STILLNESS = 20.0


class Egti(WordWindows):
    """E-GTI as published, with a linear SVM on the chi-squared map for clips."""

    name = "egti"
    svm_cost = SVM_COST
    readout = Readout(np.stack([box(0, length, max(WINDOWS)) for length in WINDOWS]))

    def __init__(self, **arrays: NDArray) -> None:
        super().__init__(**arrays)
        self._clip_words = Vocabulary.stored(arrays, "clip")

    @classmethod
    def fit(cls, clips: Sequence[Track], rng: np.random.Generator) -> Self:
        steps = [step for clouds in varied(clips, rng) for step in steps_of(clouds)[1]]
        return cls(
            **fit_clip_words([seen(clip) for clip in clips], rng).arrays("clip"),
            **fit_stream_words(steps, rng).arrays("stream"),
        )

    def clip(self, track: Track) -> NDArray:
        return hierarchy(level_descriptors(clip_maps(seen(track))), self._clip_words)

    def scaled(self, sums: NDArray) -> NDArray:
        # The first term of the chi-squared map. The network has no use for the other two.
        return (sums / (sums.sum(axis=-1, keepdims=True) + STILLNESS)) ** (GAMMA / 2)
