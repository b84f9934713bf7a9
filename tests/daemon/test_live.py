"""From a sensor's library to labels at a subscriber, through the installed command."""

import os
from dataclasses import replace
from itertools import islice

from kinact.drivers.formats import write_recording
from kinact.drivers.simulator.performer import Performance
from kinact.models.recognition.store import save_model
from tests.daemon.harness import plain_subscriber, read_until, recording, starter
from tests.drivers.fakenect import needs_fakenect, write_config, write_dump
from tests.drivers.live import FakeKinect
from tests.support import free_endpoint, kinact, refusal, running


@needs_fakenect
def test_libfreenect_to_labels_across_a_clock_wrap_and_an_unplugging(tmp_path):
    frames = Performance(["swipe_left"], depth="kinect1").frames()
    # At half speed, so that a loaded machine keeps up. The sensor's clock wraps two seconds in.
    dump = write_dump(tmp_path / "dump", frames, first_tick=2**32 - 120_000_000, speed=0.5)
    endpoint, config = free_endpoint(), write_config(tmp_path / "hall.toml")
    environment = os.environ | {"FAKENECT_PATH": str(dump)}
    with (
        plain_subscriber(endpoint, "action/", "status/") as subscriber,
        running("run", "--config", config, "--bind", endpoint, env=environment) as daemon,
    ):
        for _ in range(2):
            read_until(subscriber, state="streaming")
            messages = read_until(subscriber, state="lost")
            assert [(m["label"], m["source"]) for m in messages if "label" in m] == [("swipe_left", "live")]
        daemon.terminate()
        assert (daemon.communicate()[0], daemon.returncode) == ("", 0)


def test_auto_labels_the_fallback_as_such_until_a_sensor_comes(tmp_path, monkeypatch):
    (kinect := FakeKinect(tmp_path, monkeypatch)).behave("off")
    endpoint, fallback = free_endpoint(), recording(tmp_path / "rehearsal.csv", "wave")
    with (
        plain_subscriber(endpoint, "action/", "status/") as subscriber,
        running("run", "--fallback", fallback, "--bind", endpoint),
    ):
        assert read_until(subscriber, label="wave")[-1]["source"] == "fallback"
        kinect.behave("on")
        read_until(subscriber, state="streaming", source="live")


def test_a_bridge_feeds_a_daemon():
    bridge, endpoint = free_endpoint(), free_endpoint()
    with plain_subscriber(endpoint) as subscriber, running("run", bridge, "--bind", endpoint):
        read_until(subscriber, state="waiting")
        with running("bridge", "demo", "--bind", bridge):
            assert read_until(subscriber, type="action")[-1]["source"] == "simulated"
        read_until(subscriber, state="lost")


def test_a_fallback_that_cannot_feed_the_model_is_refused_at_the_start(tmp_path):
    write_recording(tmp_path / "room.mcap", islice(Performance(depth="kinect2").frames(), 2))
    model = starter()
    save_model(replace(model, branches={"skeleton": model.branches["skeleton"]}), tmp_path / "m.kinact")
    settings = f'fallback = "room.mcap"\nmodel = "m.kinact"\ntrack = false\nbind = "{free_endpoint()}"'
    (config := tmp_path / "hall.toml").write_text(settings)
    complaint = "room.mcap delivers only depth"
    assert complaint in refusal("run", "--config", config)
    assert complaint in " ".join(kinact("doctor", "--config", config, check=False).stdout.split())
    assert "room.mcap delivers depth alone" in refusal("bridge", "--config", config, "--no-depth")
