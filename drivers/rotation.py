"""Frames of a sensor that is mounted on its side or upside down."""

from dataclasses import replace
from typing import Literal

import numpy as np

from kinact.drivers.frame import Frame

#: Degrees that a sensor is turned clockwise, as seen from behind it.
Rotation = Literal[0, 90, 180, 270]
ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)


def upright(frame: Frame, rotation: int) -> Frame:
    """The frame as a level sensor would have seen it. An SDK's bodies are dropped: it expects heads on top."""
    depth, lens = frame.depth, frame.intrinsics
    if not rotation or depth is None or lens is None:
        return frame
    for _ in range(rotation // 90):
        lens = replace(lens, fx=lens.fy, fy=lens.fx, cx=lens.cy, cy=depth.shape[1] - 1 - lens.cx)
        depth = np.rot90(depth)
    return replace(frame, people=(), depth=np.ascontiguousarray(depth), intrinsics=lens, segmented=False)
