"""Kinect v2 on Windows: SDK 2.0, through the pykinect2024 fork of PyKinect2."""

import time
from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np

from kinact.drivers.errors import KinactError, install_command
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.sensors.bodies import Body, BodyIds
from kinact.drivers.sensors.driver import Driver, require_module
from kinact.drivers.sensors.optics import KINECT2, KINECT2_SHAPE
from kinact.drivers.skeleton import FROM_KINECT2

SOURCE_DEPTH, SOURCE_BODY_INDEX, SOURCE_BODY = 8, 16, 32
TICKS_PER_SECOND = 10_000_000
#: The binding cannot be waited on, so it is asked this often, in seconds.
POLL = 0.003
#: An image that is this many seconds older than the bodies no longer belongs to them.
STALE = 0.3


class Sdk2(Driver):
    """Depth, masks and up to six skeletons. The SDK serves one sensor, to any number of programs."""

    source, title, name = "kinect2", "Kinect v2", "Kinect v2 (SDK 2.0)"
    platforms = ("win32",)
    inputs = frozenset({"skeleton", "depth"})
    #: The SDK calls a healthy sensor unavailable for up to 10 s after it is opened.
    slow_to_appear = True

    def check_library(self) -> None:
        require_module("pykinect2024", f"Install the Kinect SDK 2.0, then run: {install_command('kinect2')}")

    def attached(self) -> bool:
        return bool(self._runtime._sensor.IsAvailable)

    def frames(self) -> Generator[Frame | str]:
        ids, ticks = BodyIds(), None
        depth = owners = intrinsics = None
        depth_came = owners_came = -STALE
        with closing(self._runtime) as runtime:
            while True:
                time.sleep(POLL)
                now = time.monotonic()
                if runtime.has_new_depth_frame():
                    depth, depth_came = runtime.get_last_depth_frame().reshape(KINECT2_SHAPE), now
                if runtime.has_new_body_index_frame():
                    owners, owners_came = runtime.get_last_body_index_frame().reshape(KINECT2_SHAPE), now
                latest = runtime.get_last_body_frame()
                if depth is None or now - depth_came > STALE:
                    yield "no depth arrives. Check the cable, the power supply and the USB 3 port."
                elif latest is None or latest.relative_time == ticks:
                    yield "depth arrives, but no bodies. Body tracking needs a DirectX 11 graphics card."
                elif owners is None or now - owners_came > STALE:
                    yield "depth and bodies arrive, but no body masks. Restart the Kinect Monitor service."
                else:
                    ticks, intrinsics = latest.relative_time, intrinsics or _intrinsics(runtime)
                    bodies = [_body(slot, body) for slot, body in enumerate(latest.bodies) if body.is_tracked]
                    people = ids.people(bodies, owners)
                    yield Frame(
                        ticks / TICKS_PER_SECOND, people, depth, intrinsics or KINECT2, segmented=True
                    )

    @cached_property
    def _runtime(self) -> Any:
        # Without this alias, which numpy dropped, the binding loses every body frame in a bare `except`.
        np.object = object  # type: ignore[attr-defined]  # noqa: NPY001
        try:
            from pykinect2024.PyKinectRuntime import PyKinectRuntime

            return PyKinectRuntime(SOURCE_DEPTH | SOURCE_BODY_INDEX | SOURCE_BODY)
        except (ImportError, OSError) as error:
            raise KinactError(f"pykinect2024 does not load: {error}. Install the Kinect SDK 2.0.") from error


def _body(slot: int, body: Any) -> Body:
    joints = [body.joints[index] for index in FROM_KINECT2]  # A bare pointer: iterating it never ends.
    positions = [(joint.Position.x, joint.Position.y, joint.Position.z) for joint in joints]
    return Body(body.tracking_id, slot, np.array(positions), np.array([j.TrackingState for j in joints]))


def _intrinsics(runtime: Any) -> Intrinsics | None:
    """The unit's own lens, which reads as zeros until the SDK has fetched it."""
    lens = runtime._mapper.GetDepthCameraIntrinsics()
    if not lens.FocalLengthX:
        return None
    return Intrinsics(lens.FocalLengthX, lens.FocalLengthY, lens.PrincipalPointX, lens.PrincipalPointY)
