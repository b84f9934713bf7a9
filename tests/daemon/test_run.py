"""`run`, `listen`, `detect` and `demo`, as commands."""

import os
import signal
import socket
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import replace

import msgspec
import pytest

from kinact.client import Restart, Silence, Status, Subscriber
from kinact.drivers.simulator.performer import DEMO
from kinact.models.recognition.store import save_model
from tests.daemon.harness import (
    PATIENCE,
    events,
    json_lines,
    plain_subscriber,
    read_until,
    recording,
    starter,
    wait_for_log,
)
from tests.support import free_endpoint, kinact, posix_only, refusal, running

ENVELOPE = {"topic", "v", "type", "sensor", "source", "run", "seq", "time", "wall"}
FIELDS = {
    "action": {"person", "label", "score", "start", "side", "position", "id", "count"},
    "progress": {"person", "label", "id", "stage", "progress", "start", "end"},
    "posture": {"person", "posture", "height"},
    "state": {"person", "label", "since", "scores"},
    "person": {"person", "event", "position"},
    "skeleton": {"person", "joints", "confidence"},
    "status": {"state", "labels", "fps", "dropped", "latency_ms"},
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return recording(tmp_path_factory.mktemp("clips") / "two people.csv", "wave", "clap", people=2)


@pytest.fixture(scope="module")
def detected(clip):
    return json_lines(kinact("detect", clip, "--json").stdout)


def replay(clip, *flags, topics=()):
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint, *topics) as subscriber,
        running("run", clip, "--bind", endpoint, "--wait-for", 1, *flags) as daemon,
    ):
        messages = read_until(subscriber, state="ended")
        assert daemon.wait(PATIENCE) == 0
        assert daemon.stdout.read() == ""
    return messages


def assert_unbroken(messages):
    """Every topic counts from 1 without a gap, but for the statuses that came before the subscriber."""
    seqs = defaultdict(list)
    for message in messages:
        seqs[message["topic"]].append(message["seq"])
    for topic, seen in seqs.items():
        first = seen[0] if topic == "status/" else 1
        assert seen == list(range(first, first + len(seen))), topic


def test_a_replay_publishes_every_topic_as_documented(clip, detected):
    messages = replay(clip, "--speed", "max", "--sensor", "hall")
    assert {message["type"] for message in messages} == set(FIELDS)
    for message in messages:
        kind = message["type"]
        assert set(message) == ENVELOPE | FIELDS[kind]
        detail = (
            "{label}/" if kind in ("action", "progress") else "{person}/" * (kind in ("state", "skeleton"))
        )
        assert message["topic"] == f"{kind}/{detail.format(**message)}"
    assert {(m["v"], m["sensor"], m["source"], m["run"]) for m in messages} == {
        (1, "hall", "replay", messages[0]["run"])
    }
    assert [m["time"] for m in messages] == sorted(m["time"] for m in messages)
    assert abs(messages[-1]["wall"] - time.time()) < 300
    assert_unbroken(messages)
    assert events(messages) == events(detected)
    assert sorted((m["person"], m["label"]) for m in detected) == [
        (person, label) for person in (1, 2) for label in ("clap", "wave")
    ]


def test_the_pace_does_not_change_the_events(clip, detected):
    assert events(replay(clip, "--speed", 8, topics=["action/", "status/"])) == events(detected)


def test_an_unpaced_replay_waits_for_a_late_reader_and_loses_nothing(tmp_path):
    clip = recording(tmp_path / "long.csv", *DEMO * 2, people=6)
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint, rcvhwm=1, rcvbuf=4096) as subscriber,
        running("run", clip, "--bind", endpoint, "--speed", "max", "--wait-for", 1) as daemon,
    ):
        wait_for_log(daemon, "not reading")
        messages = read_until(subscriber, state="ended")
        assert daemon.wait(PATIENCE) == 0
    assert_unbroken(messages)
    rows = [row for row in clip.read_text().splitlines()[1:] if not row.endswith(",")]
    assert sum(message["type"] == "skeleton" for message in messages) == len(rows)


def test_wait_for_holds_the_replay_until_the_last_subscriber_has_its_filters(clip, detected):
    endpoint = free_endpoint()
    with (
        running("run", clip, "--bind", endpoint, "--speed", "max", "--wait-for", 2),
        plain_subscriber(endpoint, "status/", "action/", "person/") as first,
    ):
        waiting = [read_until(first)[0] for _ in range(3)]
        assert {message["state"] for message in waiting} == {"waiting"}
        with plain_subscriber(endpoint, "status/", "person/", "action/") as second:
            for subscriber in (first, second):
                assert events(read_until(subscriber, state="ended")) == events(detected)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM" if os.name == "posix" else "SIGBREAK"])
def test_a_signal_stops_it_cleanly(name):
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint) as subscriber,
        running("run", "demo", "--loop", "--bind", endpoint) as daemon,
    ):
        assert read_until(subscriber, type="skeleton")[-1]["source"] == "simulated"
        daemon.send_signal(getattr(signal, name))
        assert read_until(subscriber, state="ended")[-2]["event"] == "leave"
        assert daemon.wait(PATIENCE) == 0
        assert "Traceback" not in daemon.stderr.read()


def test_a_signal_stops_a_replay_that_waits_for_a_stalled_subscriber(clip):
    endpoint = free_endpoint()
    with (
        plain_subscriber(endpoint, rcvhwm=1, rcvbuf=4096),
        running("run", clip, "--loop", "--speed", "max", "--bind", endpoint) as daemon,
    ):
        wait_for_log(daemon, "not reading")
        daemon.terminate()
        assert daemon.wait(PATIENCE) == 0


@posix_only
def test_it_ends_with_its_terminal():
    endpoint, (window, terminal) = free_endpoint(), os.openpty()
    with (
        plain_subscriber(endpoint, "status/") as subscriber,
        running("run", "demo", "--loop", "--bind", endpoint, stderr=terminal) as daemon,
    ):
        os.close(terminal)
        read_until(subscriber, state="streaming")
        os.close(window)
        daemon.send_signal(signal.SIGHUP)
        assert daemon.wait(PATIENCE) == 0


@posix_only
def test_sighup_reloads_the_model_and_systemd_hears_of_it(tmp_path):
    model, path, endpoint = starter(), tmp_path / "m.kinact", free_endpoint()
    save_model(model, path)
    environment = os.environ | {"NOTIFY_SOCKET": str(tmp_path / "n")}
    with ExitStack() as stack:
        systemd = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        systemd.bind(environment["NOTIFY_SOCKET"])
        systemd.settimeout(PATIENCE)
        subscriber = stack.enter_context(plain_subscriber(endpoint, "status/", "action/"))
        flags = "--loop", "--speed", 5, "--model", path, "--bind", endpoint
        daemon = stack.enter_context(running("run", "demo", *flags, env=environment))

        def notice():
            return next(text for text in iter(lambda: systemd.recv(200), None) if b"STATUS=" not in text)

        def reload():
            daemon.send_signal(signal.SIGHUP)
            assert notice().startswith(b"RELOADING=1\nMONOTONIC_USEC=")
            assert notice() == b"READY=1"

        assert notice() == b"READY=1"
        path.write_bytes(path.read_bytes()[:1000])
        reload()
        assert "m.kinact" in wait_for_log(daemon, "goes on serving")
        since = time.time()
        while (action := read_until(subscriber, type="action")[-1])["wall"] < since:
            pass
        assert action["label"] in model.labels

        loud = tuple(msgspec.structs.replace(g, label=g.label.upper()) for g in model.gestures)
        save_model(replace(model, gestures=loud), path)
        reload()
        read_until(subscriber, labels=[label.upper() for label in model.labels])
        assert read_until(subscriber, type="action")[-1]["label"].isupper()
        daemon.terminate()
        assert notice() == b"STOPPING=1"


def test_a_subscriber_notices_a_dead_daemon_and_its_restart():
    endpoint = free_endpoint()
    with Subscriber(endpoint, silence=0.5) as subscriber:

        def until(kind):
            while not isinstance(item := subscriber.receive(PATIENCE), kind):
                assert item is not None

        with running("run", "demo", "--loop", "--bind", endpoint):
            until(Status)
        until(Silence)
        with running("run", "demo", "--loop", "--bind", endpoint):
            until(Restart)


def test_listen_prints_json_or_lines_for_people(clip, detected):
    endpoint = free_endpoint()
    with (
        running("listen", endpoint, "--until-end", "--json") as for_programs,
        running("listen", endpoint, "--until-end", "--label", "wave", "--label", "wiggle") as for_people,
    ):
        kinact("run", clip, "--bind", endpoint, "--speed", "max", "--wait-for", 2, timeout=PATIENCE)
        messages = json_lines(for_programs.communicate(timeout=PATIENCE)[0])
        lines, log = for_people.communicate(timeout=PATIENCE)
    assert {message["type"] for message in messages} == {"action", "person", "status"}
    assert events(messages) == events(detected)
    shown = [line.split()[4] for line in lines.splitlines() if "person" in line]
    assert sorted(shown) == ["(enters)"] * 2 + ["(leaves)"] * 2 + ["wave"] * 2
    assert "no label wiggle" in log


def test_a_busy_port_is_a_clear_error_and_starts_no_recording(clip, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        endpoint = f"tcp://127.0.0.1:{busy.getsockname()[1]}"
        assert f"{endpoint} is already in use" in refusal(
            "run", clip, "--bind", endpoint, "--record", tmp_path
        )
    assert not list(tmp_path.iterdir())


def test_a_mistyped_source_lists_the_choices():
    assert "kinect1, kinect2" in refusal("run", "kinect", "--bind", free_endpoint())


def test_detect_gives_the_same_on_several_cores_and_goes_on_past_a_bad_file(clip, detected, tmp_path):
    (tmp_path / "a empty.csv").touch()
    other = recording(tmp_path / "b.mcap", "clap")
    results = [kinact("detect", tmp_path, clip, "--json", "--jobs", jobs, check=False) for jobs in (1, 2)]
    for result in results:
        assert result.returncode == 1
        assert "a empty.csv" in result.stderr
        found = json_lines(result.stdout)
        assert [message["file"] for message in found] == [str(other)] + [str(clip)] * len(detected)
        assert events(found[1:]) == events(detected)


def test_the_demo_runs_from_raw_depth():
    result = kinact("demo", "--depth", "--speed", "max", "--bind", free_endpoint(), timeout=4 * PATIENCE)
    assert tuple(line.split()[4] for line in result.stdout.splitlines()) == DEMO


def test_the_demo_says_it_is_simulated_and_does_not_need_the_usual_port():
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(socket.create_server(("127.0.0.1", 5556)))
        result = kinact("demo", "--speed", "max", timeout=PATIENCE)
    assert "simulated" in result.stderr
    assert tuple(line.split()[4] for line in result.stdout.splitlines()) == DEMO
