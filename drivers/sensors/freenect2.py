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
from kinact.drivers.sensors.driver import WAIT, Driver, Step, TickClock, choose_serial, require_module
from kinact.drivers.sensors.optics import KINECT2, KINECT2_SHAPE, MAX_DEPTH
from kinact.drivers.sensors.usb import UsbModel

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

    source, title, name = "kinect2", "Kinect v2", "Kinect v2 (libfreenect2)"
    platforms = ("linux", "darwin")
    table, Config = "freenect2", Freenect2Config
    inputs = frozenset({"depth"})
    usb = UsbModel(
        "045e",
        {"02c4": "camera", "02d8": "camera", "02d9": "hub"},
        link=5000,
        queued=16,
        bad_controllers={"0x1b21": "ASMedia"},
    )

    def check_library(self) -> None:
        require_module("pylibfreenect2", f"Install it for {sys.executable}, as docs/sensors.md shows.")

    def attached(self) -> bool:
        self.serial = choose_serial(_serials(_binding().Freenect2()), self.config.serial)
        return self.serial is not None

    def frames(self) -> Generator[Frame | str | Step]:
        binding, clock = _binding(), TickClock(TICKS_PER_SECOND)
        decoders = self._decoders(binding)
        decoder = self.variant or decoders[0]
        following = [*decoders, ""][decoders.index(decoder) + 1]
        self.name = f"Kinect v2 {self.serial} (libfreenect2, {decoder} decoder)"
        # A decoder that is compiled in may still lack its driver. It then exits, or drops every packet.
        yield Step(f"the {decoder} decoder does not start.", following)
        pipeline = getattr(binding, DECODERS[decoder])()
        bus, listener = binding.Freenect2(), binding.SyncMultiFrameListener(binding.FrameType.Depth)
        if self.serial is None or self.serial not in _serials(bus):
            raise KinactError("the sensor was disconnected.")
        silence = f"no depth arrives from the {decoder} decoder."
        if not following:
            silence += " Check the USB 3 link, or set another decoder."

        with ExitStack() as stack:
            # A failed open returns an object that crashes when used.
            yield Step("the sensor cannot be opened. Another program may be using it.")
            device = bus.openDevice(self.serial.encode(), pipeline=pipeline)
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
            yield Step(silence, following)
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

    def _decoders(self, binding: ModuleType) -> list[str]:
        """Those to try, in order."""
        built = [name for name, pipeline in DECODERS.items() if hasattr(binding, pipeline)]
        if self.config.decoder == "auto":
            return [name for name in built if name != "opengl" or _has_display()]
        if self.config.decoder not in built:
            raise KinactError(
                f"libfreenect2 was built without the {self.config.decoder} decoder. Rebuild it and the"
                f" binding, or set `decoder` under [driver.freenect2] to one of: {', '.join(built)}."
            )
        return [self.config.decoder]


def _has_display() -> bool:
    """After `sudo -u kinact`, the display is the caller's, and the service will have none."""
    borrowed = "SUDO_USER" in os.environ and os.environ.get("USER") not in ("root", os.environ["SUDO_USER"])
    return sys.platform == "darwin" or (bool(os.environ.get("DISPLAY")) and not borrowed)


def _serials(bus: Any) -> list[str]:
    return [bus.getDeviceSerialNumber(index).decode() for index in range(bus.enumerateDevices())]


def _binding() -> ModuleType:
    os.environ.setdefault("LIBFREENECT2_LOGGER_LEVEL", "warning")
    try:
        import pylibfreenect2
    except ImportError as error:
        raise KinactError(f"pylibfreenect2 does not load: {error}. See docs/sensors.md.") from error
    return pylibfreenect2
