import os
import socket
import time

import pytest
import zmq

from kinact.client import Gap, Silence, Subscriber
from kinact.daemon.outputs.publisher import Publisher
from kinact.drivers.network.curve import Security, write_keys
from kinact.models.messages import MessageFactory
from tests.daemon.harness import ANY_PORT, PATIENCE, plain_subscriber, standing


def eventually(publisher, condition):
    deadline = time.monotonic() + PATIENCE
    while publisher.subscriptions.update() or not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def status(factory, padding=0):
    return factory.status("streaming", ("x" * padding,), 30, 0, 0.1)


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_subscribers_are_counted_not_their_filters(transport):
    if transport == "ipc" and os.name != "posix":
        pytest.skip("needs Unix sockets")
    with Publisher(ANY_PORT if transport == "tcp" else "ipc://*", Security()) as publisher:
        with plain_subscriber(publisher.endpoint, "action/", "person/", "status/"):
            eventually(publisher, lambda: len(publisher.subscriptions.prefixes) == 3)
            assert len(publisher.subscriptions) == 1
            with plain_subscriber(publisher.endpoint, "action/"):
                eventually(publisher, lambda: len(publisher.subscriptions) == 2)
            eventually(publisher, lambda: len(publisher.subscriptions) == 1)
            assert publisher.wants("action/wave/")
            assert not publisher.wants("skeleton/1/")
        eventually(
            publisher, lambda: not publisher.wants("action/wave/") and not len(publisher.subscriptions)
        )


def test_a_connection_without_a_filter_is_no_subscriber():
    with Publisher(ANY_PORT, Security()) as publisher:
        port = int(publisher.endpoint.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)), plain_subscriber(publisher.endpoint):
            eventually(publisher, lambda: publisher.wants("status/"))
            assert len(publisher.subscriptions) == 1


def test_a_stalled_subscriber_holds_up_nobody_and_learns_what_it_lost():
    factory, person, count = MessageFactory("hall", "live"), standing(1), 6000
    with (
        Publisher(ANY_PORT, Security()) as publisher,
        Subscriber(publisher.endpoint, topics=["status"], silence=PATIENCE) as stalled,
        plain_subscriber(publisher.endpoint, "person/") as healthy,
    ):
        eventually(publisher, lambda: len(publisher.subscriptions) == 2)
        for _ in range(count):
            publisher.send(status(factory, padding=10_000))
        publisher.send(factory.presence(person, "enter"))
        assert healthy.recv_multipart()[0] == b"person/"

        read = lost = seq = 0
        while seq <= count:
            if (item := stalled.receive(0.05)) is None:
                publisher.subscriptions.update()
                publisher.send(status(factory))
            elif isinstance(item, Gap):
                lost += item.lost
            else:
                read, seq = read + 1, item.seq
    assert lost > 0
    assert read + lost == seq


def test_with_curve_only_a_listed_key_is_served(tmp_path):
    for name in ("daemon", "friend", "stranger"):
        write_keys(tmp_path / f"{name}.key", tmp_path / f"{name}.key_secret")
    security = Security(key=tmp_path / "daemon.key_secret", allow=(tmp_path / "friend.key",))

    def client(name, **options):
        keys = {"key": tmp_path / f"{name}.key_secret", "server_key": tmp_path / "daemon.key"}
        return Subscriber(publisher.endpoint, **keys, **options)

    with (
        Publisher(ANY_PORT, security) as publisher,
        client("stranger", silence=0.3) as stranger,
        plain_subscriber(publisher.endpoint) as keyless,
        client("friend", silence=PATIENCE) as friend,
    ):
        eventually(publisher, lambda: publisher.wants("status/"))
        publisher.send(message := status(MessageFactory("hall", "live")))
        assert friend.receive(PATIENCE) == message
        assert isinstance(stranger.receive(PATIENCE), Silence)
        assert not keyless.poll(0, zmq.POLLIN)
        assert len(publisher.subscriptions) == 1
