"""The default recipe's depth descriptor: E-GTI words in their order, and the posture."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.egti.bag_of_words import Egti
from kinact.models.descriptors.egti.clips import fit_clip_words
from kinact.models.descriptors.egti.projection import SIZE
from kinact.models.descriptors.egti.windows import fit_stream_words, seen, steps_of, varied
from kinact.models.descriptors.egti.words import Basis
from kinact.models.descriptors.running import Readout, box
from kinact.models.track import Track

#: The borders, in ticks ago, of the stretches whose words are summed.
BORDERS = (0, 25, 80)
#: The posture is read from maps pooled to this many cells a side, along so many principal axes.
POSTURE_CELLS, POSTURE_AXES = 8, 24
#: The say of a clip's mean posture, beside 1 for each of its two kinds of words. It tells held poses apart.
POSTURE_WEIGHT = 0.25

_POOL = np.kron(np.eye(POSTURE_CELLS), np.ones(SIZE // POSTURE_CELLS)).astype(np.float32)


def _pooled(maps: NDArray) -> NDArray:
    return np.sqrt(_POOL @ maps.astype(np.float32) @ _POOL.T).reshape(*maps.shape[:-3], -1)


class BodyEgti(Egti):
    """Adds to the paper's clip vector the words of the body's own volume, early and late in the clip.

    A clip's box hides how far an action reaches, and one bag hides what came first.
    """

    name = "body-egti"
    varied_clips = 500
    readout = Readout(np.stack([box(newest, oldest, BORDERS[-1]) for newest, oldest in pairwise(BORDERS)]))

    def __init__(self, **arrays: NDArray) -> None:
        super().__init__(**arrays)
        self._postures = Basis.stored(arrays, "posture")

    @classmethod
    def fit(cls, clips: Sequence[Track], rng: np.random.Generator) -> Self:
        variations = list(varied(clips, rng))
        _, steps, maps = zip(*map(steps_of, variations), strict=True)
        return cls(
            **fit_clip_words([*map(seen, clips), *variations[: len(clips)]], rng).arrays("clip"),
            **fit_stream_words([step for clip in steps for step in clip], rng).arrays("stream"),
            **Basis.fit(_pooled(np.concatenate(maps)), rng, POSTURE_AXES).arrays("posture"),
        )

    def clip(self, track: Track) -> NDArray:
        _, steps, maps = steps_of(seen(track))
        rows = self.rows(steps)
        shares = rows / max(rows.sum(), 1)
        progress = shares.sum(axis=1).cumsum()
        early_and_late = np.sqrt(1.5 * np.square([1 - progress, progress]) @ shares)
        posture = POSTURE_WEIGHT * self.posture(np.array(maps)).mean(axis=0)
        return np.concatenate([super().clip(track), early_and_late.ravel(), posture], dtype=np.float32)

    def posture(self, maps: NDArray) -> NDArray:
        return 0.3 * self._postures.reduce(_pooled(maps))

    def scaled(self, sums: NDArray) -> NDArray:
        return np.sqrt(sums)
