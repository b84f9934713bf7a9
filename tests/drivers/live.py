"""Waiting on live sources, and plugging fake sensors in and out."""

import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

from kinact.drivers.sensors.sdk1 import Sdk1Config
from kinact.drivers.skeleton import FOOT_LEFT, FOOT_RIGHT, FROM_KINECT2, HAND_LEFT, HAND_RIGHT
from tests.drivers.fakes import stage
from tests.drivers.fakes.stage import BODY, HAND, WALL

FAKES = Path(__file__).with_name("fakes")
#: Generous, for a loaded machine. No test waits this long unless it fails.
PATIENCE = 40
CRASH = "crashed (Windows error 0xc0000005" if sys.platform == "win32" else "crashed (Segmentation fault"

needs_realsense = pytest.mark.skipif(not find_spec("pyrealsense2"), reason="pyrealsense2 is not installed")


class FakeKinect:
    """Makes these folders of fake libraries importable, and tells them how to behave."""

    def __init__(self, folder, monkeypatch, libraries=("kinects",)):
        monkeypatch.setenv("FAKE_KINECT", str(folder / "kinect"))
        monkeypatch.delenv("DISPLAY", raising=False)
        for fakes in (FAKES, *(FAKES / name for name in libraries)):
            monkeypatch.syspath_prepend(fakes)
            monkeypatch.setenv("PYTHONPATH", str(fakes), prepend=os.pathsep)
        self.serials, self.closed, self.resets = stage.serials(), stage.note(".closed"), stage.note(".resets")
        stage.note().touch()
        self.behave("on")

    def behave(self, behaviour):
        """Written in place: Windows cannot replace a file that a fake is reading."""
        with stage.note().open("r+b", buffering=0) as file:
            file.write(behaviour.encode().ljust(32))

    def show(self, frames):
        """Play these frames in a loop: their depth if they have any, or else one person's skeleton."""
        frames = list(frames)
        if frames[0].depth is not None:
            np.save(stage.note(".npy"), [frame.depth[:, ::-1] for frame in frames])
        else:
            joints = np.zeros((len(frames), 25, 3), np.float32)
            joints[:, list(FROM_KINECT2)] = [frame.people[0].joints for frame in frames]
            joints.tofile(stage.note(".joints"))


def faked_sdk1():
    from kinect10 import FakedSdk1

    return FakedSdk1(Sdk1Config())


def assert_right_hand_at_larger_x(frame, beyond=0.1):
    """The outstretched hand is the nearest thing in view."""
    rows, columns = np.nonzero(abs(frame.depth.astype(int) - HAND) < 20)
    assert frame.intrinsics.unproject(columns, rows, HAND / 1000 * np.ones(len(rows)))[:, 0].min() > beyond


def assert_sdk_person(frame, person):
    assert_right_hand_at_larger_x(frame)
    assert person.joints[HAND_RIGHT, 0] > 0 > person.joints[HAND_LEFT, 0]
    assert np.isnan(person.joints[FOOT_LEFT]).all()
    assert person.confidence[[FOOT_LEFT, FOOT_RIGHT, HAND_LEFT]].tolist() == [0, 0.5, 1]
    assert frame.segmented
    assert set(np.unique(person.mask.cut(frame.depth))) == {0, HAND, BODY}
    assert person.mask.pixels.sum() == ((frame.depth > 0) & (frame.depth < WALL)).sum()


def read_until(source, condition):
    """The frames read until `condition(frames)` holds."""
    frames, deadline = [], time.monotonic() + PATIENCE
    while not condition(frames):
        assert time.monotonic() < deadline, f"still {source.state}: {getattr(source, 'problem', '')}"
        if frame := source.read(0.05):
            frames.append(frame)
    return frames


def take(source, count=1):
    return read_until(source, lambda frames: len(frames) == count)


def until_state(source, state):
    return read_until(source, lambda _: source.state == state)


def problem_of(source):
    read_until(source, lambda _: source.problem)
    return source.problem


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def driver_processes(parent=None):
    """The driver processes of a process, by default of this one."""
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        try:
            if "kinact.drivers.sensors.child" in child.cmdline():
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found
