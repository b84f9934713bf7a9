import os
import socket
import time
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from kinact.client import Action, Status
from kinact.daemon.config import Config
from kinact.daemon.notify import Notifier
from kinact.daemon.recording.destinations import SingleFile
from kinact.daemon.recording.recorder import Recorder
from kinact.daemon.service import Service
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.replay import Replay
from tests.daemon.harness import (
    ANY_PORT,
    Collector,
    Script,
    actions,
    performance,
    scene,
    serve,
    standing,
    starter,
    states,
    visits,
)
from tests.support import posix_only


def test_each_state_of_the_source_is_published():
    frames = scene((3, [standing(1)]))
    source = Script(
        {},
        {"kind": "fallback"},
        *frames[:10],
        {"kind": "live"},
        *frames[10:20],
        {"state": "lost", "dropped": 4},
        *frames[20:],
    )
    messages = serve(source)
    assert states(messages) == [
        ("waiting", "live"),
        ("waiting", "fallback"),
        ("streaming", "fallback"),
        ("streaming", "live"),
        ("lost", "live"),
        ("streaming", "live"),
        ("ended", "live"),
    ]
    assert [visit[2] for visit in visits(messages)] == ["enter", "leave"] * 3
    assert (messages[-1].dropped, messages[-1].time) == (4, frames[-1].time)


def test_whoever_was_in_the_fallback_leaves_as_part_of_it():
    first, second = scene((0.2, [standing(1)]))
    messages = serve(Script({"kind": "fallback"}, first, {"kind": "live"}, second), "person/")
    assert [message.source for message in messages] == ["fallback", "fallback", "live", "live"]


def test_a_sensor_that_cannot_feed_the_model_is_refused_when_it_appears():
    source = Script({"inputs": frozenset(["depth"])}, *scene((1, [])))
    source.inputs = frozenset()
    with pytest.raises(KinactError, match="tracking is turned off"):
        serve(source, model=only_skeletons(), track=False)


def test_depth_of_an_unknown_unit_cannot_feed_a_skeleton_model():
    source = Script(Frame(0, (), np.ones((4, 4), np.uint16), Intrinsics(1, 1, 2, 2, metric=False)))
    source.inputs = frozenset(["depth"])
    with pytest.raises(KinactError, match="depth_scale"):
        serve(source, model=only_skeletons())


def test_a_bridges_fallback_that_cannot_feed_the_model_is_sat_out(caplog):
    first, second, third = scene((0.3, [standing(1)]))
    outage, back = (
        {"kind": k, "inputs": frozenset([i])} for k, i in (("fallback", "depth"), ("live", "skeleton"))
    )
    messages = serve(
        Script(first, outage, second, back, third), "person/", model=only_skeletons(), track=False
    )
    assert [(message.event, message.source) for message in messages] == [
        ("enter", "live"),
        ("leave", "live"),
    ] * 2
    assert "fallback is ignored" in caplog.text


def only_skeletons():
    model = starter()
    return replace(model, branches={"skeleton": model.branches["skeleton"]})


def test_a_source_that_fails_still_ends_the_stream():
    def fail():
        raise KinactError("cut short")

    messages = Collector()
    with Service(Config(bind=ANY_PORT), Script(*scene((1, [standing(1)])), fail), starter()) as service:
        service.add_output(messages)
        with pytest.raises(KinactError, match="cut short"):
            service.run()
    assert (messages[-2].event, messages[-1].state) == ("leave", "ended")


def test_a_swapped_model_serves_the_people_who_are_there():
    model = starter()
    loud = tuple(msgspec.structs.replace(g, label=g.label.upper()) for g in model.gestures)
    frames = performance("wave", "stand", "clap")
    half = len(frames) // 2
    source = Script(
        *frames[:half], lambda: source.service.swap_model(replace(model, gestures=loud)), *frames[half:]
    )
    messages = serve(source, sensitivity={"wave": 0.5})
    assert [message.label for message in messages if isinstance(message, Action)] == ["wave", "CLAP"]
    assert [visit[2] for visit in visits(messages)] == ["enter", "leave"]
    assert any("CLAP" in m.labels and m.state == "streaming" for m in messages if isinstance(m, Status))


def test_the_latest_frame_and_decisions_can_be_read():
    seen = []
    frames = scene((1, [standing(4)]))

    def look():
        seen.append(source.service.latest)

    serve(source := Script(look, *frames, look, {"state": "lost"}, look))
    assert seen[0] is seen[2] is None
    assert seen[1].frame.time == frames[-1].time
    assert len(seen[1].decisions[4].scores) == len(seen[1].labels)


def test_an_idle_daemon_sends_a_status_each_second(monkeypatch):
    monkeypatch.setattr("kinact.daemon.service.STATUS_INTERVAL", 0.01)
    messages = serve(Script(*[lambda: time.sleep(0.02)] * 3))
    assert [message.state for message in messages] == ["waiting"] * 4 + ["ended"]
    assert [message.seq for message in messages] == [1, 2, 3, 4, 5]


def test_a_recording_repeats_a_live_run_with_an_outage(tmp_path):
    frames = [replace(f, time=f.time * 1.0001) for f in performance("wave", "swipe_left", "clap", people=2)]
    source = Script(*frames[:150], {"state": "lost"}, *frames[153:])
    live = Collector()
    with Service(Config(bind=ANY_PORT), source, starter()) as service:
        service.add_output(live)
        service.record(Recorder(SingleFile(tmp_path / "run.mcap", depth=False), lossless=False))
        service.run()
    replayed = serve(Replay(open_recording(tmp_path / "run.mcap"), speed=None))
    assert len(actions(live)) >= 4
    assert actions(replayed) == actions(live)
    assert [visit[1:] for visit in visits(replayed)] == [visit[1:] for visit in visits(live)]


@posix_only
@pytest.mark.parametrize("ours", [True, False])
def test_the_watchdog_is_fed_by_the_frame_loop_if_it_is_ours(tmp_path, monkeypatch, ours):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "n"))
        monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "n"))
        monkeypatch.setenv("WATCHDOG_USEC", "3000")
        monkeypatch.setenv("WATCHDOG_PID", str(os.getpid() + (not ours)))
        serve(Script(*[lambda: time.sleep(0.02)] * 2))
        said = list(iter(lambda: systemd.recv(100), b"STOPPING=1"))
    assert said == [b"READY=1", *[b"WATCHDOG=1"] * len(said[1:])]
    assert len(said) >= 3 if ours else len(said) == 1


@posix_only
def test_a_missing_notify_socket_is_only_a_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))
    Notifier().ready()
    assert "could not be notified" in caplog.text
