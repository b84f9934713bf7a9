"""A stand-in for pylibfreenect2 0.1.4, with its signatures and its traps."""

import ctypes
import os
import resource
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from stage import behaviour, photograph

FrameType = SimpleNamespace(Color=1, Ir=2, Depth=4)
SERIALS = (b"001122334455", b"998877665544")
#: Two frames before the 32-bit clock wraps.
FIRST_TICK = 2**32 - 500
SENT = SimpleNamespace(listener=None, started=False)


def segfault():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)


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
                ctypes.PyDLL(None).sleep(1000)
            case "deaf":  # A build without ENABLE_CXX11 ignores the timeout.
                time.sleep(1000)
            case mode if mode in ("off", "silent") or self._types != FrameType.Depth:
                time.sleep(milliseconds / 1000 if milliseconds >= 0 else 1000)
                return None
            case "repeat":
                pass
            case "slow":
                self._count += 4
            case _:
                self._count += 1
        assert SENT.started and SENT.listener is self and not self._unreleased
        time.sleep(1 / 120)
        self._unreleased += 1
        frame = Frame(512, 424, 4)
        frame.timestamp = (FIRST_TICK + round(self._count * 8000 / 30)) % 2**32
        frame.pixels[:] = photograph(424, 512)[:, ::-1]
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
    pass


class OpenGLPacketPipeline:
    def __init__(self):
        if "DISPLAY" not in os.environ:
            os._exit(255)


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
        Path(os.environ["FAKE_KINECT"] + ".closed").touch()


class NullDevice:
    def __getattr__(self, name):
        segfault()


class Freenect2:
    def enumerateDevices(self):
        return 0 if behaviour() == "off" else len(SERIALS)

    def getDeviceSerialNumber(self, idx):
        return SERIALS[idx] if idx < self.enumerateDevices() else b""

    def openDevice(self, name, pipeline=None):
        if isinstance(name, str):
            raise TypeError("expected bytes, str found")
        if behaviour() in ("off", "busy") or name not in SERIALS:
            print("[Error] [protocol::UsbControl] failed to claim interface: LIBUSB_ERROR_BUSY", flush=True)
            return NullDevice()
        return Freenect2Device()
