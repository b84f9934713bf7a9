"""The default recipe's description of a whole cut clip, from its rows of pose and votes."""

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.mtg import body
from kinact.models.track import interpolate

#: Poses are read at this many moments, and votes summed over this many parts, spread evenly by motion.
SAMPLES, PARTS = 12, 3
#: Steps much shorter than this, in body sizes a tick, are jitter and count for little as motion.
JITTER = 0.02
#: The heights of a hand above its shoulder, in body sizes, for each of which its votes are counted apart.
HEIGHTS = np.array([-0.45, -0.05, 0.35])


def _unit(values: NDArray) -> NDArray:
    return values / (np.linalg.norm(values) + 1e-6)


def _covariance(pose: NDArray) -> NDArray:
    """How head, hands, feet, elbows, the hands' velocity and time vary together, as a matrix logarithm."""
    hands = pose[:, body.HANDS]
    series = np.column_stack(
        [pose[:, :21], 8 * np.diff(hands, axis=0, prepend=hands[:1]), np.linspace(-0.3, 0.3, len(pose))]
    )
    values, vectors = np.linalg.eigh(np.cov(series.T, bias=True))
    return ((vectors * np.log(np.abs(values) + 1e-3)) @ vectors.T)[np.triu_indices(len(values))]


def _votes_by_height(pose: NDArray, votes: NDArray) -> NDArray:
    height = np.clip(pose[:, body.HANDS][:, 1::3], HEIGHTS[0], HEIGHTS[-1])
    nearness = np.maximum(1 - np.abs(height[..., None] - HEIGHTS) / (HEIGHTS[1] - HEIGHTS[0]), 0)
    return np.einsum("thk,thd->hkd", nearness, votes.reshape(len(votes), body.MOVERS, -1)[:, 2:4])


def blocks(pose: NDArray, votes: NDArray) -> list[NDArray]:
    """Several flat views of a clip, which err differently. Both arguments are (T, C), from `body.rows`."""
    speed = body.lengths(pose[:, body.SPEEDS])
    motion = np.cumsum(speed**2 / (speed + JITTER) + 1e-6)
    shares = np.concatenate([np.linspace(0.02, 0.98, SAMPLES), np.linspace(0, 1, PARTS + 1)])
    moments = np.interp(shares * motion[-1], motion, np.arange(len(pose)))
    path = interpolate(pose[:, : body.SPEEDS.start], moments[:SAMPLES])
    parts = np.maximum(np.diff(interpolate(votes.cumsum(axis=0), moments[SAMPLES:]), axis=0), 0)
    views = (
        path,
        _unit(path - path[0]),
        _unit(np.diff(path, axis=0)),
        _unit(np.sqrt(parts)),
        _unit(np.sqrt(parts.sum(axis=0))),
        _unit(np.sqrt(_votes_by_height(pose, votes))),
        np.stack([pose.mean(axis=0), pose.std(axis=0), pose.min(axis=0), pose.max(axis=0)]),
        _covariance(pose),
    )
    return [view.ravel() for view in views]


def balance(clips: list[list[NDArray]]) -> NDArray:
    """The factors that give each block of the joined `blocks` an equal say, judging by some clips."""
    factors = []
    for block in zip(*clips, strict=True):
        spread = np.std(block, axis=0) + 1e-3
        factor = (spread + np.median(spread)) ** -0.5
        factors.append(factor / np.linalg.norm(factor * spread))
    return np.concatenate(factors, dtype=np.float32)
