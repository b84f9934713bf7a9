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


def _pair(name: str, ends: Sequence[NDArray], starts: Sequence[NDArray]) -> dict[str, NDArray]:
    return {f"{name}:left": ends[0] - starts[0], f"{name}:right": ends[1] - starts[1]}


#: The vectors that are measured. The first MOVERS vote for 3DMTG's directions, the first LIMBS make the
#: pose, and the rest count only by their length.
_NAMED = {
    "pelvis": _PELVIS,
    "head": _HEAD - _PELVIS,
    **_pair("arm", _HANDS, _SHOULDERS),
    **_pair("leg", _ANKLES, _HIPS),
    **_pair("upper arm", _ELBOWS, _SHOULDERS),
    **_pair("thigh", _KNEES, _HIPS),
    **_pair("forearm", _HANDS, _ELBOWS),
    "shoulders": _SHOULDERS[1] - _SHOULDERS[0],
    "hands": _HANDS[1] - _HANDS[0],
    "ankles": _ANKLES[1] - _ANKLES[0],
    **_pair("head to hand", _HANDS, (_HEAD, _HEAD)),
    "up": _CHEST - _PELVIS,
    "right": _HIPS[1] - _HIPS[0] + _SHOULDERS[1] - _SHOULDERS[0],
}
_VECTORS = np.stack(list(_NAMED.values()))


def _indices(*names: str) -> list[int]:
    """Where vectors are in a measurement. The name of a pair stands for the left and the right."""
    return [i for name in names for i, key in enumerate(_NAMED) if key.partition(":")[0] == name]


(SHOULDER_LINE,) = _indices("shoulders")
MOVERS, LIMBS = _indices("forearm")[0], SHOULDER_LINE + 1
HAND_VECTORS = slice(_indices("arm")[0], _indices("arm")[1] + 1)
#: Takes the vectors' lengths to the spans that are reported, and last to the body's size. Trunk, upper arms
#: and forearms, which a seated or half-hidden person still shows, make that about 1 for an adult.
_SPANS = np.eye(len(_VECTORS))[:, _indices("arm", "leg", "hands", "ankles", "head to hand", "head")]
_SPANS[_indices("head", "upper arm", "forearm"), -1] = np.array([1.0, 0.5, 0.5, 0.5, 0.5]) / 1.2
_SPLIT = 3 * len(_VECTORS)
# As plain matrix products, the vectors and their squared lengths cost a fraction of what stacked ones do.
_FLAT_VECTORS, _TRIPLES = np.kron(_VECTORS.T, np.eye(3)), np.kron(np.eye(len(_VECTORS)), np.ones((3, 1)))
#: Where a measurement holds the upward axis, the rightward axis and the size, which fix the body's frame.
BEARING = np.array([*range(_SPLIT - 6, _SPLIT), -1])
#: Where it holds the spans, and how far head and legs rise or hang along the camera's own vertical.
SPANS_AND_RISE = np.array([*range(_SPLIT, _SPLIT + 8), *(3 * i + 1 for i in _indices("head", "leg"))])
#: Where a pose row holds the two hands, and the movers' speeds.
HANDS, SPEEDS = slice(3, 9), slice(-3 - MOVERS, -3)
#: How strongly the camera's own right and up pull on the body's, whose axes are about 0.5 sizes long.
#: People mostly stand upright and face the sensor, and wholly their own frame would hide a lean or a turn.
_PULL_RIGHT, _PULL_UP = 0.4, 0.8
TINY = 1e-6
#: Up to this many skeletons are quicker one by one, in plain floats.
_FEW = 12


def lengths(vectors: NDArray) -> NDArray:
    """The lengths of vectors (..., 3)."""
    return np.sqrt(np.vecdot(vectors, vectors))


def measure(joints: NDArray) -> NDArray:
    """The vectors, in the camera's frame, and the spans of joints (..., 20, 3), flattened to (..., C)."""
    vectors = joints.reshape(*joints.shape[:-2], -1).dot(_FLAT_VECTORS)
    spans = np.sqrt((vectors * vectors).dot(_TRIPLES)).dot(_SPANS)
    return np.concatenate([vectors, spans], axis=-1)


def limbs(measured: NDArray) -> NDArray:
    """The first `LIMBS` vectors (..., LIMBS, 3) of a measurement."""
    return measured[..., : 3 * LIMBS].reshape(*measured.shape[:-1], LIMBS, 3)


def _axes(bearing: Sequence[Any]) -> tuple[Any, ...]:
    """The nine numbers, row by row, of the matrix that takes row vectors to the body's frame and size.

    `bearing` holds seven floats, or seven arrays: plain arithmetic serves both, and for a few skeletons is
    ten times quicker than numpy's cross product and norm.
    """
    ux, uy, uz, rx, ry, rz, size = bearing
    scale = 1 / (size + TINY)
    up = ((ux * ux + uy * uy + uz * uz) ** 0.5 + TINY) ** -1
    ux, uy, uz = ux * up, uy * up, uz * up
    slant = rx * ux + ry * uy + rz * uz
    rx, ry, rz = rx - slant * ux, ry - slant * uy, rz - slant * uz
    right = scale / ((rx * rx + ry * ry + rz * rz) ** 0.5 + TINY)
    rx, ry, rz = rx * right, ry * right, rz * right
    return (
        rx, ux * scale, ry * uz - rz * uy,
        ry, uy * scale, rz * ux - rx * uz,
        rz, uz * scale, rx * uy - ry * ux,
    )  # fmt: skip


def _pulled_axes(bearing: Sequence[Any]) -> tuple[Any, ...]:
    ux, uy, uz, rx, ry, rz, size = bearing
    return _axes((ux, uy + _PULL_UP * size, uz, rx + _PULL_RIGHT * size, ry, rz, size))


def facing(joints: NDArray) -> NDArray:
    """The rotation (3, 3) whose columns are the right, up and back of one pose (20, 3)."""
    return np.array(_axes([*measure(joints)[BEARING[:-1]].tolist(), 1.0]), np.float32).reshape(3, 3)


def frames(measured: NDArray) -> NDArray:
    """For N measurements, the matrices (N, 3, 3) to the body's frame, drawn part of the way to the camera's."""
    bearings = measured.take(BEARING, axis=1)
    if len(bearings) <= _FEW:
        return np.array([_pulled_axes(bearing) for bearing in bearings.tolist()]).reshape(-1, 3, 3)
    return np.stack(_pulled_axes(list(bearings.T)), axis=1).reshape(-1, 3, 3)


def rows(now: NDArray, step: NDArray, turn: NDArray, size: Any) -> tuple[NDArray, NDArray]:
    """One tick's pose and its 3DMTG votes, from a measurement and its change since the tick before.

    `turn` is the matrix of `frames`. The pose holds the limbs, the spans, the movers' speeds and the pelvis's step.
    """
    flat = (*now.shape[:-1], -1)
    steps = limbs(step)[..., :MOVERS, :] @ turn
    pose = (
        (limbs(now)[..., 1:, :] @ turn).reshape(flat),
        now[..., _SPLIT:-1] / (size + TINY),
        lengths(steps),
        steps[..., 0, :],
    )
    return np.concatenate(pose, axis=-1), histograms.votes(steps).reshape(flat)
