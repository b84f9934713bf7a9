"""E-GTI for a cut clip, as the paper has it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.egti.gti import accumulated_energy, sample_by_energy, ternary
from kinact.models.descriptors.egti.projection import clip_maps
from kinact.models.descriptors.egti.radon import describe
from kinact.models.descriptors.egti.words import SHARPNESS, Vocabulary, chi2_map

#: The frames that each level of the hierarchy samples, and the paper's K.
LEVELS = (10, 20, 30, 40)
WORDS = 1000
#: The most clips that the vocabulary is learned from.
VOCABULARY_CLIPS = 400


def level_gtis(maps: NDArray, levels: Sequence[int] = LEVELS) -> list[NDArray]:
    """For each level of M frames, the E-GTIs (M - 1, 3, rows, columns) of a clip's maps (T, 3, rows, columns).

    Level 0 stands for no sampling, and gives the T - 1 plain GTIs.
    """
    plain = ternary(maps[:-1], maps[1:])
    energy = accumulated_energy(plain)
    samples = [maps[sample_by_energy(energy, count)] if count else None for count in levels]
    return [plain if frames is None else ternary(frames[:-1], frames[1:]) for frames in samples]


def level_descriptors(maps: NDArray, levels: Sequence[int] = LEVELS) -> list[NDArray]:
    """The Radon descriptors (N, D) of each level's E-GTIs."""
    return [describe(gtis) for gtis in level_gtis(maps, levels)]


def fit_clip_words(clips: Sequence[Sequence[NDArray]], rng: np.random.Generator) -> Vocabulary:
    """One vocabulary for all levels, from clips that are each a list of clouds."""
    chosen = rng.permutation(len(clips))[:VOCABULARY_CLIPS].tolist()
    levels = [level for index in chosen for level in level_descriptors(clip_maps(clips[index]))]
    return Vocabulary.fit(np.concatenate(levels), WORDS, rng)


def hierarchy(
    levels: Sequence[NDArray], vocabulary: Vocabulary, inverse_temperature: float = SHARPNESS
) -> NDArray:
    """The vector for a linear SVM, about one long: each level's bag of words through the chi-squared map."""
    vector = np.concatenate([chi2_map(vocabulary.bag(level, inverse_temperature)) for level in levels])
    return vector / np.float32(np.sqrt(2 * len(levels)))
