"""A stand-in for Kinect10.dll: real method tables, and structures packed by hand at the SDK's offsets."""

import ctypes as c
import os
import struct
import time

import numpy as np
from stage import WALL, behaviour, frame_period, joint_state, joints, note, photograph, serials

from kinact.drivers.sensors.sdk1 import Sdk1
from kinact.drivers.skeleton import FROM_KINECT2

NO_DATA, NOT_CONNECTED, INVALID = 0x83010001, 0x8007048F, 0x80070057
DWORD, POINTER = c.c_uint32, c.c_void_p
STREAM, TRACKED_SLOT, BYSTANDER_SLOT = 0x7F00_0000_1234, 2, 5


class Interface:
    """A COM object. A call to a slot that it does not list ends the process."""

    def __init__(self, methods):
        self._methods = [
            c.CFUNCTYPE(DWORD, POINTER, *types)(lambda _, *arguments, method=method: method(*arguments) or 0)
            for method, *types in (methods.get(slot, [os.abort]) for slot in range(28))
        ]
        self._table = (POINTER * 28)(*(c.cast(method, POINTER) for method in self._methods))
        self._object = POINTER(c.addressof(self._table))
        self.address = c.addressof(self._object)


def put(address, layout, *values):
    c.memmove(address, data := struct.pack(layout, *values), len(data))


class Kinect10:
    def __init__(self):
        depth = photograph(240, 320)[:, ::-1]
        self._pixels = (depth << 3 | np.where(depth < WALL, TRACKED_SLOT + 1, 0)).astype(np.uint16)
        self._pixels[100:200, 10:40] = 3500 << 3 | BYSTANDER_SLOT + 1
        self._flags = self._count = self._waiting = self._lent = 0
        self._texture = Interface({5: [self._lock, DWORD, POINTER, POINTER, DWORD], 7: [self._unlock, DWORD]})
        self._sensor = Interface(
            {
                2: [lambda: 0],
                3: [self._initialize, DWORD],
                4: [lambda: 0],
                6: [self._open_stream, DWORD, DWORD, DWORD, DWORD, POINTER, POINTER],
                9: [self._next_image, POINTER, DWORD, POINTER],
                10: [self._release_image, POINTER, POINTER],
                16: [lambda event, flags: 0 if self._flags & 8 else INVALID, POINTER, DWORD],
                19: [self._next_skeletons, DWORD, POINTER],
                26: [lambda: NOT_CONNECTED if behaviour() == "off" else 0],
            }
        )

    def NuiGetSensorCount(self, count):
        put(count, "i", behaviour() != "off")
        return 0

    def NuiCreateSensorByIndex(self, index, sensor):
        put(sensor, "P", self._sensor.address)
        return 0

    def _initialize(self, flags):
        self._flags = flags
        return int(behaviour(), 16) if behaviour().startswith("0x") else 0

    def _open_stream(self, kind, resolution, flags, limit, event, stream):
        put(stream, "P", STREAM)
        return 0 if self._flags & 1 and (kind, resolution) == (0, 1) and 1 <= limit <= 4 else INVALID

    def _next_skeletons(self, milliseconds, frame):
        time.sleep(frame_period())
        if behaviour() in ("off", "silent"):
            return NO_DATA
        self._count, self._waiting = self._count + 1, 1
        if behaviour() == "no bodies":
            return NO_DATA
        c.memset(frame, 0, 2664)
        put(frame, "q", 5_000_000 + self._count * 33)
        tracked, bystander = (frame + 48 + 436 * slot for slot in (TRACKED_SLOT, BYSTANDER_SLOT))
        put(tracked, "iI", 2, 41)
        positions = joints(self._count)[list(FROM_KINECT2) if note(".joints").exists() else slice(20)]
        put(tracked + 32, "80f", *(value for position in positions for value in (*position, 1)))
        put(tracked + 352, "20i", *map(joint_state, range(20)))
        put(bystander, "iI8x4f", 1, 42, -1.5, 0, 3.5, 1)
        return 0

    def _next_image(self, stream, milliseconds, frame):
        if stream != STREAM or self._lent:
            return INVALID
        if not self._waiting:
            return NO_DATA
        self._waiting, self._lent = 0, 1
        put(frame + 24, "P", self._texture.address)
        return 0

    def _release_image(self, stream, frame):
        self._lent = 0

    def _lock(self, level, rect, region, flags):
        self._buffer = self._pixels.copy()
        put(rect, "iiP", 640, self._buffer.nbytes, self._buffer.ctypes.data)

    def _unlock(self, level):
        self._buffer[:] = 666


class FakedSdk1(Sdk1):
    dll = None

    def attached(self):
        attached = super().attached()
        self.serial = serials()[0]
        return attached

    def _load(self):
        self.dll = self.dll or Kinect10()
        return self.dll
