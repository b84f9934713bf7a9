"""Made-up motions that are none of the taught ones, so that a model can refuse what it was never shown.

They are performed by the skeletons of the training data, lest the model learn to tell bodies apart.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Input
from kinact.drivers.simulator.performer import motion
from kinact.models.descriptors.mtg import body
from kinact.models.descriptors.mtg.body import facing
from kinact.models.descriptors.mtg.bones import (
    ARMS,
    LEGS,
    UPPER_BODY,
    rotation,
    to_bones,
    to_joints,
    unit,
)
from kinact.models.recognition.side import Limbs
from kinact.models.track import RATE, Track
from kinact.models.training.augmentation import wander
from kinact.models.training.dataset import Dataset
from kinact.models.training.ordinary import OrdinaryMotion
from kinact.models.training.similarity import (
    WITHOUT_ARMS,
    distances,
    extent,
    nearest_stretch,
    path,
    signature,
)
from kinact.models.training.simulated import performed
from kinact.models.training.styles import STYLES

#: The shares of negatives that are invented, that are walking or fidgeting, and that are actions played
#: backwards. The rest are near misses.
INVENTED, EVERYDAY, BACKWARDS = 0.35, 0.06, 0.04
#: A common gesture needs only this share of the margin below, and none if it is to be kept beside the taught ones.
TOLD_APART = 0.5
#: A negative must be further from each taught example than this many times the usual distance between the
#: examples of that gesture, a limit that is kept between these shares of the example's own extent.
SPREADS, MARGIN = 1.3, (0.35, 0.75)
#: The margin is at most this many body sizes, or twice that with the arms: else nothing would be unlike a fall.
WIDEST = 0.4
#: A stretch of ordinary motion, which can be warped to fit, keeps this share of that margin. It is compared at
#: every so many ticks, with at most so many examples of each gesture.
WITHIN, STRIDE, MOST_COMPARED = 0.8, 3, 24
#: The starter model's labels that ordinary motion holds. A gesture that it takes for any other, such as a bow,
#: is not in there, and so needs no margin from what is, such as picking something up.
ORDINARY = {"sit_down", "stand_up"}
#: The most ticks of an action that a negative is made from.
LONGEST = 12 * RATE

_DOWN, _FORWARD = np.array([0, -1, 0]), np.array([0, 0, -1])
_SIDES = np.array([-1, 1, 1]), np.array([1, 1, 1])


def make_negatives(dataset: Dataset, count: int, rng: Generator) -> list[Track]:
    """Up to `count` skeleton motions that resemble nothing that the dataset, which has skeletons, teaches."""
    clips = [clip for clip in dataset.clips if clip.track.joints is not None]
    tracks = []
    for kind in rng.random(count):
        clip = clips[int(rng.integers(len(clips)))]
        joints = Track(clip.track.times, clip.track.joints).on_ticks().skeleton[:LONGEST]
        if kind < INVENTED:
            joints = invented(at_rest(joints[0], rng) if rng.random() < 0.7 else joints[0], rng)
        elif kind < INVENTED + EVERYDAY:
            joints = everyday(joints[0], rng)
        elif kind < INVENTED + EVERYDAY + BACKWARDS and clip.loop is None:
            joints = joints[::-1]
        else:
            joints = distorted(joints, dataset.gestures[clip.mark.label].limbs, rng)
        tracks.append(Track(np.arange(len(joints)) / RATE, joints))
    return unlike(dataset, tracks)


def make_common(dataset: Dataset, each: int, rng: Generator) -> list[Track]:
    """So many styles of each common gesture, so that a wave is not given a taught name.

    One that is taught, by whatever name, is left out, unless it is also to be kept under its own.
    """
    taught = dataset.renamed.union(gesture.label for gesture in dataset.gestures)
    poses, made = _poses(dataset, rng), []
    for label, style in STYLES.items():
        if label not in taught or label in dataset.kept:
            bodies = (at_rest(poses[index], rng) for index in rng.integers(len(poses), size=each))
            motions = (performed(style(rng), pose, rng) for pose in bodies)
            tracks = [Track(np.arange(len(joints)) / RATE, joints) for joints in motions]
            share = (
                1.0 if label == BACKGROUND else TOLD_APART * (label in taught or label not in dataset.kept)
            )
            made += unlike(dataset, tracks, share) if dataset.posed else tracks
    return made


def _poses(dataset: Dataset, rng: Generator) -> list[NDArray]:
    """The bodies that are to perform: those of the examples, or else the simulator's."""
    return [c.track.joints[0] for c in dataset.clips if c.track.joints is not None] or [
        motion("stand", rng)[0]
    ]


def make_life(dataset: Dataset, ordinary: OrdinaryMotion, count: int, rng: Generator) -> list[Track]:
    """Up to `count` stretches of ordinary motion in which no taught gesture occurs, as far as skeletons tell."""
    poses = _poses(dataset, rng)
    made = np.array(list(ordinary.samples([poses[i] for i in rng.integers(len(poses), size=count)], rng)))
    distinct = np.ones(count, bool)
    if dataset.posed:
        paths = np.array([path(joints[::STRIDE]) for joints in made])
        for gesture, (parts, taught, margin) in zip(dataset.gestures, _margins(dataset), strict=True):
            if gesture.resembles and ORDINARY.isdisjoint(gesture.resembles):
                continue
            step = len(taught) // MOST_COMPARED + 1
            apart = nearest_stretch(paths[:, :, parts], taught[::step])
            distinct &= (apart > WITHIN * margin[::step]).all(axis=1)
    return [Track(np.arange(len(joints)) / RATE, joints) for joints in made[distinct]]


def _margins(dataset: Dataset) -> Iterator[tuple[Any, NDArray, NDArray]]:
    """For each gesture: the vectors that count, its signatures in those, and how far from each negatives keep."""
    for gesture, taught, spread in zip(dataset.gestures, dataset.signatures, dataset.spreads, strict=True):
        # People do what they like with their arms while they kick or bow.
        parts = slice(None) if gesture.limbs == "arms" or not dataset.posed else WITHOUT_ARMS
        size = np.maximum(extent(taught[:, :, parts]), 0.25 * (gesture.limbs == "arms"))
        yield (
            parts,
            taught[:, :, parts],
            np.minimum(
                np.clip(SPREADS * spread, MARGIN[0] * size, MARGIN[1] * size),
                WIDEST * (1 + (gesture.limbs == "arms")),
            ),
        )


def unlike(dataset: Dataset, tracks: Sequence[Track], share: float = 1.0) -> list[Track]:
    """Those of some motions that keep this share of the margin from every taught gesture."""
    if not tracks:
        return []
    inputs = frozenset[Input]({"skeleton" if dataset.posed else "depth"})
    made, distinct = np.array([signature(track.only(inputs)) for track in tracks]), np.ones(len(tracks), bool)
    for parts, taught, margin in _margins(dataset):
        distinct &= (distances(made[:, :, parts], taught) > share * margin).all(axis=1)
    return [track for track, keep in zip(tracks, distinct, strict=True) if keep]


def _aim(bones: NDArray, limb: slice, upper: NDArray, lower: NDArray) -> None:
    bones[limb] = unit(np.stack([upper, lower, lower])) * body.lengths(bones[limb])[:, None]


def at_rest(pose: NDArray, rng: Generator) -> NDArray:
    """A pose (20, 3) with its arms let down."""
    axes = facing(pose)
    bones = to_bones(pose) @ axes
    for arm, side in zip(ARMS, _SIDES, strict=True):
        _aim(bones, arm, rng.normal((0.2, -1, 0), 0.07) * side, rng.normal((0.05, -1, -0.25), 0.1) * side)
    return to_joints(bones @ axes.T)


def _key(rest: NDArray, parts: str, rng: Generator) -> NDArray:
    """Random bones in the body's frame. `parts`: l and r the arms, m the arms in mirror, k a leg, t the trunk."""
    bones = rest.copy()
    for arm, side, letter in zip(ARMS, _SIDES, "lr", strict=True):
        if letter == "l" or "m" not in parts:
            upper = unit(rng.normal((0.4, -0.3, -0.5), (0.6, 0.7, 0.5)))
            lower = upper + rng.uniform(0, 1.6) * unit(rng.normal((-0.4, 0.6, -0.4), 0.6))
        if letter in parts or "m" in parts:
            _aim(bones, arm, upper * side, lower * side)
    for leg, side, letter in zip(LEGS, _SIDES, "jk", strict=True):
        if letter in parts:
            thigh = unit(_DOWN + rng.normal((0.3, 0.3, -0.5), (0.5, 0.3, 0.7)) * side)
            _aim(bones, leg, thigh, thigh + rng.uniform(0, 1.5) * (_DOWN - _FORWARD))
    if "t" in parts:
        bones[UPPER_BODY] = bones[UPPER_BODY] @ rotation(rng.normal((-0.2, 0, 0), (0.4, 0.5, 0.3)))
    if "h" in parts:
        bones[0] += rng.normal(0, (0.25, 0.12, 0.25))
    return bones


def invented(pose: NDArray, rng: Generator) -> NDArray:
    """A random gesture (T, 20, 3) from `pose` and back: a reach, a path, a shake or a held posture."""
    from scipy.interpolate import PchipInterpolator

    axes = facing(pose)
    rest = to_bones(pose) @ axes
    parts = str(
        rng.choice(
            ["l", "r", "m", "lr", "j", "k", "t", "h"], p=[0.22, 0.26, 0.22, 0.08, 0.05, 0.05, 0.07, 0.05]
        )
    )
    if rng.random() < 0.2:
        parts += str(rng.choice(list("mtthjk")))
    keys = [_key(rest, parts, rng) for _ in range(rng.choice([1, 1, 2, 2, 3, 4]))]
    nearness = rng.uniform(0.3, 1)
    keys = [keys[0] + nearness * (key - keys[0]) for key in keys]
    seconds = rng.uniform(0.25, 0.7, len(keys)).tolist()
    style = rng.random()
    if style < 0.25 and len(keys) > 1:
        repeats = rng.integers(2, 5)
        keys, seconds = keys * repeats, seconds[:1] + [rng.uniform(0.2, 0.5)] * (len(keys) * repeats - 1)
    elif style < 0.55:
        keys, seconds = [*keys, keys[-1]], [*seconds, rng.uniform(0.3, 3)]
    moments = np.cumsum([0, *seconds, rng.uniform(0.35, 0.9)])
    bones = PchipInterpolator(moments, [rest, *keys, rest])(np.arange(0, moments[-1], 1 / RATE))
    bones[:, 1:] = unit(bones[:, 1:]) * body.lengths(rest[1:])[:, None]
    return to_joints(bones @ axes.T).astype(np.float32)


def distorted(joints: NDArray, leading: Limbs | None, rng: Generator) -> NDArray:
    """A near miss of a real action (T, 20, 3): it begins and ends alike, but its `leading` limbs stray between."""
    from scipy.ndimage import gaussian_filter1d

    bones = to_bones(joints)
    length = body.lengths(bones[:, 1:])[..., None]
    away = np.stack([body.lengths(bones[:, limb] - bones[0, limb]).sum(axis=1) for limb in (*ARMS, *LEGS)])
    away *= np.repeat([leading == "arms", leading == "legs"], 2)[:, None]
    busy = away.max(axis=1) >= 0.6 * away.max()
    kind = rng.random()
    if kind < 0.08 or leading is None:  # barely begun
        bones = bones[0] + rng.uniform(0.1, 0.4) * (bones - bones[0])
    elif kind < 0.16:  # one limb stays behind
        limb = (*ARMS, *LEGS)[away.max(axis=1).argmax()]
        bones[:, limb] = bones[0, limb]
    else:
        if kind < 0.5:  # without its detail
            bones = gaussian_filter1d(bones, rng.uniform(3, 8), axis=0, mode="nearest")
        for limb, swing, moves in zip((*ARMS, *LEGS), away, busy, strict=True):
            if moves or (leading == "arms" and limb in ARMS and kind > 0.85):
                swing = swing if moves else away.max(axis=0)
                detour = wander(rng, len(bones), rng.uniform(0.15, 0.9), 2, 3) * rng.random() + rng.normal(
                    0, 0.6, (2, 3)
                )
                detour *= np.minimum(1.5 * swing / (swing.max() + 1e-6), 1)[:, None, None] * rng.uniform(
                    0.4, 1.1
                )
                bones[:, limb] = unit(bones[:, limb]) + detour[:, [0, 1, 1]]
    bones[:, 1:] = unit(bones[:, 1:]) * length
    return to_joints(bones).astype(np.float32)


def everyday(pose: NDArray, rng: Generator) -> NDArray:
    """The simulator's walking or fidgeting (T, 20, 3), with the bone lengths of `pose`."""
    bones = to_bones(motion(str(rng.choice(["walk", "walk", "fidget"])), rng))
    length = body.lengths(to_bones(pose))
    bones[:, 0] *= length[1:].sum() / body.lengths(bones[0, 1:]).sum()
    bones[:, s.SPINE :] = unit(bones[:, s.SPINE :]) * length[s.SPINE :, None]
    return to_joints(bones)
