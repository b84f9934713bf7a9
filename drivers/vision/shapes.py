"""Telling people from things by their shape: a head of the right size, over a trunk."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.vision.grid import Cells, tolerance
from kinact.drivers.vision.view import View

#: Heads are looked for between these heights, from a seated adult's or a child's up, and this far, in metres.
_HEIGHTS, _RANGE = (0.85, 2.2), 6.5
#: The least height of somebody who is a grown person on their feet, in metres.
STANDING = 1.35

# An outline is sampled on an upright sheet that hangs from the top of the head, at these offsets in metres.
_PITCH = 0.02
_ACROSS = _PITCH * np.arange(-25, 26)
_MIDDLE = len(_ACROSS) // 2
_DOWN = np.array([0.06, 0.1, 0.14, 0.18, 0.22, 0.26, 0.34, 0.42, 0.5, 0.58, 0.7, 0.85, 1.0, 1.15, 1.3])
_SKULL, _NECK, _CHEST, _LOWER = slice(0, 2), slice(1, 6), slice(6, 10), slice(10, None)


class Head(NamedTuple):
    """The top of a head in level coordinates. `certain` says that the shape leaves no doubt without movement."""

    top: NDArray[np.float32]
    certain: bool


def find_heads(view: View, cells: Cells) -> list[Head]:
    """The heads among `cells`, highest first."""
    tops = _centred(view, _tops(view, cells))
    if not len(tops):
        return []
    index, inside = view.stage.locate(_sheet(tops, _DOWN))
    behind = view.points[2].take(index) - tops[:, 2, None, None]
    # The head must stand out from everything, while the trunk may have arms or a desk in front of it.
    skull = _runs((behind[:, :6] > -0.25) & (behind[:, :6] < 0.15))
    trunk = _runs((cells.take(index) & (behind > -0.7) & (behind < 0.3))[:, 6:])
    body = np.concatenate([skull, trunk], axis=1)
    hidden = (~inside | (behind < -0.25))[:, :, _MIDDLE]
    widths = body.sum(axis=2) * _PITCH

    chest, neck = np.median(widths[:, _CHEST], axis=1), widths[:, _NECK].min(axis=1)
    likely = (
        (widths[:, _SKULL].max(axis=1) < 0.3)
        & (neck > 0.05)
        & ((widths[:, _CHEST] > 0.17) | hidden[:, _CHEST]).all(axis=1)
        & (chest > 1.3 * neck)
        & (chest > 0.21)
    )
    heads: list[Head] = []
    for i in sorted(np.flatnonzero(likely), key=lambda i: -tops[i, 1]):
        if all(np.hypot(*(tops[i] - head.top)[::2]) > 0.3 for head in heads):
            tall = view.stage.floor is None or tops[i, 1] > STANDING
            heads.append(Head(tops[i], bool(tall and _is_standing_body(body[i], behind[i], hidden[i]))))
    return heads


def _tops(view: View, cells: Cells) -> NDArray[np.float32]:
    """The middles (N, 3) of level stretches of outline that have free space above them."""
    depth = view.depth
    over = np.zeros_like(depth)
    over[2:] = cv2.erode(depth, np.ones((2, 3), np.uint8), anchor=(1, 0))[:-2]
    edge = cells & (over > depth + tolerance(depth)) & (depth < _RANGE)
    if view.stage.floor is not None:
        edge &= (view.points[1] > _HEIGHTS[0]) & (view.points[1] < _HEIGHTS[1])
    starts, ends = np.flatnonzero(np.diff(edge.ravel(), prepend=False, append=False)).reshape(-1, 2).T
    return view.points.reshape(3, -1)[:, (starts + ends - 1) // 2].T


def _centred(view: View, tops: NDArray) -> NDArray[np.float32]:
    """Those of `tops` with something as wide as a head under them, moved over the front of its middle."""
    index, _ = view.stage.locate(_sheet(tops, _DOWN[1:2]))
    away = view.points[2].take(index[:, 0])
    behind = away - tops[:, 2:]
    face = _runs((behind > -0.3) & (behind < 0.1))
    count = face.sum(axis=1)
    keep = (count * _PITCH > 0.09) & (count * _PITCH < 0.3)
    tops, face, count = tops[keep], face[keep], count[keep]
    tops[:, 0] += face @ _ACROSS / count
    tops[:, 2] = (face * away[keep]).sum(axis=1) / count
    return tops


def _sheet(tops: NDArray, down: NDArray) -> NDArray[np.float32]:
    """Level points (tops, rows, columns, 3)."""
    offsets = np.zeros((len(down), len(_ACROSS), 3), np.float32)
    offsets[..., 0], offsets[..., 1] = _ACROSS, -down[:, None]
    return tops[:, None, None] + offsets


def _runs(filled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of each row, only the unbroken run through its middle. A gap of one sample is no break."""
    filled[..., 1:-1] |= filled[..., :-2] & filled[..., 2:]
    left = np.logical_and.accumulate(filled[..., _MIDDLE::-1], axis=-1)
    right = np.logical_and.accumulate(filled[..., _MIDDLE:], axis=-1)
    return np.concatenate([left[..., :0:-1], right], axis=-1)


def _is_standing_body(body: NDArray[np.bool_], behind: NDArray, hidden: NDArray[np.bool_]) -> bool:
    """Whether an outline has an adult's measures, and is not a vase on a cupboard."""
    widths = body.sum(axis=1) * _PITCH
    chest = np.median(widths[_CHEST])
    if not (0.11 < widths[1] < 0.25 and 0.27 < chest < 0.7 and chest > 1.6 * widths[_NECK].min()):
        return False
    if widths[_LOWER][0] < 0.2 and not hidden[_LOWER][0]:
        return False
    off_centre = abs(body[_CHEST].sum(axis=0) @ _ACROSS) / body[_CHEST].sum()
    # Furniture keeps its width down to the floor, where a body narrows or parts into legs.
    tapers = hidden[-2:].all() or widths[-2:].min() < 0.75 * widths[_CHEST].max()
    return bool(off_centre < 0.09 and tapers and _is_rounded(body[_CHEST], behind[_CHEST]))


def _is_rounded(chest: NDArray[np.bool_], behind: NDArray) -> bool:
    """Whether the samples depart from a plane by more than a sensor's noise, once averaged down the rows."""
    columns = chest.sum(axis=0) > len(chest) / 2
    if columns.sum() < 5:
        return False
    profile = (behind * chest).sum(axis=0)[columns] / chest.sum(axis=0)[columns]
    line = np.polyval(np.polyfit(_ACROSS[columns], profile, 1), _ACROSS[columns])
    return bool(np.std(profile - line) > 0.012)
