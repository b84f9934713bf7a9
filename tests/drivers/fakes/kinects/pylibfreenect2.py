"""A stand-in for pylibfreenect2 0.1.5, with its signatures and its traps."""

import ctypes
import json
import os
import sys
import time
from types import SimpleNamespace

import numpy as np
from stage import behaviour, frame_period, image, note, serials

FrameType = SimpleNamespace(Color=1, Ir=2, Depth=4)
SERIALS = [serial.encode() for serial in serials()]
#: The decoders that are compiled in, and whether each can work on this machine.
DECODERS = {"OpenGL": os.environ.get("DISPLAY") == ":0"} | json.loads(os.environ.get("FAKE_DECODERS", "{}"))
#: Two frames before the 32-bit clock wraps.
FIRST_TICK = 2**32 - 500
SENT = SimpleNamespace(listener=None, started=False, pipeline=None)


def segfault():
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.TerminateProcess(ctypes.c_void_p(-1), ctypes.c_uint(0xC0000005))
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


class Frame:
    def __init__(self, width, height, bytes_per_pixel):
        assert (width, height, bytes_per_pixel) == (512, 424, 4)
        self.pixels, self.timestamp = np.zeros((height, width), np.float32), 0

    def asarray(self, dtype=None):
        assert dtype is np.float32, "Cannot determine type of data. Specify dtype explicitly."
        return self.pixels


class SyncMultiFrameListener:
    def __init__(self, frame_types=7):
        self._types, self._count, self._unreleased = frame_types, 0, 0

    def waitForNewFrame(self, frame_map=None, milliseconds=-1):
        if frame_map is not None:
            raise TypeError("Argument 'frame_map' has incorrect type")
        print("[Info] [DepthPacketStreamParser] 12 packets were lost", flush=True)
        match behaviour():
            case "crash":
                segfault()
            case "exit":
                os._exit(3)
            case "frozen":  # Holds the interpreter's lock.
                ctypes.PyDLL("kernel32").Sleep(10**6) if sys.platform == "win32" else ctypes.PyDLL(
                    None
                ).sleep(1000)
            case "deaf":  # A build without ENABLE_CXX11 ignores the timeout.
                time.sleep(1000)
            case mode if (
                mode in ("off", "silent") or self._types != FrameType.Depth or not SENT.pipeline.works
            ):
                time.sleep(milliseconds / 1000 if milliseconds >= 0 else 1000)
                return None
            case "repeat":
                pass
            case "slow":
                self._count += 4
            case _:
                self._count += 1
        assert SENT.started and SENT.listener is self and not self._unreleased
        time.sleep(frame_period())
        self._unreleased += 1
        frame = Frame(512, 424, 4)
        frame.timestamp = (FIRST_TICK + round(self._count * 8000 / 30)) % 2**32
        frame.pixels[:] = image(self._count, 424, 512)[:, ::-1]
        frame.pixels[0, :4] = np.nan, np.inf, -1, 0
        return {"depth": frame}

    def release(self, frame_map):
        self._unreleased -= 1
        frame_map["depth"].pixels[:], frame_map["depth"].timestamp = 666, 0


class Registration:
    def __init__(self, irparams, cparams):
        assert irparams.fx

    def undistortDepth(self, depth, undistorted):
        undistorted.pixels[:] = depth.pixels


class CpuPacketPipeline:
    works = True


class OpenGLPacketPipeline:
    works = True

    def __init__(self):
        if not DECODERS["OpenGL"]:
            print(
                "[Error] [OpenGLDepthPacketProcessorImpl] GLFW error 65544 X11: Failed to open display",
                flush=True,
            )
            os._exit(255)


if "OpenCL" in DECODERS:

    class OpenCLPacketPipeline:
        """Without a driver it only logs, and every packet is then dropped."""

        works = DECODERS["OpenCL"]

        def __init__(self):
            if not self.works:
                print("[Error] [OpenCLDepthPacketProcessorImpl] cl::Platform::get(&platforms) failed: -1001")


class Freenect2Device:
    def setIrAndDepthFrameListener(self, listener):
        SENT.listener = listener

    def startStreams(self, rgb, depth):
        SENT.started = depth and behaviour() != "unstartable"

    def getIrCameraParams(self):
        return SimpleNamespace(fx=365.0 if SENT.started else 0.0, fy=366.0, cx=255.0, cy=209.0)

    def getColorCameraParams(self):
        return SimpleNamespace()

    def stop(self):
        SENT.started = False

    def close(self):
        note(".closed").touch()


class NullDevice:
    def __getattr__(self, name):
        segfault()


class Freenect2:
    def enumerateDevices(self):
        return 0 if behaviour() in ("off", "forbidden") else len(SERIALS)

    def getDeviceSerialNumber(self, idx):
        return SERIALS[idx] if idx < self.enumerateDevices() else b""

    def openDevice(self, name, pipeline=None):
        if isinstance(name, str):
            raise TypeError("expected bytes, str found")
        with note(".resets").open("a") as resets:  # Even under another process that has it.
            print(name.decode(), file=resets)
        SENT.pipeline = pipeline
        if behaviour() in ("off", "busy") or name not in SERIALS:
            print("[Error] [protocol::UsbControl] failed to claim interface: LIBUSB_ERROR_BUSY", flush=True)
            return NullDevice()
        return Freenect2Device()
