"""Negatives drawn as depth, so that a depth branch too learns to keep quiet through walking and strange motions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.drivers.simulator.render_body import Build, draw_capsules, flesh
from kinact.models.descriptors.egti.cloud import person_cloud
from kinact.models.track import RATE, Track

#: A camera that follows the hips at this distance, and has just the pixels that a cloud needs.
DISTANCE, SHAPE = 2.8, (120, 90)
LENS = Intrinsics(115.0, 115.0, 45.0, 65.0)
#: Only each so many ticks are drawn, of a negative's first so many.
STRIDE, LONGEST = 2, 4 * RATE
#: The share of the drawn negatives that are chosen for walking furthest.
WALKS = 0.25


def with_depth(negatives: Sequence[Track], count: int, rng: Generator) -> list[Track]:
    """The skeleton negatives, shuffled, `count` of them with depth."""
    by_travel = sorted(negatives, key=lambda negative: -np.ptp(negative.skeleton[:, 0], axis=0).max())
    walks = int(WALKS * count)
    order = [*by_travel[:walks], *_shuffled(by_travel[walks:], rng)]
    return _shuffled(
        [*(_drawn(negative, Build.random(rng)) for negative in order[:count]), *order[count:]], rng
    )


def _shuffled(tracks: Sequence[Track], rng: Generator) -> list[Track]:
    return [tracks[index] for index in rng.permutation(len(tracks)).tolist()]


def _drawn(negative: Track, build: Build) -> Track:
    negative = negative.between(0, LONGEST / RATE)
    clouds = [None if tick % STRIDE else _cloud(pose, build) for tick, pose in enumerate(negative.skeleton)]
    return replace(negative, clouds=clouds)


def _cloud(pose: NDArray, build: Build) -> NDArray | None:
    metres = np.full(SHAPE, np.inf, np.float32)
    draw_capsules(metres, flesh(pose - pose[0] + (0, 0, DISTANCE), build), LENS)
    body = np.isfinite(metres)
    person = Person(0, mask=Mask(0, 0, body))
    return person_cloud(Frame(0, (person,), np.where(body, 1000 * metres, 0).astype(np.uint16), LENS), person)
