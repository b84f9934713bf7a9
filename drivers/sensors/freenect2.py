"""Kinect v2 on Linux and macOS: libfreenect2, through pylibfreenect2."""

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack
from types import ModuleType
from typing import Any, Literal

import msgspec
import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.sensors.driver import WAIT, Driver, TickClock, require_module
from kinact.drivers.sensors.optics import KINECT2, KINECT2_SHAPE, MAX_DEPTH

#: Fastest first. The binding has a class only for those that were compiled in.
DECODERS = {
    "cuda": "CudaPacketPipeline",
    "opengl": "OpenGLPacketPipeline",
    "opencl": "OpenCLPacketPipeline",
    "cpu": "CpuPacketPipeline",
}
TICKS_PER_SECOND = 8000


class Freenect2Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[driver.freenect2]` table."""

    #: The sensor's serial number, to choose among several.
    serial: str | None = None
    #: What turns the sensor's raw packets into depth. The CPU manages about 8 frames a second.
    decoder: Literal["auto", "cuda", "opengl", "opencl", "cpu"] = "auto"


class Freenect2(Driver):
    """Depth only, freed of the lens's distortion. The colour camera stays off."""

    name = "Kinect v2 (libfreenect2)"
    inputs = frozenset({"depth"})

    def __init__(self, config: Freenect2Config) -> None:
        self._config = config

    def check_library(self) -> None:
        require_module("pylibfreenect2", "Build libfreenect2 and then the binding, as docs/sensors.md shows.")

    def attached(self) -> bool:
        return self._serial(_binding().Freenect2()) is not None

    def frames(self) -> Generator[Frame | str]:
        binding, clock = _binding(), TickClock(TICKS_PER_SECOND)
        decoder = self._decoder(binding)
        bus, listener = binding.Freenect2(), binding.SyncMultiFrameListener(binding.FrameType.Depth)
        # A failed open returns an object that crashes when used, so look first.
        if (serial := self._serial(bus)) is None:
            raise KinactError("the sensor was disconnected.")
        self.name = f"Kinect v2 {serial.decode()} (libfreenect2, {decoder} decoder)"
        silence = (
            f"no depth arrives from the {decoder} decoder. Check the USB 3 link, or set another decoder."
        )

        with ExitStack() as stack:
            device = bus.openDevice(serial, pipeline=getattr(binding, DECODERS[decoder])())
            stack.callback(device.close)
            device.setIrAndDepthFrameListener(listener)
            device.startStreams(rgb=False, depth=True)
            stack.callback(device.stop)
            # The binding hides a failed start, but only a started sensor knows its lens.
            lens = device.getIrCameraParams()
            if not KINECT2.fx / 2 < lens.fx < KINECT2.fx * 2:
                raise KinactError("the depth stream does not start. Run `kinact doctor`.")
            intrinsics = Intrinsics(lens.fx, lens.fy, lens.cx, lens.cy)
            registration = binding.Registration(lens, device.getColorCameraParams())
            undistorted = binding.Frame(*reversed(KINECT2_SHAPE), 4)
            while True:
                images = listener.waitForNewFrame(milliseconds=int(WAIT * 1000))
                if images is None:
                    yield silence
                    continue
                try:
                    time = clock.seconds(images["depth"].timestamp)
                    registration.undistortDepth(images["depth"], undistorted)
                finally:
                    listener.release(images)
                depth = undistorted.asarray(np.float32)
                depth = np.where((depth > 0) & (depth < MAX_DEPTH), depth + 0.5, 0).astype(np.uint16)
                yield Frame(time, (), depth, intrinsics)

    def _serial(self, bus: Any) -> bytes | None:
        serials = (bus.getDeviceSerialNumber(index) for index in range(bus.enumerateDevices()))
        return next((serial for serial in serials if self._config.serial in (None, serial.decode())), None)

    def _decoder(self, binding: ModuleType) -> str:
        built = [name for name, pipeline in DECODERS.items() if hasattr(binding, pipeline)]
        if self._config.decoder == "auto":
            # Without a display, the OpenGL decoder exits the process.
            display = sys.platform == "darwin" or os.environ.get("DISPLAY")
            return next(name for name in built if name != "opengl" or display)
        if self._config.decoder not in built:
            raise KinactError(
                f"libfreenect2 was built without the {self._config.decoder} decoder. Rebuild it and the"
                f" binding, or set `decoder` under [driver.freenect2] to one of: {', '.join(built)}."
            )
        return self._config.decoder


def _binding() -> ModuleType:
    os.environ.setdefault("LIBFREENECT2_LOGGER_LEVEL", "warning")
    try:
        import pylibfreenect2
    except ImportError as error:
        raise KinactError(f"pylibfreenect2 does not load: {error}. See docs/sensors.md.") from error
    return pylibfreenect2
