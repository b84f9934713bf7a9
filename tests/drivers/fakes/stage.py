"""What every fake sensor sees, and the file through which a test tells it how to behave."""

import os
from pathlib import Path

import numpy as np

WALL, BODY, HAND = 3000, 2000, 1500


def behaviour():
    return Path(os.environ["FAKE_KINECT"]).read_text()


def photograph(rows, columns):
    """Millimetres, unmirrored: someone faces us and holds out the right hand, which is on our left."""
    depth = np.full((rows, columns), WALL, np.uint16)
    depth[rows // 5 :, columns * 2 // 5 : columns * 3 // 5] = BODY
    depth[rows // 4 : rows // 3, columns // 5 : columns * 2 // 5] = HAND
    return depth


def joint(index):
    """A joint in the SDKs' camera space. Its height tells its index, and the right hand is held out."""
    return {7: -0.2, 11: 0.45}.get(index, 0.0), index / 100, 2.0
