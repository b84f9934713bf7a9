"""The console's process, through its sockets."""

import base64
import os
import signal
import socket

import cv2
import numpy as np
import psutil
import pytest
from websockets.exceptions import InvalidStatus

from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import Span, read_labels
from kinact.drivers.simulator.performer import Performance
from tests.daemon.console.harness import Console, Refused, child_of, console
from tests.daemon.harness import ANY_PORT, PATIENCE, plain_subscriber, read_until, recording, wait_for_log
from tests.daemon.waiting import wait_until
from tests.support import free_endpoint, refusal, running


def save_labels(served, name, spans, version=None, **more):
    spans = [{"start": start, "end": end, "label": label} for start, end, label in spans]
    return served.call(
        "recording/save", name=name, spans=spans, columns=[], duration=9, version=version, **more
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    recording(folder / "session.csv", "wave")
    recording(folder / "private.csv", "wave")
    (folder / "gestures/wave").mkdir(parents=True)
    recording(folder / "gestures/wave/take-001.csv", "wave")
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with console(folder, "session.csv", "--loop") as served:
        yield served


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(served, headers):
    assert served.request("GET", "/", **headers)[0] == 403
    assert served.request("POST", "/api/library/list", "{}", **headers)[0] == 403


def test_so_are_their_websockets(served):
    with pytest.raises(InvalidStatus, match="403"), served.watching(origin="http://other.example"):
        pass
    with served.watching(origin=f"http://{served.host}") as watcher:
        assert watcher.until(lambda state: state["scene"])["scene"]["people"][0]["id"] == 1


def test_links_and_tunnels_are_welcome_under_a_strict_policy(served):
    status, headers, _ = served.request("GET", "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    assert status == 200
    assert "default-src 'none'" in headers["content-security-policy"]
    assert served.request("GET", "/", Host="localhost:9000", Origin="http://localhost:9000")[0] == 200


@pytest.mark.parametrize("label", ["../out", "a/b", "..", "<b>", "=1+1", "", "x" * 61])
def test_a_label_cannot_be_a_path_markup_or_a_formula(served, label):
    with pytest.raises(Refused, match="cannot be a label"):
        served.call("takes/record", label=label, takes=1, countdown=1)
    with pytest.raises(Refused, match="cannot be a label"):
        served.call("library/rename", label="wave", new=label)
    assert save_labels(served, "wave/take-001.csv", [(0, 1, label)]) == {"faulty": 0}


def test_only_listed_files_can_be_named(served, folder):
    for name in ("../private.csv", str(folder / "private.csv")):
        for route in ("recording/open", "recording/poses", "library/restore"):
            with pytest.raises(Refused, match="no recording"):
                served.call(route, name=name)
    with pytest.raises(Refused, match="leaves it alone"):
        served.call("library/remove", names=[str(folder / "session.csv")])
    with pytest.raises(Refused, match="no model"):
        served.call("model/use", name="../private.csv")
    assert served.call("takes/poses", id="../../private") == []
    assert served.request("GET", "/../app.py")[0] == 404


@pytest.mark.parametrize(
    "body", ["", "[", '{"seconds": "1"}', '{"seconds": 1e999}', '{"seconds": 1, "x": 1}']
)
def test_a_bad_call_gets_a_message(served, body):
    assert served.request("POST", "/api/replay/seek", body)[0] == 400


def test_a_label_file_of_anyone_else_is_replaced_only_on_request(served, folder):
    name, path = str(folder / "session.csv"), folder / "session.labels.csv"
    path.write_text(theirs := "start,end,label,note\n1,2,wave,good\n")

    def save(version, **more):
        return save_labels(served, name, [(1, 3, "kick")], version, **more)

    version = served.call("recording/open", name=name)["version"]
    assert "not written" in save(version)["question"]
    assert path.read_text() == theirs
    saved = save(version, replace=True)
    assert (folder / saved["backup"]).read_text() == theirs
    assert read_labels(path) == [Span(1, 3, "kick")]
    assert "question" not in save(saved["version"])
    assert "has changed" in save(version)["question"]
    path.write_text(theirs)
    assert "has changed" in save(saved["version"])["question"]
    path.unlink()


def test_a_removed_example_is_kept_out_of_sight(served, folder):
    for _ in range(2):
        recording(folder / "gestures/wave/take-002.csv", "wave")
        served.call("library/remove", names=["wave/take-002.csv"])
    assert served.call("library/list")["gestures"] == [{"label": "wave", "examples": ["wave/take-001.csv"]}]
    assert len(list(folder.glob("gestures/.removed/wave/*.csv"))) == 2


def test_a_failed_training_says_why_and_changes_nothing(served, folder):
    (broken := folder / "gestures/wave/broken.csv").write_text("time,x\n1,2\n")
    with served.watching() as watcher:
        served.call("training/start")
        state = watcher.until(lambda state: state["training"]["state"] != "running")
        assert f"wave{os.sep}broken.csv" in state["training"]["error"]
        broken.unlink()
        served.call("training/start")
        served.call("training/stop")
        state = watcher.until(lambda state: state["training"]["state"] == "stopped")
    assert state["facts"]["model"] == ""
    assert not list(folder.glob("gestures/*.kinact"))


def test_depth_is_pictured_and_a_replay_waits_at_its_end(tmp_path):
    frames = Performance(["wave"], depth="kinect1", skeletons=True, fps=3).frames()
    write_recording(tmp_path / "room.mcap", frames)
    with (
        console(tmp_path, "room.mcap", "--wait-for", 1, "--speed", 4) as served,
        served.watching() as watcher,
    ):
        watcher.until(lambda state: state["status"])
        with plain_subscriber(wait_for_log(served.process, "Publishing on").split()[2]):
            state = watcher.until(lambda state: state["facts"]["paused"])
        assert state["scene"]["position"] == state["facts"]["duration"]
        stored = served.call("recording/depth", name=str(tmp_path / "room.mcap"), time=0.9)
    assert stored["time"] == pytest.approx(1)
    depth, (x, y, z) = state["scene"]["depth"], state["scene"]["people"][0]["position"]
    image = cv2.imdecode(np.frombuffer(base64.b64decode(depth["jpeg"]), np.uint8), cv2.IMREAD_COLOR)
    fx, fy, cx, cy = depth["lens"]
    _, green, red = image[round(480 * (cy - fy * y / z)), round(640 * (cx + fx * x / z))].astype(int)
    assert green > 2 * red, "the lens puts the hips on the tinted person"
    assert [path.name for path in tmp_path.iterdir()] == ["room.mcap"]


def test_read_options_apply_to_the_replayed_recording_alone(tmp_path):
    (tmp_path / "gestures/wave").mkdir(parents=True)
    session, _ = (
        recording(tmp_path / name, "wave") for name in ("session.csv", "gestures/wave/take-001.csv")
    )
    with console(tmp_path, session, "--loop", "--read", "axes=azure") as served:
        flipped, upright = (
            served.call("recording/poses", name=name)[0]["people"][0]["joints"]
            for name in (str(session), "wave/take-001.csv")
        )
        assert upright[10] == -flipped[10] > 0, "the height of the head"
        save_labels(served, str(session), [])
        with pytest.raises(Refused, match="kinact convert"):
            served.call("training/start")


def test_a_busy_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--web-port" in refusal(
            "run", "demo", "--web", "--web-port", taken.getsockname()[1], "--bind", ANY_PORT
        )


def test_recognition_outlives_a_frozen_and_a_dead_console(folder):
    with console(folder, "session.csv", "--loop", "--speed", 20) as served, served.watching() as watcher:
        watcher.until(lambda state: state["scene"])
        child = child_of(served)
        with plain_subscriber(
            wait_for_log(served.process, "Publishing on").split()[2], "action/"
        ) as subscriber:
            for fault in (child.suspend, child.kill):
                fault()
                for _ in range(5):  # Many more frames than the pipe and the backlog hold.
                    read_until(subscriber, label="wave")
        wait_for_log(served.process, "The console has stopped")


def test_the_console_does_not_outlive_a_killed_daemon(folder):
    with console(folder, "session.csv", "--loop") as served:
        served.call("library/list")
        child = child_of(served)
        served.process.kill()
        wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_the_demo_repeats_until_stopped(tmp_path):
    endpoint = free_endpoint()
    with running(
        "demo", "--web", "--web-port", 0, "--speed", 20, "--bind", endpoint, cwd=tmp_path
    ) as process:
        with Console(process).watching() as watcher:
            state = watcher.until(lambda state: state["scene"] and state["scene"]["time"] > 45)
        assert state["status"]["source"] == "simulated"
        with plain_subscriber(endpoint, "action/") as subscriber:
            read_until(subscriber, label="wave")
        process.send_signal(signal.SIGINT)
        _, log = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    assert "Traceback" not in log
