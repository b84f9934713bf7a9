"""Waiting on live sources, and plugging fake sensors in and out."""

import time
from pathlib import Path

import psutil

FAKES = Path(__file__).with_name("fakes")
#: Generous, for a loaded machine. No test waits this long unless it fails.
PATIENCE = 40


class FakeKinect:
    """Makes the fake libraries importable, and tells them how to behave."""

    def __init__(self, folder, monkeypatch):
        self._file = folder / "kinect"
        self.closed = folder / "kinect.closed"
        monkeypatch.syspath_prepend(FAKES)
        monkeypatch.setenv("PYTHONPATH", str(FAKES), prepend=":")
        monkeypatch.setenv("FAKE_KINECT", str(self._file))
        monkeypatch.delenv("DISPLAY", raising=False)
        self.behave("on")

    def behave(self, behaviour):
        (draft := self._file.with_suffix(".draft")).write_text(behaviour)
        draft.replace(self._file)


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
    for child in psutil.Process(parent).children():
        try:
            if "kinact.drivers.sensors.child" in child.cmdline():
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found
