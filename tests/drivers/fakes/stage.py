"""What every fake sensor sees, and the files through which a test tells it how to behave."""

import os
import zlib
from functools import cache
from pathlib import Path

import numpy as np

WALL, BODY, HAND = 3000, 2000, 1500


def note(suffix=""):
    return Path(os.environ["FAKE_KINECT"] + suffix)


def behaviour():
    return note().read_text().strip()


def serials():
    """Two, which no other test has: a sensor's lock holds for the whole machine."""
    return [f"{zlib.crc32(bytes(note())):010}0{number}" for number in (1, 2)]


def photograph(rows, columns):
    """Millimetres, unmirrored: someone faces us and holds out the right hand, which is on our left."""
    depth = np.full((rows, columns), WALL, np.uint16)
    depth[rows // 5 :, columns * 2 // 5 : columns * 3 // 5] = BODY
    depth[rows // 4 : rows // 3, columns // 5 : columns * 2 // 5] = HAND
    return depth


def image(count, rows, columns):
    """The unmirrored image of this number: from the test's film, which loops, or else the photograph."""
    film = _depth_film()
    return photograph(rows, columns) if film is None else np.array(film[count % len(film)])


def joints(count):
    """(25, 3) in the SDKs' camera space. Without a film, height tells the index, and the right hand is out."""
    if note(".joints").exists():
        film = np.fromfile(note(".joints"), np.float32).reshape(-1, 25, 3)
        return film[count % len(film)]
    return np.array([({7: -0.2, 11: 0.45}.get(index, 0), index / 100, 2) for index in range(25)])


def joint_state(index):
    return 2 if note(".joints").exists() else {15: 0, 19: 1}.get(index, 2)


def frame_period():
    """A film plays at its own pace. Otherwise the frames come faster than their clock says."""
    return 1 / 30 if note(".joints").exists() or note(".npy").exists() else 1 / 120


@cache
def _depth_film():
    return np.load(note(".npy"), mmap_mode="r") if note(".npy").exists() else None
