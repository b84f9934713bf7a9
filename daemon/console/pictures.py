"""Frames in the form that the browser draws."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame

#: Blue, green and red of the room, and of each person by id. static/js/colours.js has the same for people.
ROOM = (172, 140, 118)
PEOPLE = ((191, 212, 45), (36, 191, 251), (250, 139, 167), (182, 114, 244), (250, 165, 96), (53, 230, 163))
#: The room fades from full brightness to its darkest between these distances, in millimetres.
NEAR, FAR = 500, 7000
#: Pictures are thinned to at most this many columns.
WIDTH = 640


def millimetres(points: NDArray | None) -> list[int] | None:
    """Points (..., 3) in metres as one flat list."""
    return None if points is None else np.rint(points * 1000).astype(int).ravel().tolist()


def poses(frames: Iterable[Frame]) -> list[dict[str, Any]]:
    """The time and the skeletons of each frame."""
    return [
        {
            "time": float(frame.time),
            "people": [
                {"id": int(person.id), "joints": millimetres(person.joints)}
                for person in frame.people
                if person.joints is not None
            ],
        }
        for frame in frames
    ]


def depth_picture(frame: Frame) -> dict[str, Any] | None:
    """A JPEG of the depth image in relief with its people tinted, and the lens in shares of its size."""
    if frame.depth is None or (lens := frame.intrinsics) is None:
        return None
    import cv2

    cv2.setNumThreads(0)
    height, width = frame.depth.shape
    depth: NDArray = frame.depth
    if not lens.metric:
        depth = cv2.normalize(depth, depth.copy(), 0, FAR // 2, cv2.NORM_MINMAX)
    step = -(-width // WIDTH)
    shade = _shade(np.ascontiguousarray(depth[::step, ::step]))
    picture = cv2.merge([cv2.convertScaleAbs(shade, alpha=channel / 255) for channel in ROOM])
    for person in frame.people if step == 1 else ():
        if (mask := person.mask) is not None:
            patch = np.s_[
                mask.top : mask.top + mask.pixels.shape[0], mask.left : mask.left + mask.pixels.shape[1]
            ]
            tint = np.array(PEOPLE[(person.id - 1) % len(PEOPLE)]) / 255
            picture[patch][mask.pixels] = shade[patch][mask.pixels, None] * tint
    return {
        "time": float(frame.time),
        "jpeg": cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes(),
        "lens": [
            float(share) for share in (lens.fx / width, lens.fy / height, lens.cx / width, lens.cy / height)
        ],
    }


def _shade(depth: NDArray) -> NDArray:
    """Brightness as uint8: less with distance, and less again on surfaces that turn away from the sensor."""
    import cv2

    fade = cv2.convertScaleAbs(np.minimum(depth, FAR), alpha=-200 / (FAR - NEAR), beta=230)
    smooth = cv2.blur(depth.astype(np.float32), (3, 3))
    slope = np.abs(cv2.Sobel(smooth, cv2.CV_32F, 1, 0)) + np.abs(cv2.Sobel(smooth, cv2.CV_32F, 0, 1))
    relief = 0.45 + 0.55 / (1 + 12 * slope / (smooth + 1))
    return np.where(depth > 0, fade * relief, 14).astype(np.uint8)
