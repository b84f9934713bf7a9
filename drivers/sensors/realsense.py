"""RealSense D400 cameras, through their maker's pyrealsense2."""

from collections.abc import Generator
from contextlib import ExitStack, suppress
from functools import cached_property
from types import ModuleType
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError, install_command
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.sensors.driver import WAIT, Driver, TickClock, choose_serial, require_module
from kinact.drivers.sensors.optics import MAX_DEPTH, REALSENSE_SHAPE
from kinact.drivers.sensors.usb import UsbModel

INSTALL = (
    f"On ARM and macOS, build it as docs/sensors.md shows. Elsewhere, run: {install_command('realsense')}"
)
FPS = 30
#: D400, D410, D415, D430, any on USB 2, D420, D435, D435i, D430i, D405, D455 and D456, D421, D436.
PRODUCTS = "0ad1 0ad2 0ad3 0ad4 0ad6 0af6 0b07 0b3a 0b4b 0b5b 0b5c 1155 1156"


class RealSenseConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[driver.realsense]` table."""

    #: The camera's serial number, to choose among several.
    serial: str | None = None


class RealSense(Driver):
    """Depth only, unfiltered. The colour camera and the motion sensors stay off."""

    source, title, name = "realsense", "RealSense", "RealSense (pyrealsense2)"
    table, Config = "realsense", RealSenseConfig
    inputs = frozenset({"depth"})
    usb = UsbModel(
        "8086", dict.fromkeys(PRODUCTS.split(), "camera"), link=480, best_link=5000, video4linux=True
    )

    def check_library(self) -> None:
        require_module("pyrealsense2", INSTALL)

    def attached(self) -> bool:
        self.serial = choose_serial(list(self._devices()), self.config.serial)
        return self.serial is not None

    def frames(self) -> Generator[Frame | str]:
        rs, clock = load_library(), microsecond_clock()
        if (device := self._devices().get(self.serial or "")) is None:
            raise KinactError("the sensor was disconnected.")
        self.name = f"{device.get_info(rs.camera_info.name)} {self.serial} (pyrealsense2)"
        queue = rs.frame_queue(4)
        with ExitStack() as stack:
            try:
                stream = DepthStream(device)
                if stream.sensor.supports(rs.option.global_time_enabled):
                    # The camera's own clock, which does not jump when the computer's is set.
                    stream.sensor.set_option(rs.option.global_time_enabled, 0)
                stream.start(queue)
                stack.callback(stream.stop)
            except RuntimeError as error:
                raise KinactError(
                    f"the depth stream does not start: {str(error).strip()}."
                    " Another program, such as the RealSense Viewer, may be using the camera."
                ) from error
            while True:
                arrived, image = queue.try_wait_for_frame(int(WAIT * 1000))
                if arrived:
                    time = clock.seconds(round(image.timestamp * 1000))
                    yield Frame(time, (), stream.millimetres(image), stream.intrinsics)
                else:
                    yield "no depth arrives. Check the cable, or try another USB port."

    @cached_property
    def _context(self) -> Any:
        return new_context()

    def _devices(self) -> dict[str, Any]:
        """The cameras by serial number. One that cannot be asked must not hide the others."""
        serial_number, listed = load_library().camera_info.serial_number, self._context.query_devices()
        devices, failure = {}, None
        for index in range(len(listed)):
            try:
                device = listed[index]
                devices[device.get_info(serial_number)] = device
            except RuntimeError as error:
                failure = error
        if failure and not devices:
            raise KinactError(f"a camera is attached, but does not answer: {failure}. Replug it.")
        return devices


class DepthStream:
    """The depth of a camera or a recording, in kinact's conventions: mirrored, and in millimetres."""

    def __init__(self, device: Any) -> None:
        rs = load_library()
        offers = [
            (sensor, profile.as_video_stream_profile())
            for sensor in device.sensors
            for profile in sensor.profiles
            if (profile.stream_type(), profile.format()) == (rs.stream.depth, rs.format.z16)
        ]
        if not offers:
            raise KinactError("it has no depth stream.")
        self.sensor, self._profile = min(offers, key=lambda offer: _distance_from_best(offer[1]))
        lens = self._profile.intrinsics
        self.intrinsics = Intrinsics(lens.fx, lens.fy, lens.width - 1 - lens.ppx, lens.ppy)
        #: Millimetres for each unit of a raw value.
        self._scale = round(self.sensor.get_option(rs.option.depth_units) * 1000, 6)

    def start(self, receiver: Any) -> None:
        """Deliver images to a function or to one of the library's queues."""
        self.sensor.open(self._profile)
        self.sensor.start(receiver)

    def stop(self) -> None:
        with suppress(RuntimeError):  # It may have been unplugged.
            self.sensor.stop()
            self.sensor.close()

    def millimetres(self, image: Any) -> NDArray[np.uint16]:
        """A copy of one of the library's frames, with 0 where there is no reading."""
        raw = np.asanyarray(image.get_data())[:, ::-1]
        depth = raw if self._scale == 1 else raw * np.float32(self._scale) + np.float32(0.5)
        return np.where((depth <= MAX_DEPTH) & (raw < 0xFFFF), depth, 0).astype(np.uint16, copy=False)


def load_library() -> ModuleType:
    require_module("pyrealsense2", INSTALL)
    try:
        import pyrealsense2
    except ImportError as error:
        raise KinactError(f"pyrealsense2 does not load: {error}. See docs/sensors.md.") from error
    return pyrealsense2


def new_context() -> Any:
    """One that does not search the network for cameras."""
    return load_library().context('{"dds": false}')


def microsecond_clock() -> TickClock:
    """A camera counts microseconds in 32 bits, so its clock wraps every 72 minutes."""
    return TickClock(1_000_000)


def _distance_from_best(profile: Any) -> tuple[int, int]:
    """The rate matters most: on USB 2, the best size comes at only 10 frames a second."""
    rows, columns = REALSENSE_SHAPE
    return abs(profile.fps() - FPS), abs(profile.height() - rows) + abs(profile.width() - columns)
