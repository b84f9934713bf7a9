"""The RealSense driver against the real library, whose software device stands in for a camera."""

import numpy as np
import pytest

from kinact.drivers.sensors.realsense import RealSenseConfig
from kinact.drivers.sensors.registry import SensorConfig, drivers_for, supervise
from tests.drivers.fakes.stage import WALL
from tests.drivers.live import (
    FakeKinect,
    assert_right_hand_at_larger_x,
    needs_realsense,
    problem_of,
    read_until,
    take,
    until_state,
)

pytestmark = needs_realsense


@pytest.fixture
def camera(tmp_path, monkeypatch):
    monkeypatch.setattr("kinact.drivers.live.BACKLOG", 100)
    return FakeKinect(tmp_path, monkeypatch, libraries=["software_device"])


def realsense(serial=None, **settings):
    config = SensorConfig(**{"first_frame": 30, "stall": 30} | settings, realsense=RealSenseConfig(serial))
    return supervise(drivers_for("realsense", config), config)


@pytest.mark.parametrize(("link", "columns"), [("on", 848), ("usb 2", 640)])
def test_depth_is_mirrored_in_millimetres_at_the_best_size_that_has_30_frames(camera, link, columns):
    camera.behave(link)
    with realsense(camera.serials[1]) as source:
        frames = take(source, 12)
        assert source.name == f"RealSense D435 {camera.serials[1]} (pyrealsense2)"
    depth, lens = frames[0].depth, frames[0].intrinsics
    assert depth.shape == (480, columns)
    assert_right_hand_at_larger_x(frames[0])
    assert depth[0, :-5:-1].tolist() == [0, 0, 0, WALL]
    assert (lens.fx, lens.fy, lens.cx, lens.cy) == (424, 425, columns / 2 + 2, 240)
    assert np.diff([frame.time for frame in frames]).min() == pytest.approx(1 / 30, abs=1e-5)
    assert frames[-1].time < 10


def test_unplugging_is_an_outage(camera):
    with realsense(stall=1) as source:
        take(source)
        camera.behave("off")
        until_state(source, "lost")
        read_until(source, lambda _: "No RealSense was found" in (source.problem or ""))
        camera.behave("on")
        assert take(source)[0].cut


@pytest.mark.parametrize(
    ("serial", "behaviour", "message"),
    [(None, "busy", "such as the RealSense Viewer"), ("7", "on", "none has the serial number 7. Attached: ")],
)
def test_failures_are_explained(camera, serial, behaviour, message):
    camera.behave(behaviour)
    with realsense(serial) as source:
        assert message in problem_of(source)
