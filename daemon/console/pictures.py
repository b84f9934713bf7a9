"""Frames in the form that the browser draws."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinact.daemon.console.palette import Palette
from kinact.drivers.frame import Frame, Mask, Person

#: Blue, green and red of the room.
ROOM = (190, 150, 120)
#: People are this bright at most, so that their white skeletons stand out.
TINT = 0.8
#: The room would fade to black at this distance, in millimetres.
FAR = 7500


def millimetres(points: NDArray | None) -> list[int] | None:
    """Points (..., 3) in metres as one flat list."""
    return None if points is None else np.rint(points * 1000).astype(int).ravel().tolist()


def figure(person: Person, colours: Mapping[int, str]) -> dict[str, Any]:
    """Someone's number, colour, skeleton and place."""
    return {
        "id": int(person.id),
        "colour": colours[person.id],
        "joints": millimetres(person.joints),
        "position": millimetres(person.position),
    }


def poses(frames: Iterable[Frame]) -> Iterator[dict[str, Any]]:
    """The time and the people of each frame. Whoever has only pixels also gets the share that has `changed`."""
    palette, masks = Palette(), dict[int, Mask]()
    for frame in frames:
        colours = palette.assign(person.id for person in frame.people)
        before, masks = masks, {p.id: p.mask for p in frame.people if p.mask and p.joints is None}
        changes = {id: {"changed": _changed(before[id], masks[id])} for id in masks.keys() & before.keys()}
        people = [figure(person, colours) | changes.get(person.id, {}) for person in frame.people]
        yield {"time": float(frame.time), "people": people}


def _changed(one: Mask, other: Mask) -> float:
    """The share of two masks' pixels that is in only one of them."""
    corners = np.array([(mask.top, mask.left) for mask in (one, other)])
    corners -= corners.min(axis=0)
    count = np.zeros((corners + np.array([one.pixels.shape, other.pixels.shape])).max(axis=0), np.uint8)
    for (top, left), mask in zip(corners, (one, other), strict=True):
        count[top : top + mask.pixels.shape[0], left : left + mask.pixels.shape[1]] += mask.pixels
    return round(float((count == 1).sum() / max(np.count_nonzero(count), 1)), 3)


def depth_picture(frame: Frame, colours: Mapping[int, str]) -> dict[str, Any] | None:
    """A JPEG of the depth image in relief with its people tinted, and the lens in shares of its size."""
    if frame.depth is None or (lens := frame.intrinsics) is None:
        return None
    import cv2

    height, width = frame.depth.shape
    depth: NDArray = frame.depth
    if not lens.metric:
        depth = cv2.normalize(depth, depth.copy(), 0, FAR // 2, cv2.NORM_MINMAX)
    room, lit = _lighting(depth)
    picture = cv2.merge([cv2.convertScaleAbs(room, alpha=channel / 255) for channel in ROOM])
    for person in frame.people:
        if (mask := person.mask) is not None and person.id in colours:
            patch = np.s_[
                mask.top : mask.top + mask.pixels.shape[0], mask.left : mask.left + mask.pixels.shape[1]
            ]
            tint = np.frombuffer(bytes.fromhex(colours[person.id][1:]), np.uint8)[::-1] * TINT / 255
            picture[patch][mask.pixels] = lit[patch][mask.pixels, None] * tint
    return {
        "time": float(frame.time),
        "jpeg": cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes(),
        "lens": [
            float(share) for share in (lens.fx / width, lens.fy / height, lens.cx / width, lens.cy / height)
        ],
    }


def _smoothed(depth: NDArray) -> NDArray:
    """Half the size, in float32, with small holes closed and most of the noise gone."""
    import cv2

    half = np.ascontiguousarray(depth[::2, ::2])
    closed = cv2.morphologyEx(half, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return cv2.medianBlur(np.where(half > 0, half, closed), 5).astype(np.float32)


def _lighting(depth: NDArray) -> tuple[NDArray, NDArray]:
    """Brightness as uint8 in the shape of `depth`: for the room, which fades with distance, and for people.

    Both are darker where a surface turns away from the sensor.
    """
    import cv2

    z = _smoothed(depth)
    soft = cv2.blur(z, (5, 5))
    slope = (np.abs(cv2.Sobel(soft, cv2.CV_32F, 1, 0)) + np.abs(cv2.Sobel(soft, cv2.CV_32F, 0, 1))) / (z + 1)
    relief = 140 + 115 / (1 + 8 * slope)
    fade = np.where(z > 0, np.clip(1 - z / FAR, 0.15, 1), 0.08)
    room, people = (
        cv2.resize(light.astype(np.uint8), depth.shape[::-1]) for light in (relief * fade, relief)
    )
    return room, people
