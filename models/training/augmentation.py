"""The same action as somebody else might do it, seen by another sensor."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg import body
from kinact.models.descriptors.mtg.body import facing
from kinact.models.descriptors.mtg.bones import (
    ARMS,
    LEGS,
    UPPER_BODY,
    mirrored,
    rotation,
    to_bones,
    to_joints,
    unit,
)
from kinact.models.perception.occlusion import SETTLING, resting_bones
from kinact.models.recognition.side import WHOLE_BODY, Limbs
from kinact.models.track import RATE, Track, interpolate

#: The slowest and the fastest pace, as factors.
PACE = (0.5, 2.0)
#: The standard deviations, in degrees, of the sensor's tilt, the body's heading and the sensor's roll.
VIEW = (8.0, 19.0, 2.0)
#: The shares of scenes in which both legs, and in which an arm, are hidden for some or all of the time.
HIDDEN_LEGS, HIDDEN_ARM = 0.3, 0.1
#: A limb hangs while the upward part of its direction is below this.
HANGING = -0.5


def wander(rng: Generator, ticks: int, period: float, *shape: int) -> NDArray:
    """Smooth noise (ticks, *shape) of about unit size that takes a new turn each `period` seconds."""
    position = np.arange(ticks) / (period * RATE) + rng.random()
    return interpolate(rng.standard_normal((int(position[-1]) + 2, *shape), np.float32), position)


def playhead(rng: Generator, seconds: float) -> NDArray:
    """The moments, from 0 to `seconds`, that each tick shows at a random and uneven pace."""
    pace = np.exp(rng.triangular(np.log(PACE[0]), 0, np.log(PACE[1])))
    steps = pace * np.exp(0.2 * wander(rng, int(2 * seconds * RATE / pace) + 2, 0.6)) / RATE
    moments = np.cumsum(steps) - steps[0]
    return np.append(moments[moments < seconds], seconds)


def mirror(track: Track) -> Track:
    """The track with left and right exchanged."""
    return _moved(track, np.diag([-1, 1, 1]), None if track.joints is None else mirrored(track.joints))


def turn(track: Track, rng: Generator) -> Track:
    """The track from another point of view."""
    matrix = rotation(np.radians(rng.normal(0, VIEW)))
    return _moved(track, matrix, None if track.joints is None else track.joints @ matrix)


def _moved(track: Track, matrix: NDArray, joints: NDArray | None) -> Track:
    matrix = matrix.astype(np.float32)
    clouds = track.clouds and [None if cloud is None else cloud @ matrix for cloud in track.clouds]
    return Track(track.times, joints, clouds)


def restyle(joints: NDArray, rng: Generator) -> NDArray:
    """One action (T, 20, 3), larger or smaller, and with each limb aimed a little differently."""
    bones = to_bones(joints)
    length = body.lengths(bones[:, 1:])[..., None]
    aim = bones[:, 1:] / (length + 1e-6)
    size = np.exp(rng.normal(0, 0.13) + rng.normal(0, 0.06, (s.JOINTS - 1, 1))).astype(np.float32)
    # Quick wiggles, such as a wave's, vary far more in size between people than the broad motion does.
    broad = uniform_filter1d(aim, 13, axis=0, mode="nearest")
    aim = broad + (aim - broad) * np.float32(np.exp(rng.normal(0, 0.3)))
    bones[:, 1:] = unit(aim[0] + size * (aim - aim[0])) * length
    bones[:, 0] = bones[0, 0] + size[0] * (bones[:, 0] - bones[0, 0])
    turns = rotation(rng.normal(0, [[0.13], [0.13], [0.13], [0.13], [0.05], [0.05]], (6, 3)))
    forearms = [slice(arm.start + 1, arm.stop) for arm in ARMS]
    for part, matrix in zip((*ARMS, *forearms, *LEGS), turns, strict=True):
        bones[:, part] = bones[:, part] @ matrix
    return to_joints(bones)


def idle_limbs(joints: NDArray, leading: Limbs | None) -> list[Sequence[slice]]:
    """The groups of limbs that take no part in a motion (T, 20, 3) which the `leading` ones carry."""
    if leading != "arms":
        return [ARMS] if leading else []
    spans = [joints[:, limb.start + 1] - joints[:, s.PARENTS[limb.start]] for limb in (*ARMS, *LEGS)]
    limbs = np.stack(spans, 1)
    travel, hanging = np.ptp(limbs, axis=0).sum(axis=1), unit(limbs)[..., 1].max(axis=0) < HANGING
    idle = hanging & (travel < 0.5 * travel[:2].max())
    groups: list[Sequence[slice]] = [[arm] for arm, free in zip(ARMS, idle, strict=False) if free]
    return groups + [LEGS] * bool(idle[2:].all() and np.ptp(joints[:, s.HEAD, 1]) < WHOLE_BODY)


def mix_limbs(joints: NDArray, donor: NDArray, limbs: Iterable[slice], share: float) -> NDArray:
    """A motion (T, 20, 3) in which some limbs point, by this share, as they do in the `donor` motion (T, 20, 3)."""
    bones, given = (
        to_bones(joints),
        to_bones(donor) @ (facing(donor.mean(axis=0)) @ facing(joints.mean(axis=0)).T),
    )
    for limb in limbs:
        aim = (1 - share) * unit(bones[:, limb]) + share * unit(given[:, limb])
        bones[:, limb] = unit(aim) * body.lengths(bones[:, limb])[..., None]
    return to_joints(bones)


def reposture(joints: NDArray, rng: Generator) -> NDArray:
    """A scene (T, 20, 3) in which limbs that take no part may rest otherwise: seated, or an arm bent."""
    bones, axes = to_bones(joints), facing(joints[0])
    from_hip = joints - joints[:, :1]
    reach = np.ptp(from_hip, axis=0).max(axis=1)
    standing = np.ptp(joints[:, s.HEAD, 1]) < 0.2 and reach[[s.KNEE_LEFT, s.KNEE_RIGHT]].max() < 0.25
    if standing and rng.random() < 0.25:
        fold = rng.uniform(0.9, 1.6)
        for leg in LEGS:
            bend = rotation(np.array([(fold, 0, 0), (0, 0, 0)]) @ axes.T + rng.normal(0, 0.2, (2, 3)))
            bones[:, leg.start] = bones[:, leg.start] @ bend[0]
            bones[:, leg.start + 1] = bones[:, leg.start + 1] @ bend[1]
        bones[:, UPPER_BODY] = bones[:, UPPER_BODY] @ rotation(axes[:, 0] * rng.normal(0, 0.12))
    for arm in ARMS:
        if reach[arm.start + 1] < 0.25 and rng.random() < 0.2:
            forearm = slice(arm.start + 1, arm.stop)
            bones[:, forearm] = bones[:, forearm] @ rotation(axes @ rng.normal((0.6, 0, 0), 0.4))
    return to_joints(bones)


def occlude(joints: NDArray, acting: Collection[Limbs | None], rng: Generator) -> NDArray:
    """A scene (T, 20, 3) as `HiddenLimbs` gives it while limbs that do not act are out of sight."""
    hidden = [limb for limb in ARMS if not acting and rng.random() < HIDDEN_ARM]
    if "legs" not in acting and rng.random() < HIDDEN_LEGS / (1 + (None in acting)):
        hidden += LEGS
    if not hidden:
        return joints
    bones = to_bones(joints)
    first, last = sorted(np.clip(rng.integers(-len(joints), 2 * len(joints), 2), 0, len(joints) - 1))
    held = bones[first].copy() if first else resting_bones(joints[0])
    settling = np.exp(-np.arange(len(joints) - last, dtype=np.float32) / (SETTLING * RATE))[:, None, None]
    for limb in hidden:
        bones[last:, limb] += settling * (held[limb] - bones[last, limb])
        bones[first:last, limb] = held[limb]
    return to_joints(bones)


def rebuild(joints: NDArray, rng: Generator) -> NDArray:
    """A scene (T, 20, 3) by a body of other proportions, whose joints another tracker places."""
    stretch = rng.normal(0, 0.06, s.JOINTS)
    bones = to_bones(joints) * np.exp(stretch + stretch[list(s.MIRRORED)], dtype=np.float32)[:, None]
    bones[:, 0] = joints[:, 0]
    return to_joints(bones) + rng.normal(0, 0.012, (s.JOINTS, 3)).astype(np.float32)


def degrade(joints: NDArray, rng: Generator) -> NDArray:
    """A scene (T, 20, 3) with a tracker's drift, jitter and glitches, and perhaps with fewer frames."""
    ticks = len(joints)
    joints = joints + rng.uniform(0, 0.015) * wander(rng, ticks, 0.5, s.JOINTS, 3)
    joints += np.float32(0.012 * rng.random() ** 2) * rng.standard_normal(joints.shape, np.float32)
    for _ in range(rng.poisson(0.3 * ticks / RATE)):
        first, limb = rng.integers(ticks), (*ARMS, *LEGS)[rng.integers(4)]
        joints[first : first + rng.integers(1, 5), limb.start + rng.integers(2) : limb.stop] += rng.normal(
            0, 0.08, 3
        )
    if rng.random() < 0.3:
        kept = np.flatnonzero((np.arange(ticks) % rng.integers(1, 4) == 0) & (rng.random(ticks) > 0.15))
        if len(kept):
            joints = interpolate(joints[kept], np.interp(np.arange(ticks), kept, np.arange(len(kept))))
    return joints.astype(np.float32)
