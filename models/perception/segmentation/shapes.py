"""Finding outlines that could be people: a head of the right size, over a trunk.

All measures are in metres, and leave room for hair, coats, a side view and cells of 3 cm.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.models.perception.segmentation.grid import Cells
from kinact.models.perception.segmentation.view import View

#: Heads are looked for between these heights, and this far away, in metres.
_HEIGHTS, _RANGE = (0.85, 2.2), 6.5
#: The least height of somebody who is a grown person on their feet, in metres.
STANDING = 1.35

# An outline is sampled on an upright sheet that hangs from the top of the head, at these offsets in metres.
_PITCH = 0.02
_ACROSS = _PITCH * np.arange(-25, 26)
_MIDDLE = len(_ACROSS) // 2
_DOWN = np.array([0.06, 0.1, 0.14, 0.18, 0.22, 0.26, 0.34, 0.42, 0.5, 0.58, 0.75, 1.1, 1.3])
_SKULL, _NECK, _CHEST, _BELLY, _LEGS = slice(0, 2), slice(1, 6), slice(6, 10), 10, slice(11, 13)
#: A body reaches this many metres in front of its face, and behind it.
_ARM, _BACK = 0.7, 0.22
#: Whatever is this far from the face is not the head, though it may be a wall that the head almost touches.
_CLEAR = 0.15


class Head(NamedTuple):
    """The top of a head in level coordinates. `adult` says that the outline has all the measures of an adult."""

    top: NDArray[np.float32]
    adult: bool


def find_heads(view: View, cells: Cells, measure: bool = True) -> list[Head]:
    """The heads among `cells`, highest first. Without `measure`, which takes time, none is `adult`."""
    tops = _centred(view, _tops(view, cells))
    if not len(tops):
        return []
    index, inside = view.stage.locate(_sheet(tops, _DOWN))
    behind = view.points[2].take(index) - tops[:, 2, None, None]
    # The head must stand out from everything, while the trunk may have arms or a desk in front of it.
    skull = _runs(np.abs(behind[:, : _NECK.stop]) < _CLEAR)
    trunk = (cells.take(index) & (behind > -_ARM) & (behind < _BACK))[:, _NECK.stop :]
    body = np.concatenate([skull, _runs(trunk)], axis=1)
    hidden = (~inside | (behind < -_CLEAR))[:, :, _MIDDLE - 4 : _MIDDLE + 5].any(axis=2)
    widths = body.sum(axis=2) * _PITCH

    neck = np.where(hidden & (widths < 0.07), 0.14, widths)[:, _NECK].min(axis=1)
    shoulders = np.minimum(np.median(widths[:, _CHEST], axis=1), widths[:, _CHEST][:, :2].max(axis=1))
    # There is air over shoulders, which a door seen at a slant lacks.
    air = (behind[:, _SKULL.stop, None] - behind[:, _CHEST] > _CLEAR) & body[:, _CHEST]
    likely = (
        (widths[:, _SKULL].max(axis=1) < 0.3)
        & (neck > 0.05)
        & (air.sum(axis=2).max(axis=1) * _PITCH > 0.07)
        & ((widths[:, _CHEST] > 0.17) | hidden[:, _CHEST]).all(axis=1)
        & (shoulders > np.maximum(1.3 * neck, 0.21))
    )
    heads: list[Head] = []
    for i in sorted(np.flatnonzero(likely), key=lambda i: -tops[i, 1]):
        if all(np.hypot(*(tops[i] - head.top)[::2]) > 0.3 for head in heads):
            tall = view.stage.floor is None or tops[i, 1] > STANDING
            adult = measure and tall and _has_adult_measures(body[i], hidden[i]) and _is_curved(view, tops[i])
            heads.append(Head(tops[i], bool(adult)))
    return heads


def _tops(view: View, cells: Cells) -> NDArray[np.float32]:
    """The middles (N, 3) of level stretches of outline that have free space above them."""
    depth = view.depth
    over = np.zeros_like(depth)
    over[2:] = cv2.erode(depth, np.ones((2, 3), np.uint8), anchor=(1, 0))[:-2]
    edge = cells & (over > depth + view.stage.grid.tolerance(depth)) & (depth < _RANGE)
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
    # A fold of a curtain, or a wall under a hole, goes on above.
    index, inside = view.stage.locate(np.add(tops, (0, 0.13, 0)))
    return tops[~inside | (np.abs(view.points[2].take(index) - tops[:, 2]) > _CLEAR)]


def _sheet(tops: NDArray, down: NDArray) -> NDArray[np.float32]:
    """Level points (tops, rows, columns, 3)."""
    offsets = np.zeros((len(down), len(_ACROSS), 3), np.float32)
    offsets[..., 0], offsets[..., 1] = _ACROSS, -down[:, None]
    return tops[:, None, None] + offsets


def _runs(filled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of each row, only the unbroken run through its middle. A gap of two samples is no break."""
    bridged = filled[..., :-3] & filled[..., 3:]
    filled[..., 1:-1] |= filled[..., :-2] & filled[..., 2:]
    filled[..., 1:-2] |= bridged
    filled[..., 2:-1] |= bridged
    left = np.logical_and.accumulate(filled[..., _MIDDLE::-1], axis=-1)
    right = np.logical_and.accumulate(filled[..., _MIDDLE:], axis=-1)
    return np.concatenate([left[..., :0:-1], right], axis=-1)


def _has_adult_measures(body: NDArray[np.bool_], hidden: NDArray[np.bool_]) -> bool:
    """Whether an outline has a head, a neck, a chest under their middle, a belly, and narrower legs."""
    widths = body.sum(axis=1) * _PITCH
    chest = np.median(widths[_CHEST])
    off_centre = abs(body[_CHEST].sum(axis=0) @ _ACROSS) / body[_CHEST].sum()
    return bool(
        0.11 < widths[1] < 0.25
        and max(0.27, 1.6 * widths[_NECK].min()) < chest < 0.7
        and off_centre < 0.12
        and (widths[_BELLY] > 0.2 or hidden[_BELLY])
        and (widths[_LEGS].min() < 0.9 * widths[_CHEST].max() or hidden[_LEGS].all())
    )


def _is_curved(view: View, top: NDArray) -> bool:
    """Whether shoulders slope and the chest bulges. A vase on a cupboard has square shoulders and is plumb."""
    index, _ = view.stage.locate(_sheet(top[None], 0.1 + _PITCH * np.arange(26)))
    behind = view.points[2].take(index[0]) - top[2]
    body = _runs((behind > -0.3) & (behind < _BACK))
    widths = body.sum(axis=1)
    neck = widths[:10].argmin()
    spread = (widths[neck:] - widths[neck]) / max(np.median(widths[14:]) - widths[neck], 1)
    slope = _PITCH * np.count_nonzero(spread[: np.argmax(spread > 0.85)] > 0.2)

    # The breastbone in three bands, of which only the columns with nothing in front of them count.
    front = np.s_[11:, _MIDDLE - 5 : _MIDDLE + 6]
    bands = np.median(behind[front].reshape(3, 5, -1), axis=1)
    clear = (np.abs(bands) < _BACK).all(axis=0)
    return bool(clear.sum() > 3 and slope > 0 and slope + np.median(np.ptp(bands, axis=0)[clear]) > 0.055)
