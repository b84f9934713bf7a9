"""RealSense recordings, as the maker's own recorder writes them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, open_recording
from kinact.drivers.formats.discovery import find_recordings
from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import json_lines, plain_subscriber, read_until
from tests.drivers.fakes.stage import WALL
from tests.drivers.live import FAKES, FakeKinect, assert_right_hand_at_larger_x, needs_realsense
from tests.support import free_endpoint, kinact, refusal, running

BAG = Path(__file__).with_name("stage.bag")


@pytest.fixture
def camera(tmp_path, monkeypatch):
    return FakeKinect(tmp_path, monkeypatch, libraries=())


def record(path, *numbers):
    subprocess.run([sys.executable, FAKES / "record_realsense.py", path, *map(str, numbers)], check=True)
    return path


@needs_realsense
@pytest.mark.parametrize("suffix", [".bag", ".db3"])
def test_every_frame_is_read_mirrored_in_millimetres_across_a_clock_wrap(camera, tmp_path, suffix):
    path = tmp_path / f"Küche{suffix}"
    shutil.copy(BAG if suffix == ".bag" else record(tmp_path / ".take.db3", 6, 160, 120), path)
    recording = open_recording(path)
    frames = list(recording.frames())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(6) / 30, abs=1e-5)
    assert (frames[0].intrinsics.fx, frames[0].intrinsics.cx) == (424, 82)
    assert frames[5].depth[0, :-5:-1].tolist() == [0, 0, 0, WALL]
    assert_right_hand_at_larger_x(frames[0], beyond=0.04)
    assert len(list(recording.frames(0.09))) == 3
    assert find_recordings(tmp_path) == [path]


@needs_realsense
def test_a_turned_camera_is_set_upright_and_a_reader_that_stops_leaves_no_process():
    before = psutil.Process().children()
    assert next(open_recording(BAG, ReadOptions(rotation=90)).frames()).depth.shape == (160, 120)
    assert set(psutil.Process().children()) <= set(before)


@needs_realsense
def test_damage_is_named_and_never_taken_for_the_end(camera, tmp_path):
    (cut := tmp_path / "cut.bag").write_bytes(BAG.read_bytes()[:20_000])
    with pytest.raises(KinactError, match=r"cut\.bag: pyrealsense2 cannot play it"):
        open_recording(cut)
    with closing(sqlite3.connect(path := record(tmp_path / "take.db3", 6, 160, 120))) as file, file:
        images = "SELECT m.id FROM messages m JOIN topics t ON topic_id = t.id WHERE name LIKE '%image/data%'"
        file.execute(
            "UPDATE messages SET data = substr(data, 1, 90) WHERE id = ?", sorted(file.execute(images))[3]
        )
    frames = []
    with pytest.raises(KinactError, match="damaged part of the way"):
        frames.extend(open_recording(path).frames())
    assert len(frames) == 3


def test_without_the_library_the_extra_is_named(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pyrealsense2'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert "kinact[realsense]" in refusal("info", BAG)


@needs_realsense
def test_a_recording_is_replayed_to_a_subscriber_and_converted(camera, tmp_path):
    camera.show(frames := list(Performance(["swipe_left"], depth="realsense").frames()))
    path, endpoint = record(tmp_path / "take.db3", len(frames)), free_endpoint()
    with (
        plain_subscriber(endpoint, "action/") as subscriber,
        running("run", path, "--bind", endpoint, "--speed", "max", "--wait-for", 1),
    ):
        action = read_until(subscriber, type="action")[-1]
    assert (action["label"], action["side"], action["source"]) == ("swipe_left", "right", "replay")
    kinact("convert", BAG, tmp_path / "stage.mcap")
    assert json_lines(kinact("info", tmp_path / "stage.mcap", "--json").stdout)[0]["frames"] == 6
