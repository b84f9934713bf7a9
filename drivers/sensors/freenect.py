"""Kinect v1 on Linux and macOS: libfreenect, through ctypes. The layouts follow libfreenect.h."""

import ctypes as c
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import msgspec
import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.sensors.driver import WAIT, Driver, TickClock, choose_serial
from kinact.drivers.sensors.optics import KINECT1_SHAPE, TYPICAL, Calibration
from kinact.drivers.sensors.usb import UsbModel

#: Debian's name, upstream's, and where Homebrew and `make install` put it.
LIBRARIES = (
    "libfreenect.so.0.5",
    "libfreenect.so.0",
    "/usr/local/lib/libfreenect.so.0",
    "/opt/homebrew/lib/libfreenect.dylib",
    "/usr/local/lib/libfreenect.dylib",
)
SUBDEVICE_CAMERA = 2
RESOLUTION_640X480 = 1
#: Raw disparity. It is the only depth format that libfreenect's simulator plays, and loses nothing.
DEPTH_11BIT = 0
TICKS_PER_SECOND = 60_000_000
#: libusb's code for a wait that a signal cut short.
INTERRUPTED = -10
PARTS = {
    **dict.fromkeys(["02ae", "02bf"], "camera"),
    **dict.fromkeys(["02ad", "02bb", "02be", "02c3"], "audio"),
    "02b0": "motor",
    "02c2": "hub",
}


class FreenectConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[driver.freenect]` table."""

    #: The camera's serial number, to choose among several.
    serial: str | None = None
    #: The library file, if it is not in a usual place.
    library: Path | None = None


class _Mode(c.Structure):
    _fields_ = (
        ("reserved", c.c_uint32),
        ("resolution", c.c_int32),
        ("format", c.c_int32),
        ("bytes", c.c_int32),
        ("size", c.c_int16 * 2),
        ("bits_rate_valid", c.c_int8 * 4),
    )


class _Registration(c.Structure):
    _fields_ = (
        ("reg_info", c.c_int32 * 29),
        ("reg_pad_info", c.c_uint16 * 3),
        ("dcmos_emitter_distance", c.c_float),
        ("dcmos_rcmos_distance", c.c_float),
        ("reference_distance", c.c_float),
        ("reference_pixel_size", c.c_float),
        ("const_shift", c.c_double),
        ("tables", c.c_void_p * 3),
    )


class _Attributes(c.Structure):
    _fields_ = (("next", c.c_void_p), ("camera_serial", c.c_char_p))


class _Timeval(c.Structure):
    _fields_ = (("seconds", c.c_long), ("microseconds", c.c_long))


_DepthCallback = c.CFUNCTYPE(None, c.c_void_p, c.POINTER(c.c_uint16), c.c_uint32)


class Freenect(Driver):
    """Depth only. The camera is opened alone: newer models fail on the motor and the LED."""

    source, title, name = "kinect1", "Kinect v1", "Kinect v1 (libfreenect)"
    platforms = ("linux", "darwin")
    table, Config = "freenect", FreenectConfig
    inputs = frozenset({"depth"})
    usb = UsbModel("045e", PARTS, link=480)

    def check_library(self) -> None:
        self._load()

    def attached(self) -> bool:
        library, wanted = self._load(), self.config.serial
        with ExitStack() as stack:
            context = _new_context(library, stack)
            if library.freenect_num_devices(context) <= 0:
                return False
            if not hasattr(library, "freenect_list_device_attributes"):  # The simulator has no serials.
                return True
            self.serial = choose_serial(_serials(library, context), wanted)
            self.name = " ".join(filter(None, [self.title, self.serial, "(libfreenect)"]))
            return wanted is None or self.serial is not None

    def frames(self) -> Generator[Frame | str]:
        library, clock = self._load(), TickClock(TICKS_PER_SECOND)
        arrived: list[Frame] = []

        @_DepthCallback
        def on_depth(_device: int, pixels: c._Pointer[c.c_uint16], ticks: int) -> None:
            # The buffer is only borrowed, and libfreenect alone delivers its images unmirrored.
            depth = calibration.to_mm(np.ctypeslib.as_array(pixels, KINECT1_SHAPE)[:, ::-1])
            arrived.append(Frame(clock.seconds(ticks), (), depth, calibration.intrinsics))

        with ExitStack() as stack:
            context = _new_context(library, stack)
            device = self._open(library, context)
            stack.callback(library.freenect_close_device, device)
            calibration = _calibration(library, device)
            library.freenect_find_depth_mode.restype = _Mode
            mode = library.freenect_find_depth_mode(RESOLUTION_640X480, DEPTH_11BIT)
            library.freenect_set_depth_callback(device, on_depth)
            if library.freenect_set_depth_mode(device, mode) < 0 or library.freenect_start_depth(device) < 0:
                raise KinactError("the depth stream does not start. Check the sensor's power supply.")
            stack.callback(library.freenect_stop_depth, device)
            timeout = _Timeval(0, int(WAIT * 1e6))
            while True:
                status = library.freenect_process_events_timeout(context, c.byref(timeout))
                if status < 0 and status != INTERRUPTED:
                    raise KinactError("the sensor was disconnected.")
                if not arrived:
                    yield "no depth arrives. Check the power supply, or try another USB port."
                yield from arrived
                arrived.clear()

    def _load(self) -> c.CDLL:
        chosen = self.config.library
        for name in [str(chosen.absolute())] if chosen else LIBRARIES:
            try:
                return c.CDLL(name)
            except OSError as error:
                if chosen:
                    raise KinactError(f"{error}. Correct `library` under [driver.freenect].") from error
        raise KinactError(
            "libfreenect is not installed. Run `apt install libfreenect0.5` or `brew install libfreenect`."
        )

    def _open(self, library: c.CDLL, context: c.c_void_p) -> c.c_void_p:
        device, serial = c.c_void_p(), self.config.serial
        if serial is None:
            status = library.freenect_open_device(context, c.byref(device), 0)
        else:
            status = library.freenect_open_device_by_camera_serial(context, c.byref(device), serial.encode())
        if status < 0:
            raise KinactError(
                f"the camera cannot be opened (error {status}). Another program may hold it, or this user"
                " may lack permission: `kinact doctor` checks that."
            )
        return device


def _new_context(library: c.CDLL, stack: ExitStack) -> c.c_void_p:
    context = c.c_void_p()
    if library.freenect_init(c.byref(context), None) < 0:
        raise KinactError("USB cannot be reached. A container needs /dev/bus/usb passed in.")
    stack.callback(library.freenect_shutdown, context)
    library.freenect_select_subdevices(context, SUBDEVICE_CAMERA)
    return context


def _serials(library: c.CDLL, context: c.c_void_p) -> list[str]:
    first, serials = c.c_void_p(), []
    library.freenect_list_device_attributes(context, c.byref(first))
    address = first.value
    while address:
        entry = _Attributes.from_address(address)
        serials.append(entry.camera_serial.decode(errors="replace"))
        address = entry.next
    library.freenect_free_device_attributes(first)
    return serials


def _calibration(library: c.CDLL, device: c.c_void_p) -> Calibration:
    """The unit's own calibration, or a typical one from the simulator, which has none."""
    if not hasattr(library, "freenect_copy_registration"):
        return TYPICAL
    library.freenect_copy_registration.restype = _Registration
    unit = library.freenect_copy_registration(device)
    library.freenect_destroy_registration(c.byref(unit))
    values = unit.const_shift, unit.reference_pixel_size, unit.reference_distance, unit.dcmos_emitter_distance
    return Calibration(*values) if min(values) > 0 else TYPICAL
