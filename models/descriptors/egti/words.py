"""The bag of words: a vocabulary of descriptors, votes for its words, and the chi-squared feature map."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

#: Descriptors are compared along this many principal axes.
AXES = 48
#: A word's share of a descriptor's vote falls by e for each 2 / SHARPNESS of squared distance beyond the
#: nearest word's. With the nearest alone, a clip's few dozen votes seldom meet another's among 1000 words.
SHARPNESS = 20.0
#: Words whose share would be less than this part of the nearest one's get nothing.
FAINTEST = 0.02
#: The most descriptors, drawn at random, that the axes and the words are learned from.
AXES_SAMPLE = 4000
WORDS_SAMPLE = 30_000
KMEANS_ROUNDS = 5
#: The kernel's degree of homogeneity, and the spacing at which its spectrum is sampled.
GAMMA = 0.8
SPACING = 0.6


@dataclass(frozen=True)
class Basis:
    """Principal axes (D, A) about a `mean` (D,). Each is divided by the root of its spread: half whitened."""

    mean: NDArray
    axes: NDArray

    @classmethod
    def fit(cls, rows: NDArray, rng: np.random.Generator, count: int) -> Basis:
        """The `count` main axes of rows (N, D)."""
        sample = rng.permutation(len(rows))[:AXES_SAMPLE]
        mean = rows[sample].mean(axis=0)
        centred = rows[sample] - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(sample))
        # With few examples the last axes hold nothing, and must not be blown up.
        largest = max(variances[-1], 1e-6)
        spread = np.sqrt(np.maximum(variances[-count:], largest * 1e-4))
        return cls(
            mean, np.ascontiguousarray(axes[:, -count:] / np.sqrt(spread * np.sqrt(largest)), np.float32)
        )

    def reduce(self, rows: NDArray) -> NDArray:
        """Rows (..., D) as (..., A), with a spread of 1 along the main axis."""
        return (rows - self.mean) @ self.axes

    def directions(self, rows: NDArray) -> NDArray:
        """The reduced rows, scaled to unit length."""
        reduced = self.reduce(rows)
        return reduced / np.sqrt(np.square(reduced).sum(axis=-1, keepdims=True) + np.float32(1e-12))

    def arrays(self, name: str) -> dict[str, NDArray]:
        """The basis as a model stores it."""
        return {f"{name}_mean": self.mean, f"{name}_axes": self.axes}

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray], name: str) -> Basis:
        """The basis that `arrays` gave."""
        return cls(arrays[f"{name}_mean"], arrays[f"{name}_axes"])


@dataclass(frozen=True)
class Vocabulary:
    """`words` (K, A) are centres of descriptors' directions in `basis`."""

    basis: Basis
    words: NDArray

    @classmethod
    def fit(cls, descriptors: NDArray, size: int, rng: np.random.Generator) -> Vocabulary:
        """Cluster descriptors (N, D) by k-means. There are fewer than `size` words if fewer are distinct."""
        from scipy.cluster.vq import kmeans2

        basis = Basis.fit(descriptors, rng, AXES)
        directions = basis.directions(descriptors[rng.permutation(len(descriptors))[:WORDS_SAMPLE]])
        distinct = rng.permutation(np.unique(directions.round(3), axis=0))
        with warnings.catch_warnings(action="ignore"):  # a word that loses all its members stays where it was
            words, _ = kmeans2(distinct, distinct[:size], KMEANS_ROUNDS, minit="matrix")
        return cls(basis, words)

    @cached_property
    def _half_squares(self) -> NDArray:
        return np.square(self.words).sum(axis=1) / 2

    def votes(self, descriptors: NDArray, inverse_temperature: float = SHARPNESS) -> NDArray[np.float32]:
        """How each of the descriptors (N, D) shares one vote among the words: (N, K)."""
        nearness = self.basis.directions(descriptors) @ self.words.T - self._half_squares
        votes = np.exp(
            np.maximum(inverse_temperature * (nearness - nearness.max(axis=1, keepdims=True)), -10)
        )
        votes *= votes > FAINTEST
        return votes / votes.sum(axis=1, keepdims=True)

    def bag(self, descriptors: NDArray, inverse_temperature: float = SHARPNESS) -> NDArray:
        """The histogram (K,) of the words of descriptors (N, D). It sums to 1, or to 0 if there are none."""
        return self.votes(descriptors, inverse_temperature).sum(axis=0) / max(len(descriptors), 1)

    def arrays(self, name: str) -> dict[str, NDArray]:
        """The vocabulary as a model stores it."""
        return self.basis.arrays(name) | {f"{name}_words": self.words}

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray], name: str) -> Vocabulary:
        """The vocabulary that `arrays` gave."""
        basis, words = Basis.stored(arrays, name), arrays[f"{name}_words"]
        if words.ndim != 2 or not len(words) or words.shape[1:] != basis.axes.shape[1:]:
            raise ValueError(f"its {name} words have the shape {words.shape}")
        return cls(basis, words)


def chi2_map(histograms: NDArray, gamma: float = GAMMA) -> NDArray[np.float32]:
    """Features (..., 3 K) whose dot product is close to the homogeneous chi-squared kernel of (..., K).

    That kernel sums (x y)^(gamma / 2) * 2 sqrt(x y) / (x + y) over the bins. This is the first-order map of
    Vedaldi and Zisserman, which VLFeat applies for the paper.
    """
    size = np.sqrt(SPACING * histograms**gamma)
    phase = SPACING * np.log(np.where(histograms > 0, histograms, 1))
    harmonic = size * np.sqrt(2 / np.cosh(np.pi * SPACING))
    return np.concatenate(
        [size, harmonic * np.cos(phase), harmonic * np.sin(phase)], axis=-1, dtype=np.float32
    )
