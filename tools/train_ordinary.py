"""Refits models/training/ordinary.npz to the everyday activities in `KINACT_DATA`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans
from sklearn.utils.extmath import randomized_svd

from kinact.models.descriptors.mtg.bones import mirrored
from kinact.models.track import Track
from kinact.models.training.ordinary import TICKS, WEIGHTS, OrdinaryMotion, encode
from tools.everyday_data import EVERYDAY, ordinary_life

COMPONENTS, AXES = 96, 14
#: The ticks between two excerpts.
STRIDE = 12
#: A component of fewer excerpts is dropped, as it would remember them rather than learn from them.
LEAST = 100


def _excerpts(tracks: Iterable[Track]) -> NDArray:
    """Short clips are held still at both ends. Each excerpt also counts mirrored."""
    vectors = []
    for track in tracks:
        joints = track.on_ticks().skeleton
        joints = np.pad(
            joints, ((max(TICKS + 2 * STRIDE - len(joints), 0) // 2 + 1,) * 2, (0, 0), (0, 0)), "edge"
        )
        for first in range(0, len(joints) - TICKS + 1, STRIDE):
            excerpt = joints[first : first + TICKS]
            vectors += encode(excerpt), encode(mirrored(excerpt))
    return np.array(vectors, np.float32)


def fit_ordinary(sets: Iterable[str]) -> OrdinaryMotion:
    """A model of some of the sets. Rare kinds of motion get more than their share."""
    vectors = _excerpts(example.track for name in sets for example in ordinary_life(name))
    owners = MiniBatchKMeans(COMPONENTS, batch_size=2048, random_state=0).fit_predict(vectors)
    parts = []
    for members in (vectors[owners == k] for k in range(COMPONENTS)):
        if len(members) >= LEAST:
            centred = members - members.mean(axis=0)
            _, sizes, axes = randomized_svd(centred, AXES, random_state=0)
            left = (centred - centred @ axes.T @ axes).std(axis=0)
            parts.append(
                (len(members) ** 0.5, members.mean(axis=0), axes * sizes[:, None] / len(members) ** 0.5, left)
            )
    shares, *arrays = map(np.array, zip(*parts, strict=True))
    return OrdinaryMotion(shares / shares.sum(), *(array.astype(np.float16) for array in arrays))


if __name__ == "__main__":
    np.savez_compressed(WEIGHTS, **fit_ordinary(EVERYDAY)._asdict())
