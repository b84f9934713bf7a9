"""Measures a skeleton in its own frame, so that build, place and much of the view drop out.

The functions take one skeleton or, with a leading axis, many.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg import histograms


def _point(*joints: int) -> NDArray:
    return np.eye(s.JOINTS)[list(joints)].mean(axis=0)


# Trackers disagree on the hip centre and the spine, and hands and feet jitter most: hence these means.
_PELVIS = _point(s.HIP_LEFT, s.HIP_RIGHT)
_CHEST = _point(s.SHOULDER_LEFT, s.SHOULDER_RIGHT)
_HEAD = _point(s.HEAD)
_SHOULDERS = _point(s.SHOULDER_LEFT), _point(s.SHOULDER_RIGHT)
_ELBOWS = _point(s.ELBOW_LEFT), _point(s.ELBOW_RIGHT)
_HANDS = _point(s.WRIST_LEFT, s.HAND_LEFT), _point(s.WRIST_RIGHT, s.HAND_RIGHT)
_HIPS = _point(s.HIP_LEFT), _point(s.HIP_RIGHT)
_KNEES = _point(s.KNEE_LEFT), _point(s.KNEE_RIGHT)
_ANKLES = _point(s.ANKLE_LEFT), _point(s.ANKLE_RIGHT)


def _pair(ends: Sequence[NDArray], starts: Sequence[NDArray]) -> list[NDArray]:
    return [end - start for end, start in zip(ends, starts, strict=True)]


#: The vectors that are measured. The first MOVERS vote for 3DMTG's directions, the first LIMBS make the
#: pose, and the rest count only by their length.
_VECTORS = np.stack(
    [
        _PELVIS,
        _HEAD - _PELVIS,
        *_pair(_HANDS, _SHOULDERS),
        *_pair(_ANKLES, _HIPS),
        *_pair(_ELBOWS, _SHOULDERS),
        *_pair(_KNEES, _HIPS),
        *_pair(_HANDS, _ELBOWS),
        _SHOULDERS[1] - _SHOULDERS[0],
        _HANDS[1] - _HANDS[0],
        _ANKLES[1] - _ANKLES[0],
        *_pair(_HANDS, (_HEAD, _HEAD)),
        _CHEST - _PELVIS,
        _HIPS[1] - _HIPS[0] + _SHOULDERS[1] - _SHOULDERS[0],
    ]
)
MOVERS, LIMBS = 10, 13
#: Takes the vectors' lengths to the spans that are reported, and last to the body's size. Trunk, upper arms
#: and forearms, which a seated or half-hidden person still shows, make that about 1 for an adult.
_SPANS = np.eye(len(_VECTORS))[:, [2, 3, 4, 5, 13, 14, 15, 16, 1]]
_SPANS[[1, 6, 7, 10, 11], -1] = np.array([1.0, 0.5, 0.5, 0.5, 0.5]) / 1.2
_SPLIT = 3 * len(_VECTORS)
#: Where a measurement holds the upward axis, the rightward axis and the size, which fix the body's frame.
BEARING = np.array([*range(_SPLIT - 6, _SPLIT), -1])
#: Where a pose row holds the two hands, and the movers' speeds.
HANDS, SPEEDS = slice(3, 9), slice(-3 - MOVERS, -3)
#: How strongly the camera's own right and up pull on the body's, whose axes are about 0.5 sizes long.
#: People mostly stand upright and face the sensor, and wholly their own frame would hide a lean or a turn.
_PULL_RIGHT, _PULL_UP = 0.4, 0.8
_TINY = 1e-6


def lengths(vectors: NDArray) -> NDArray:
    """The lengths of vectors (..., 3)."""
    return np.sqrt(np.vecdot(vectors, vectors))


def measure(joints: NDArray) -> NDArray:
    """The vectors, in the camera's frame, and the spans of joints (..., 20, 3), flattened to (..., C)."""
    vectors = _VECTORS @ joints
    return np.concatenate([vectors.reshape(*joints.shape[:-2], -1), lengths(vectors).dot(_SPANS)], axis=-1)


def limbs(measured: NDArray) -> NDArray:
    """The first `LIMBS` vectors (..., LIMBS, 3) of a measurement."""
    return measured[..., : 3 * LIMBS].reshape(*measured.shape[:-1], LIMBS, 3)


def axes(bearing: Sequence[Any]) -> NDArray:
    """The matrix (..., 3, 3) that takes row vectors to the body's frame, in units of its size.

    `bearing` holds seven floats, or seven arrays: plain arithmetic serves both, and for one skeleton is ten
    times quicker than numpy's cross product and norm.
    """
    ux, uy, uz, rx, ry, rz, size = bearing
    scale = 1 / (size + _TINY)
    up = ((ux * ux + uy * uy + uz * uz) ** 0.5 + _TINY) ** -1
    ux, uy, uz = ux * up, uy * up, uz * up
    slant = rx * ux + ry * uy + rz * uz
    rx, ry, rz = rx - slant * ux, ry - slant * uy, rz - slant * uz
    right = scale / ((rx * rx + ry * ry + rz * rz) ** 0.5 + _TINY)
    rx, ry, rz = rx * right, ry * right, rz * right
    back = ry * uz - rz * uy, rz * ux - rx * uz, rx * uy - ry * ux
    return np.array([(rx, ry, rz), (ux * scale, uy * scale, uz * scale), back]).T


def frame(bearing: Sequence[Any]) -> NDArray:
    """`axes`, drawn part of the way towards the camera's."""
    ux, uy, uz, rx, ry, rz, size = bearing
    return axes((ux, uy + _PULL_UP * size, uz, rx + _PULL_RIGHT * size, ry, rz, size))


def rows(now: NDArray, step: NDArray, turn: NDArray, size: Any) -> tuple[NDArray, NDArray]:
    """One tick's pose and its 3DMTG votes, from a measurement and its change since the tick before.

    `turn` is the matrix of `frame`. The pose holds the limbs, the spans, the movers' speeds and the pelvis's step.
    """
    flat = (*now.shape[:-1], -1)
    steps = limbs(step)[..., :MOVERS, :] @ turn
    pose = (
        (limbs(now)[..., 1:, :] @ turn).reshape(flat),
        now[..., _SPLIT:-1] / (size + _TINY),
        lengths(steps),
        steps[..., 0, :],
    )
    return np.concatenate(pose, axis=-1), histograms.votes(steps).reshape(flat)
