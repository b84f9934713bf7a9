import json
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from kinact.daemon.config import Config
from kinact.daemon.recording import recorder as recorder_module
from kinact.daemon.recording.capture import TakeSession, judge
from kinact.daemon.recording.destinations import SingleFile
from kinact.daemon.recording.recorder import Recorder
from kinact.daemon.recording.takes import Take
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.formats.mcap.writer import McapWriter
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import (
    PATIENCE,
    events,
    json_lines,
    performance,
    plain_subscriber,
    read_until,
    recording,
    scene,
    standing,
)
from tests.support import free_endpoint, kinact, refusal, running


def frames_of(path):
    return list(open_recording(path).frames())


def detect(path):
    return events(json_lines(kinact("detect", path, "--json").stdout))


def run_recorded(source, path, *flags, **options):
    """The events of a run that records, and its log."""
    endpoint = free_endpoint()
    flags = "--bind", endpoint, "--wait-for", 1, "--speed", "max", "--record", path, *flags
    with (
        plain_subscriber(endpoint, "action/", "status/") as subscriber,
        running("run", source, *flags, **options) as daemon,
    ):
        messages = read_until(subscriber, state="ended")
        assert daemon.wait(PATIENCE) == 0
        log = daemon.stderr.read()
    return events(messages), log


def small_disk(size):
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_run_records_into_a_folder_and_the_replay_repeats_it(tmp_path):
    live, _ = run_recorded("demo", tmp_path, "--sensor", "hall")
    (path,) = tmp_path.glob("hall-*.mcap")
    assert detect(path) == live != []


def test_a_run_on_raw_depth_is_repeated_by_its_recording(tmp_path):
    write_recording(room := tmp_path / "room.mcap", Performance(["wave"], depth="kinect2").frames())
    live, _ = run_recorded(room, tmp_path / "run.mcap", "--record-depth")
    assert detect(tmp_path / "run.mcap") == live
    assert [label for _, _, label, *_ in live] == ["wave"]


def test_a_full_disk_stops_the_recording_and_not_the_recognition(tmp_path):
    path = tmp_path / "run.mcap"
    live, log = run_recorded("demo", path, preexec_fn=small_disk(100_000))
    assert log.count("recording has stopped") == 1
    kept = detect(path)
    assert len(kept) < len(live)
    assert kept == live[: len(kept)] != []


def test_record_fails_on_a_full_disk(tmp_path):
    flags = "-o", tmp_path / "r.mcap", "--speed", "max"
    assert "incomplete" in refusal("record", "demo", *flags, preexec_fn=small_disk(50_000))


def test_a_hung_disk_costs_frames_and_never_holds_up_the_caller(tmp_path, monkeypatch):
    disk, write = threading.Event(), McapWriter.write
    monkeypatch.setattr(McapWriter, "write", lambda self, frame: disk.wait() and write(self, frame))
    monkeypatch.setattr(recorder_module, "SKELETON_BACKLOG", 5)
    *frames, last = scene((2, [standing(1)]))
    frames[-1].cut = True
    with Recorder(file := SingleFile(tmp_path / "r.mcap", depth=False), lossless=False) as recorder:
        for frame in frames:
            recorder.write(frame)
        disk.set()
        while file.written + recorder.dropped < len(frames):
            time.sleep(0.01)
        recorder.write(last)
    kept = frames_of(file.path)
    assert len(kept) == file.written <= 7
    assert kept[-1].cut


def test_the_last_frames_before_a_silence_reach_the_file(tmp_path):
    frames = scene((0.3, [standing(1)]))
    with Recorder(file := SingleFile(tmp_path / "r.mcap", depth=False), lossless=False) as recorder:
        deadline = time.monotonic() + PATIENCE
        for frame in frames:
            recorder.write(frame)
        kept = []
        while len(kept) < len(frames):
            assert time.monotonic() < deadline
            time.sleep(0.05)
            kept = frames_of(file.path) if file.written else []


@pytest.mark.parametrize("depth", [False, True])
def test_depth_is_recorded_only_if_asked(tmp_path, depth):
    frames = Performance(["stand"], depth="kinect2", skeletons=True).frames()
    write_recording(tmp_path / "in.mcap", originals := [next(frames) for _ in range(5)])
    kinact("record", tmp_path / "in.mcap", "-o", tmp_path / "out.mcap", *["--depth"] * depth)
    for kept, original in zip(frames_of(tmp_path / "out.mcap"), originals, strict=True):
        assert np.array_equal(kept.people[0].joints, original.people[0].joints)
        assert np.array_equal(kept.depth, original.depth) if depth else kept.depth is None


def test_record_stops_after_the_given_time_and_overwrites_only_by_force(tmp_path):
    path = tmp_path / "r.mcap"
    command = "record", "demo", "-o", path, "--speed", "max", "--seconds"
    assert kinact(*command, 2).stdout.strip() == str(path)
    assert "--force" in refusal(*command, 1)
    assert "is an input" in refusal("record", path, "-o", path, "--force")
    assert len(frames_of(path)) == 60
    kinact(*command, 1, "--force")
    assert len(frames_of(path)) == 30


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_recording_that_is_stopped_or_killed_still_plays(tmp_path, stop):
    path = tmp_path / "r.mcap"
    with running("record", "demo", "-o", path) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > 15_000):
            time.sleep(0.05)
        getattr(process, stop)()
        process.wait(PATIENCE)
    assert len(frames_of(path)) >= 20


def test_takes_are_saved_as_training_data(tmp_path):
    source = recording(tmp_path / "session.csv", *["stand", "wave"] * 2, "stand")
    command = "record", source, "--speed", "max", "--label", "big wave", "--takes"
    result = kinact(*command, 2, cwd=tmp_path)
    assert result.stderr.split().count("Go!") == 2
    assert "ended after 2 of 3 takes" in refusal(*command, 3, cwd=tmp_path)

    takes = sorted((tmp_path / "data" / "big wave").iterdir())
    assert [path.name for path in takes] == [f"take-00{number}.csv" for number in (1, 2, 3, 4)]
    assert [tmp_path / line for line in result.stdout.splitlines()] == takes[:2]
    truth = Performance([*["stand", "wave"] * 2, "stand"]).spans
    for path, span in zip(takes, truth, strict=False):
        assert -0.2 < open_recording(path).duration - (span.end - span.start) < 1.2
    lines = kinact("classify", *takes[:2], "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["wave"] * 2


def test_a_label_cannot_reach_outside_the_folder(tmp_path):
    assert "label" in refusal("record", "demo", "--label", "../wave", "-o", tmp_path / "data")
    assert not list(tmp_path.iterdir())


def session(frames, folder, label="wave", takes=1, longest=6):
    return list(TakeSession(iter(frames), Config(), 0, longest).record(folder, label, takes))


def test_a_failed_take_is_repeated_not_saved(tmp_path, caplog):
    before = scene((6.2, []), (6.2, [standing(1)]), (1, [standing(1)]))
    after = [
        replace(frame, time=frame.time + 14, cut=frame.time == 0) for frame in performance("wave", "stand")
    ]
    assert session(before + after, tmp_path) == [tmp_path / "wave" / "take-001.csv"]
    assert [record.getMessage().split()[0] for record in caplog.records if record.levelname == "WARNING"] == [
        "Nobody",
        "Nothing",
        "The",
    ]


@pytest.mark.parametrize(("start", "end", "complaint"), [(1.2, 9, "too early"), (0, 1.8, "had not ended")])
def test_a_take_that_lacks_part_of_its_motion_is_refused(start, end, complaint):
    with pytest.raises(KinactError, match=complaint):
        judge([frame for frame in performance("wave") if start <= frame.time <= end], whole=False)


def test_a_held_pose_is_taken_with_its_hold(tmp_path):
    (span,) = Performance(["arms_out", "stand"]).spans
    (path,) = session(performance("arms_out", "stand"), tmp_path, "arms out", longest=10)
    assert open_recording(path).duration > span.end - span.start

    *raising, held = (frame for frame in performance("arms_out") if frame.time < span.start + 1.2)
    never_lowered = [*raising, *(replace(held, time=held.time + n / 30) for n in range(300))]
    (path,) = session(never_lowered, tmp_path, "arms out", longest=10)
    assert 2.5 < open_recording(path).duration < 4


def test_a_part_at_rest_is_no_example_but_a_pose_is(tmp_path):
    take = Take(performance("arms_out", "stand"))
    with pytest.raises(KinactError, match="Nothing moves"):
        take.save(tmp_path, "arms out", (take.duration - 2, take.duration))
    assert not list(tmp_path.iterdir())
    assert take.save(tmp_path, "arms out", (2.2, 3.2)).exists()


def test_background_is_kept_whole(tmp_path):
    (path,) = session(performance("stand", "stand"), tmp_path, "background", longest=4)
    assert open_recording(path).duration == pytest.approx(4, abs=0.1)


def test_a_take_holds_only_the_nearest_person_who_stayed():
    far, near, passing = standing(1, z=4), standing(2, z=2.5), standing(3, z=1.5)
    take = Take(scene((2, [far, near]), (0.1, [far]), (0.5, [far, near, passing])))
    assert {person.id for frame in take.frames for person in frame.people} == {2}


def test_an_empty_take_or_span_is_refused(tmp_path):
    with pytest.raises(KinactError, match="Nobody"):
        Take([Frame(0)])
    with pytest.raises(KinactError, match="too short"):
        Take(performance("wave")).save(tmp_path, "wave", (1, 1.05))
