import socket
import sys
from contextlib import contextmanager

import pytest
from pythonosc.osc_message import OscMessage

from kinact.daemon.outputs.osc import OscConfig, OscOutput
from kinact.drivers.errors import KinactError
from tests.daemon.harness import ANY_PORT, PATIENCE, recording
from tests.daemon.outputs.samples import HERE, action, posture, presence, progress, status
from tests.support import refusal, running


@contextmanager
def receiver():
    """Yields an address, and an endless iterator over what arrives there."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(PATIENCE)
        messages = (OscMessage(datagram) for datagram in iter(lambda: udp.recv(4096), None))
        yield f"localhost:{udp.getsockname()[1]}", ((message.address, message.params) for message in messages)


def test_names_stay_text_and_an_absent_receiver_harms_no_other():
    with receiver() as (gone, _):
        pass
    with receiver() as (address, received), OscOutput(OscConfig((gone, address)), "stage left") as output:
        for message in (presence("enter"), action("große Welle"), status()):
            output.send(message)
        assert [next(received) for _ in range(5)] == [
            ("/stage%20left/person/enter", [3, *HERE]),
            ("/stage%20left/people", [1]),
            ("/stage%20left/action/gro%C3%9Fe%20Welle", [3, 0.5, *HERE, "große Welle", "none"]),
            ("/stage%20left/count/gro%C3%9Fe%20Welle", [3, 7, 2, "große Welle"]),
            ("/stage%20left/status", [1, 30.0, "streaming"]),
        ]


def test_progress_and_posture_begin_with_numbers():
    with receiver() as (address, received), OscOutput(OscConfig(address), "hall") as output:
        for message in (progress("begin"), progress("end", end=0.75), posture("lying")):
            assert output.wants(message.topic)
            output.send(message)
        assert [next(received) for _ in range(3)] == [
            ("/hall/progress/wave", [3, 7, 0, 0.25, 0.5, "wave", "begin"]),
            ("/hall/progress/wave", [3, 7, 2, 0.25, 0.25, "wave", "end"]),
            ("/hall/posture", [3, 2, 0.0, "lying"]),
        ]


def test_a_fallback_replay_switches_nothing():
    with receiver() as (address, received), OscOutput(OscConfig(address), "hall") as output:
        for message in (presence("enter", "fallback"), action("wave", "fallback"), status("fallback")):
            output.send(message)
        assert [next(received), next(received)] == [
            ("/hall/status", [0, 30.0, "fallback"]),
            ("/hall/people", [0]),
        ]


def test_run_sends_actions_scores_and_skeletons(tmp_path):
    (config := tmp_path / "kinact.toml").write_text(
        "[osc]\nto = '127.0.0.1:1'\nscores = true\nskeletons = true"
    )
    source, latest = recording(tmp_path / "wave.csv", "wave"), {}
    with (
        receiver() as (address, received),
        running("run", source, "--config", config, "--osc", address, "--bind", ANY_PORT, "--loop"),
    ):
        while "/kinact/action/wave" not in latest:
            latest.update([next(received)])
    assert latest["/kinact/action/wave"][5] == "wave"
    assert len(latest["/kinact/skeleton"]) == 61
    assert latest["/kinact/score/wave"][1] > latest["/kinact/score/kick"][1]


def test_a_receiver_needs_a_port():
    assert "HOST:PORT" in refusal("run", "demo", "--osc", "127.0.0.1")


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pythonosc", None)
    with pytest.raises(KinactError, match=r'pip install "kinact\[osc\]"'):
        OscOutput(OscConfig("127.0.0.1:9000"), "hall")
