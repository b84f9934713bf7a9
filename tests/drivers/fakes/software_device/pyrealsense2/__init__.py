"""The real pyrealsense2, whose contexts list two of its own software devices in place of cameras.

A software device that is added to a context is not listed by it, so `query_devices` is the one call replaced.
"""

import sys
import threading
import time
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path

import numpy as np
from stage import behaviour, frame_period, image, serials

_elsewhere = [folder for folder in sys.path if Path(folder) != Path(__file__).parents[1]]
__path__ = PathFinder.find_spec(__name__, _elsewhere).submodule_search_locations

from . import pyrealsense2 as rs  # noqa: E402
from .pyrealsense2 import *  # noqa: E402, F403

#: Not the usual millimetre, to show that the unit is read.
UNIT = 0.00025
#: Milliseconds: two frames before the camera's clock wraps.
WRAP, FIRST = 2**32 / 1000, 2**32 / 1000 - 60
USB3 = [(1280, 720, 30), (848, 480, 90), (848, 480, 30), (640, 480, 30)]
USB2 = [(1280, 720, 6), (848, 480, 10), (640, 480, 30), (480, 270, 60)]


def camera(serial, modes):
    device = rs.software_device()
    device.register_info(rs.camera_info.name, "RealSense D435")
    device.register_info(rs.camera_info.serial_number, serial)
    device.add_sensor("RGB Camera").add_video_stream(
        mode_of(0, 848, 480, 30, rs.stream.color, rs.format.yuyv)
    )
    sensor = device.add_sensor("Stereo Module")
    sensor.add_read_only_option(rs.option.depth_units, UNIT)
    for uid, mode in enumerate(modes, start=1):
        sensor.add_video_stream(mode_of(uid, *mode, rs.stream.depth, rs.format.z16))
    return device, sensor


def mode_of(uid, width, height, fps, kind, pixels):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy = width, height, 424, 425
    lens.ppx, lens.ppy = width / 2 - 3, height / 2
    video = rs.video_stream()
    video.type, video.fmt, video.uid, video.bpp, video.intrinsics = kind, pixels, uid, 2, lens
    video.width, video.height, video.fps = width, height, fps
    return video


def feed(sensor, number, milliseconds):
    profile = sensor.get_active_streams()[0].as_video_stream_profile()
    raw = np.rint(image(number, profile.height(), profile.width()) / (1000 * UNIT)).astype(np.uint16)
    raw[0, :3] = 0, 0xFFFF, 50_000
    frame = rs.software_video_frame()
    frame.pixels, frame.stride, frame.bpp, frame.profile = raw, 2 * profile.width(), 2, profile
    frame.timestamp, frame.domain = milliseconds, rs.timestamp_domain.hardware_clock
    frame.frame_number, frame.depth_units = number + 1, UNIT
    sensor.on_video_frame(frame)


def play(sensor):
    while not sensor.get_active_streams():
        time.sleep(0.01)
    for number in count():
        time.sleep(frame_period())
        if behaviour() not in ("off", "silent") and sensor.get_active_streams():
            feed(sensor, number, (FIRST + number * 1000 / 30) % WRAP)


class context(rs.context):
    def __init__(self, settings):
        super().__init__(settings)
        self._cameras = [camera(serial, USB2 if behaviour() == "usb 2" else USB3) for serial in serials()]
        for _, sensor in self._cameras:
            if behaviour() == "busy":
                sensor.open(sensor.profiles[0])
            else:
                threading.Thread(target=play, args=[sensor], daemon=True).start()

    def query_devices(self):
        return [] if behaviour() == "off" else [device for device, _ in self._cameras]
