"""From a frame of each library to a label at a subscriber. libfreenect's way is in tests/daemon/test_live.py."""

import threading

import pytest

from kinact.daemon.config import Config
from kinact.daemon.service import Service
from kinact.drivers.rotation import upright
from kinact.drivers.sensors.freenect2 import Freenect2, Freenect2Config
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import plain_subscriber, read_until, starter
from tests.drivers.live import FakeKinect, faked_sdk1, needs_realsense
from tests.support import free_endpoint, running


def assert_swipes_left_with_the_right_hand(subscriber):
    """A mirrored image would give swipe_right, or the left hand."""
    action = read_until(subscriber, type="action")[-1]
    assert (action["label"], action["side"], action["source"]) == ("swipe_left", "right", "live")


@pytest.mark.parametrize(
    ("driver", "depth", "rotation"),
    [
        (Sdk2, None, 0),
        (faked_sdk1, None, 0),
        (lambda: Freenect2(Freenect2Config()), "kinect2", 0),
        (lambda: Freenect2(Freenect2Config()), "kinect2", 180),
    ],
    ids=["sdk2", "sdk1", "libfreenect2", "libfreenect2 upside down"],
)
def test_a_kinect(kinect, driver, depth, rotation):
    kinect.show(upright(frame, rotation) for frame in Performance(["swipe_left"], depth=depth).frames())
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint, "action/") as subscriber,
        Supervisor([driver()], 30, 30, rotation) as source,
        Service(Config(bind=endpoint), source, starter()) as service,
    ):
        (daemon := threading.Thread(target=service.run)).start()
        try:
            assert_swipes_left_with_the_right_hand(subscriber)
        finally:
            service.stop()
            daemon.join()


@needs_realsense
def test_a_realsense_that_auto_finds(tmp_path, monkeypatch):
    camera = FakeKinect(tmp_path, monkeypatch, libraries=["software_device"])
    camera.show(Performance(["swipe_left"], depth="realsense").frames())
    (config := tmp_path / "hall.toml").write_text("[driver]\nstall = 30")
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint, "action/") as subscriber,
        running("run", "--config", config, "--bind", endpoint),
    ):
        assert_swipes_left_with_the_right_hand(subscriber)
