"""A real person in a simulated room, from libfreenect's raw frames to labels, with the shipped models."""

import os
from dataclasses import replace

from benchmarks.compositing import place_in_room
from kinact.drivers.formats import open_recording
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from tests.daemon.harness import plain_subscriber, read_until
from tests.drivers.fakenect import needs_fakenect, write_config, write_dump
from tests.support import free_endpoint, running

#: UTD-MHAD's numbers for the actions. The swipe shows that left and right survive every mirroring.
ACTIONS = {"swipe_left": 1, "wave": 3, "clap": 4}


def performance(data):
    """One subject's clips, each between stretches of its own first and last frames."""
    frames = []
    for number in ACTIONS.values():
        clip = list(open_recording(data / "utd-mhad" / "depth" / f"a{number}_s6_t1_depth.mat").frames())
        frames += clip[:2] * 10 + clip + clip[-2:] * 5
    return [replace(frame, time=index / 30) for index, frame in enumerate(frames)]


@needs_fakenect
def test_a_raw_dump_gives_the_right_labels_at_a_subscriber(data, tmp_path):
    renderer = Renderer(SENSORS["kinect1"], Room.random(2), Camera(height=1.4, tilt=8))
    frames = (frame for frame, _ in place_in_room(performance(data), renderer, x=0.3, z=3.0))
    # Slowly, so that a loaded machine keeps up.
    dump = write_dump(tmp_path / "dump", frames, speed=0.5)
    endpoint, config = free_endpoint(), write_config(tmp_path / "hall.toml")
    environment = os.environ | {"FAKENECT_PATH": str(dump)}
    with (
        plain_subscriber(endpoint, "action/", "status/") as subscriber,
        running("run", "kinect1", "--config", config, "--bind", endpoint, env=environment),
    ):
        read_until(subscriber, state="streaming")
        actions = [message for message in read_until(subscriber, state="lost") if "label" in message]
    assert [action["label"] for action in actions] == list(ACTIONS)
    assert [action["side"] for action in actions] == ["right", "right", "both"]
    assert len({action["person"] for action in actions}) == 1
