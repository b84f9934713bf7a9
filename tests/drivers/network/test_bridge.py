"""The bridge's two ends, over real sockets on loopback."""

from contextlib import closing, contextmanager

import msgspec
import numpy as np
import pytest
import zmq

from kinact.drivers.frame import Frame
from kinact.drivers.network import bridge
from kinact.drivers.network.bridge import BridgeSource, Envelope
from kinact.drivers.network.codec import MAX_FRAME_BYTES, encode_frame
from kinact.drivers.network.curve import Security
from kinact.drivers.replay import Replay
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.simulator.performer import Performance
from tests.drivers.live import FakeKinect, read_until, take, until_state, wait_until
from tests.support import free_endpoint, kinact, open_handles, refusal, running


def message(number, stretch=1):
    envelope = Envelope(1, stretch, number, True, "live", frozenset({"skeleton"}))
    return [msgspec.msgpack.encode(envelope), b"".join(encode_frame(Frame(500 + number / 30)))]


@contextmanager
def scripted_bridge():
    """A socket that plays the bridge, and a source that has subscribed to it."""
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.linger, socket.xpub_verbose = 0, True
        socket.bind(endpoint := free_endpoint())
        with BridgeSource(endpoint, Security()) as source:
            until_subscribed(socket, source)
            yield socket, source


def until_subscribed(socket, source):
    read_until(source, lambda _: socket.poll(0) and socket.recv() == b"\x01")


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(bridge, "SILENCE", 60)


def test_malformed_messages_are_dropped_and_counted(patient, caplog):
    envelope, frame = message(2)
    junk = [[b""], [b"junk", frame], [envelope, frame, b""], [b"\x81\xa1x" + b"\x91" * 99_999, frame]]
    junk += [[msgspec.msgpack.encode({"v": 2}), frame], [envelope, frame[:-1]]]
    with scripted_bridge() as (socket, source):
        for parts in [message(1), *junk, message(3)]:
            socket.send_multipart(parts)
        frames = take(source, 2)
        assert source.dropped == len(junk)
    assert [(frame.time, frame.cut) for frame in frames] == [(0, False), (pytest.approx(2 / 30), False)]
    assert caplog.text.count("was dropped") == 1


def test_no_damage_to_an_envelope_stops_the_source(patient):
    rng = np.random.default_rng(0)
    with scripted_bridge() as (socket, source):
        for number in range(900):
            envelope, frame = message(number)
            damaged = np.frombuffer(envelope, np.uint8).copy()
            damaged[rng.integers(len(damaged), size=2)] = rng.integers(256, size=2)
            socket.send_multipart([damaged[: rng.integers(4 * len(damaged))], frame])
        last = Envelope(1, 7, 1, True, "replay", frozenset({"depth"}))
        socket.send_multipart([msgspec.msgpack.encode(last), frame])
        read_until(source, lambda _: source.kind == "replay")
        assert source.dropped > 800


def test_reconnecting_leaks_nothing(monkeypatch):
    monkeypatch.setattr(bridge, "SILENCE", 0.005)
    with BridgeSource(free_endpoint(), Security()) as source:
        before = open_handles()
        assert source.read(1) is None
        wait_until(lambda: open_handles() <= before + 2)


def test_an_oversized_message_is_never_read_but_counted():
    with scripted_bridge() as (socket, source):
        socket.send_multipart([message(1)[0], bytes(MAX_FRAME_BYTES + 1)])
        until_subscribed(socket, source)
        socket.send_multipart(message(2))
        take(source)
        assert source.dropped == 1


def test_frames_lost_on_the_way_are_counted_and_a_new_stretch_is_a_cut(patient):
    with scripted_bridge() as (socket, source):
        for parts in (message(1), message(5), message(1, stretch=2)):
            socket.send_multipart(parts)
        assert len(until_state(source, "lost")) == 2
        (frame,) = take(source)
        assert source.dropped == 3
    assert frame.cut and frame.time > 4 / 30


def test_the_source_waits_for_the_bridge_and_outlives_it():
    endpoint = free_endpoint()
    with BridgeSource(endpoint, Security()) as source:
        assert source.read(0.1) is None and source.state == "waiting"
        frames = []
        for _ in range(2):
            with running("bridge", "demo", "--bind", endpoint):
                resumed = take(source, 5)
                assert (source.kind, source.inputs) == ("simulated", {"skeleton"})
            frames += resumed + until_state(source, "lost")
    assert resumed[0].cut and not frames[0].cut
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    sent = {frame.people[0].joints.tobytes() for frame in Performance(None, seed=0).frames() if frame.people}
    assert {frame.people[0].joints.tobytes() for frame in frames if frame.people} <= sent


def test_a_recording_is_held_for_its_first_reader(patient):
    endpoint = free_endpoint()
    with closing(bridge.Bridge(endpoint, Security())) as sender, Replay(Performance(["wave"], 0)) as replay:
        sender.relay(replay)
        assert replay.state == "waiting"
        with BridgeSource(endpoint, Security()) as source:
            frame = wait_until(lambda: sender.relay(replay) or source.read(0.05))
    np.testing.assert_equal(frame.people[0].joints, next(Performance(["wave"], 0).frames()).people[0].joints)


@pytest.mark.parametrize("depth", [True, False])
def test_an_sdk_sensor_and_its_outage_cross_the_bridge(patient, tmp_path, monkeypatch, depth):
    def step():
        sender.relay(sensor)
        return source.read(0)

    kinect, endpoint = FakeKinect(tmp_path, monkeypatch), free_endpoint()
    with (
        closing(bridge.Bridge(endpoint, Security(), depth)) as sender,
        Supervisor([Sdk2()], first_frame=30, stall=1) as sensor,
        BridgeSource(endpoint, Security()) as source,
    ):
        frame = wait_until(step)
        assert (source.kind, "depth" in source.inputs) == ("live", depth)
        assert frame.people[0].joints is not None
        assert (frame.depth is not None, any(p.mask for p in frame.people), frame.segmented) == (depth,) * 3
        kinect.behave("off")
        wait_until(lambda: not step() and source.state == "lost")
        kinect.behave("on")
        assert wait_until(step).cut


def test_over_curve_only_the_listed_daemon_gets_frames(tmp_path, caplog):
    def daemon(name):
        return BridgeSource(endpoint, Security(tmp_path / f"{name}.key_secret", (), tmp_path / "sensor.key"))

    for name in ("sensor", "listed", "stranger"):
        kinact("keygen", tmp_path / name)
    endpoint, config = free_endpoint(), tmp_path / "bridge.toml"
    config.write_text(f'bind = "{endpoint}"\n[security]\nkey = "sensor.key_secret"\nallow = ["listed.key"]')
    with running("bridge", "demo", "--config", config):
        with daemon("listed") as source:
            take(source)
        with daemon("stranger") as source:
            assert not read_until(source, lambda _: "does not accept us" in caplog.text)


def test_a_bridge_is_never_unpaced():
    assert "needs a pace" in refusal("bridge", "demo", "--speed", "max", "--bind", free_endpoint())
