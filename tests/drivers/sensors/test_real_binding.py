"""The real pykinect2024 and comtypes, against the stand-in for Kinect20.dll that .ci/wine builds."""

import json
import os

import pytest

from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.skeleton import SHOULDER_CENTER
from tests.daemon import harness
from tests.drivers.live import FakeKinect, assert_sdk_person, read_until, take, until_state
from tests.support import free_endpoint, kinact, running

pytestmark = pytest.mark.skipif("KINACT_STAND_IN_DLL" not in os.environ, reason="runs under .ci/wine")


@pytest.fixture
def kinect(tmp_path, monkeypatch):
    return FakeKinect(tmp_path, monkeypatch, libraries=())


def test_skeletons_masks_and_the_lens_arrive_across_an_unplugging(kinect):
    with Supervisor([Sdk2()], 30, stall=3) as source:
        frame = take(source, 10)[-1]
        kinect.behave("off")
        until_state(source, "lost")
        kinect.behave("on")
        read_until(source, lambda frames: frames and frames[-1].cut)
    (person,) = frame.people
    assert_sdk_person(frame, person)
    assert person.joints[SHOULDER_CENTER, 1] == pytest.approx(0.20)
    assert frame.intrinsics.fx == 364


def test_doctor_waits_for_a_sensor_that_is_not_ready_at_once(kinect):
    first = json.loads(kinact("doctor", "--json", "--bind", free_endpoint()).stdout.splitlines()[0])
    assert first["check"] == "sensor" and first["text"].startswith("Kinect v2 (SDK 2.0) delivers")


def test_doctor_says_that_no_sensor_is_attached():
    lines = kinact("doctor", "kinect2", "--json", "--bind", free_endpoint(), check=False).stdout.splitlines()
    assert json.loads(lines[0])["text"] == "No Kinect was found. Check its USB cable and its power supply."


def test_from_the_dll_to_a_subscriber(kinect):
    kinect.show(Performance(["swipe_left"]).frames())
    endpoint = free_endpoint()
    with harness.plain_subscriber(endpoint, "action/") as subscriber, running("run", "--bind", endpoint):
        action = harness.read_until(subscriber, label="swipe_left")[-1]
    assert (action["side"], action["source"]) == ("right", "live")
