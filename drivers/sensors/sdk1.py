"""Kinect v1 on Windows: SDK 1.8, through ctypes. The layouts and method slots follow NuiSensor.h."""

import ctypes as c
from collections.abc import Generator
from contextlib import ExitStack
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.sensors.bodies import Body, BodyIds
from kinact.drivers.sensors.driver import WAIT, Driver
from kinact.drivers.sensors.optics import nominal_intrinsics
from kinact.drivers.skeleton import JOINTS

# Slots in the method tables of INuiSensor and INuiFrameTexture.
RELEASE, INITIALIZE, SHUTDOWN, OPEN_STREAM, NEXT_IMAGE, RELEASE_IMAGE = 2, 3, 4, 6, 9, 10
ENABLE_SKELETONS, NEXT_SKELETONS, STATUS = 16, 19, 26
LOCK_RECT, UNLOCK_RECT = 5, 7

USES_DEPTH_AND_PLAYER, USES_SKELETON = 0x01, 0x08
IMAGE_DEPTH_AND_PLAYER, RESOLUTION_320X240, BUFFERED_IMAGES = 0, 1, 2
SHAPE = (240, 320)
#: A pixel's lowest bits hold its player, counted from 1, and the rest millimetres.
PLAYER_BITS = 3
POSITION_ONLY, TRACKED = 1, 2

OK, FALSE, NO_FRAME_YET = 0, 1, 0x83010001
FAILURES = {
    0x8007048F: "the sensor was disconnected.",
    0x83010014: "the sensor was disconnected.",
    0x80070015: "the sensor is not ready. Check its power supply.",
    0x83010015: "part of the sensor is not connected. Check its power supply.",
    0x8301027F: "the sensor has no power. Plug in its power supply.",
    0x83010009: "another program is using the sensor. Close that program.",
    0x83010006: "the SDK does not take this for a genuine Kinect. Use libfreenect on Linux or macOS.",
    0x83010007: "its USB controller has too little bandwidth. Give it a controller of its own.",
    0x83010008: "the runtime does not support this model. An Xbox 360 Kinect needs the whole SDK 1.8.",
    0x830100AA: "the SDK's skeleton tracker is busy. Close other programs that use a Kinect.",
}


class Sdk1Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[driver.sdk1]` table."""

    #: Which of several sensors, counted from 0.
    index: Annotated[int, msgspec.Meta(ge=0, lt=64)] = 0


class _Skeleton(c.Structure):
    _fields_ = (
        ("state", c.c_int32),
        ("tracking_id", c.c_uint32),
        ("enrolment_and_user", c.c_uint32 * 2),
        ("position", c.c_float * 4),
        ("joints", c.c_float * 4 * JOINTS),
        ("joint_states", c.c_int32 * JOINTS),
        ("clipped", c.c_uint32),
    )


class _SkeletonFrame(c.Structure):
    _fields_ = (
        ("milliseconds", c.c_int64),
        ("number_and_flags", c.c_uint32 * 2),
        ("floor_and_gravity", c.c_float * 8),
        ("skeletons", _Skeleton * 6),
    )


class _ImageFrame(c.Structure):
    _fields_ = (
        ("milliseconds", c.c_int64),
        ("number_type_resolution", c.c_int32 * 3),
        ("texture", c.c_void_p),
        ("flags_and_view", c.c_int32 * 4),
    )


class _LockedRect(c.Structure):
    _fields_ = (("pitch", c.c_int32), ("size", c.c_int32), ("bits", c.c_void_p))


class Sdk1(Driver):
    """Depth at 320x240, masks for up to six people, and skeletons for two of them."""

    source, title, name = "kinect1", "Kinect v1", "Kinect v1 (SDK 1.8)"
    platforms = ("win32",)
    table, Config = "sdk1", Sdk1Config
    inputs = frozenset({"skeleton", "depth"})

    def check_library(self) -> None:
        self._load()

    def attached(self) -> bool:
        count = c.c_int()
        _check(self._load().NuiGetSensorCount(c.byref(count)))
        self.serial = str(self.config.index)
        return bool(count.value > self.config.index)

    def frames(self) -> Generator[Frame | str]:
        ids, intrinsics, skeletons = BodyIds(), nominal_intrinsics(SHAPE), _SkeletonFrame()
        with ExitStack() as stack:
            sensor, stream = self._open(stack)
            while True:
                tracked = _arrived(_call(sensor, NEXT_SKELETONS, int(WAIT * 1000), c.byref(skeletons)))
                # Skeletons are made from an image, so theirs is already waiting, as the newest.
                packed = None
                while (newer := _next_image(sensor, stream)) is not None:
                    packed = newer
                if packed is None:
                    _check(_call(sensor, STATUS))
                    yield "no depth arrives. Check the power supply, or try another USB port."
                elif not tracked:
                    yield "depth arrives, but no bodies. Close other programs that use the sensor."
                else:
                    depth, owners = np.divmod(packed, np.uint16(1 << PLAYER_BITS))
                    people = ids.people(_bodies(skeletons), owners)
                    yield Frame(skeletons.milliseconds / 1000, people, depth, intrinsics, segmented=True)

    def _load(self) -> Any:
        try:
            return c.WinDLL("Kinect10.dll")  # type: ignore[attr-defined, unused-ignore]
        except OSError as error:
            raise KinactError("Kinect10.dll is missing. Install the Kinect for Windows SDK 1.8.") from error

    def _open(self, stack: ExitStack) -> tuple[c.c_void_p, c.c_void_p]:
        sensor, stream = c.c_void_p(), c.c_void_p()
        _check(self._load().NuiCreateSensorByIndex(self.config.index, c.byref(sensor)))
        stack.callback(_call, sensor, RELEASE)
        _check(_call(sensor, STATUS))
        _check(_call(sensor, INITIALIZE, USES_DEPTH_AND_PLAYER | USES_SKELETON))
        stack.callback(_call, sensor, SHUTDOWN)
        _check(_call(sensor, ENABLE_SKELETONS, None, 0))
        kind = IMAGE_DEPTH_AND_PLAYER, RESOLUTION_320X240
        _check(_call(sensor, OPEN_STREAM, *kind, 0, BUFFERED_IMAGES, None, c.byref(stream)))
        return sensor, stream


def _call(interface: c.c_void_p, slot: int, *arguments: Any) -> int:
    """Call a COM method and return its HRESULT. Integers go as DWORDs, and all else as pointers."""
    table = c.cast(interface, c.POINTER(c.POINTER(c.c_void_p)))[0]
    types = (c.c_uint32 if isinstance(argument, int) else c.c_void_p for argument in arguments)
    convention = getattr(c, "WINFUNCTYPE", c.CFUNCTYPE)
    return int(convention(c.c_uint32, c.c_void_p, *types)(table[slot])(interface, *arguments))


def _check(result: int) -> None:
    result &= 0xFFFFFFFF
    if result >= 0x80000000:
        raise KinactError(FAILURES.get(result, f"the SDK reports error {result:#010x}. Replug the sensor."))


def _arrived(result: int) -> bool:
    if result not in (FALSE, NO_FRAME_YET):
        _check(result)
    return result == OK


def _next_image(sensor: c.c_void_p, stream: c.c_void_p) -> NDArray[np.uint16] | None:
    image, rect = _ImageFrame(), _LockedRect()
    if not _arrived(_call(sensor, NEXT_IMAGE, stream, 0, c.byref(image))):
        return None
    with ExitStack() as stack:
        stack.callback(_call, sensor, RELEASE_IMAGE, stream, c.byref(image))
        texture = c.c_void_p(image.texture)
        _check(_call(texture, LOCK_RECT, 0, c.byref(rect), None, 0))
        stack.callback(_call, texture, UNLOCK_RECT, 0)
        if not rect.pitch:  # The SDK's way of saying that the buffer holds nothing.
            return None
        rows = np.frombuffer(c.string_at(rect.bits, rect.size), np.uint16).reshape(-1, rect.pitch // 2)
        return rows[:, : SHAPE[1]]


def _bodies(frame: _SkeletonFrame) -> list[Body]:
    bodies = []
    for player, skeleton in enumerate(frame.skeletons, start=1):
        if skeleton.state == TRACKED:
            joints, states = np.array(skeleton.joints)[:, :3], np.array(skeleton.joint_states)
            bodies.append(Body(skeleton.tracking_id, player, joints, states))
        elif skeleton.state == POSITION_ONLY:
            bodies.append(Body(skeleton.tracking_id, player, centre=np.array(skeleton.position[:3])))
    return bodies
