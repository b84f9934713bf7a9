"""Names the examples and gestures that will make a model worse."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.models.motion import landmarks, speed
from kinact.models.track import Track
from kinact.models.training.similarity import distances

#: An example is far off in length at this factor from its gesture's median.
ODD_LENGTH = 3.0
#: It is cut in mid-motion if it begins or ends at this share of its top speed, and the others do not.
ABRUPT = 0.5
#: It is unlike its gesture if it is this many times further from it than the others are.
STRAY = 2.5
#: Two gestures are too alike if their examples are less than this many times as far from the other as from their own.
ALIKE = 1.25


def badly_cut(label: str, names: Sequence[str], clips: Sequence[Track]) -> Iterator[str]:
    """A remark on each of one gesture's examples that is cut unlike the others."""
    if len(clips) < 3:
        return
    seconds = np.array([clip.times[-1] - clip.times[0] for clip in clips])
    speeds = [speed(landmarks(clip)) for clip in clips]
    edges = np.array([np.array([v[:4].max(), v[-3:].max()]) / max(v.max(), 0.5) for v in speeds])
    usual, calm = np.median(seconds), np.median(edges, axis=0) < ABRUPT / 3
    for name, length, abrupt in zip(names, seconds, (edges > ABRUPT) & calm, strict=True):
        if not 1 / ODD_LENGTH < length / usual < ODD_LENGTH:
            yield f"{name} lasts {length:.1f} s, where {label} usually takes {usual:.1f} s. Check how it is cut."
        elif abrupt.any():
            yield f"{name} {'begins' if abrupt[0] else 'ends'} in mid-motion, unlike the rest of {label}. Cut it again."


def misfits(labels: Sequence[str], names: Sequence[str], classes: NDArray, apart: NDArray) -> Iterator[str]:
    """A remark on each example that is unlike its gesture, and on gestures that are too alike.

    `apart` is the matrix of `separation`.
    """
    same = classes[:, None] == classes
    own, other = np.where(same, apart, np.inf).min(axis=1), np.where(same, np.inf, apart).min(axis=1)
    neighbour = classes[apart.argmin(axis=1)]
    for index, label in enumerate(labels):
        mine = np.flatnonzero(classes == index)
        usual = np.median(own[mine])
        for i in mine.tolist() if len(mine) > 2 else ():
            if own[i] > 1.3 * usual and other[i] < own[i] / 2:
                yield f"{names[i]} looks like {labels[neighbour[i]]}, not {label}. Check its label."
            elif own[i] > STRAY * usual + 0.1:
                yield f"{names[i]} is unlike the other examples of {label}. Check it, or add more like it."
        for rival in range(index):
            theirs = np.flatnonzero(classes == rival)
            pair = apart[np.ix_(mine, theirs)]
            across = np.concatenate([pair.min(axis=1), pair.min(axis=0)])
            if min(len(mine), len(theirs)) > 1 and np.median(across / (own[[*mine, *theirs]] + 1e-9)) < ALIKE:
                yield f"{labels[rival]} and {label} are too alike to tell apart well. Change one, or merge them."


def separation(signatures: NDArray, reflections: NDArray, either_side: NDArray) -> NDArray:
    """The distances between examples, infinite to themselves. Those of `either_side` may be mirrored."""
    apart = distances(signatures, signatures)
    as_is, reflected = apart[either_side], distances(reflections, signatures)[either_side]
    apart[either_side] = np.minimum(as_is, reflected)
    np.fill_diagonal(apart, np.inf)
    return apart
