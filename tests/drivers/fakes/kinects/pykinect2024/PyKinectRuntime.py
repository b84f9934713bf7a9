"""A stand-in for pykinect2024's runtime, with its traps: unpaired streams, repeats, and `numpy.object`."""

import time
from types import SimpleNamespace

import numpy as np
from stage import WALL, behaviour, frame_period, joint_state, joints, note, photograph

#: Real ids differ only in digits that a double cannot hold.
FIRST_ID = 72057594037927937
#: The body frame from which each slot is taken.
ARRIVALS = {4: 0, 1: 5, 0: 5, 2: 5, 3: 5, 5: 5}


class Joints:
    """A raw pointer."""

    def __init__(self, count):
        self._positions = joints(count)

    def __getitem__(self, index):
        assert 0 <= index < 25
        x, y, z = self._positions[index]
        return SimpleNamespace(Position=SimpleNamespace(x=x, y=y, z=z), TrackingState=joint_state(index))

    def __iter__(self):
        raise MemoryError("a pointer has no end")


class Sensor:
    """The SDK takes a while to see a sensor that it has just opened."""

    def __init__(self):
        self._ready = time.monotonic() + 0.7

    @property
    def IsAvailable(self):
        return behaviour() != "off" and time.monotonic() > self._ready


class PyKinectRuntime:
    def __init__(self, frame_source_types):
        self._types, self._sensor = frame_source_types, Sensor()
        self._mapper = SimpleNamespace(GetDepthCameraIntrinsics=self._lens)
        self._depth = photograph(424, 512)[:, ::-1]
        self._count, self._due, self._bodies = 0, 0.0, None
        self._unread = set()

    def _lens(self):
        values = (364.0, 365.0, 257.0, 208.0) if self._count > 2 else (0.0,) * 4
        names = "FocalLengthX", "FocalLengthY", "PrincipalPointX", "PrincipalPointY"
        return SimpleNamespace(**dict(zip(names, values, strict=True)))

    def _advance(self):
        if time.monotonic() < self._due or behaviour() in ("off", "silent"):
            return
        self._count, self._due = self._count + 1, time.monotonic() + frame_period()
        self._unread = {stream for stream in (8, 16) if self._types & stream}
        if self._types & 32 and "object" in vars(np) and behaviour() != "no bodies":
            bodies = [self._body(slot) for slot in range(6)]
            self._bodies = SimpleNamespace(bodies=bodies, relative_time=9 * 10**11 + self._count * 333_333)

    def _body(self, slot):
        if self._count < ARRIVALS[slot] or (slot != 4 and note(".joints").exists()):
            return SimpleNamespace(is_tracked=False, tracking_id=-1)
        return SimpleNamespace(is_tracked=True, tracking_id=FIRST_ID + slot, joints=Joints(self._count))

    def has_new_depth_frame(self):
        self._advance()
        return 8 in self._unread

    def has_new_body_index_frame(self):
        return 16 in self._unread

    def get_last_depth_frame(self):
        self._unread.discard(8)
        return self._depth.flatten()

    def get_last_body_index_frame(self):
        self._unread.discard(16)
        return np.where(self._depth < WALL, 4, 255).astype(np.uint8).ravel()

    def get_last_body_frame(self):
        return self._bodies

    def close(self):
        self._sensor = None
