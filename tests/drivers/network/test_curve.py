import os
import stat

import pytest
import zmq

from kinact.drivers.errors import KinactError
from kinact.drivers.network.curve import Security, bind, connect, write_keys
from tests.support import free_endpoint, kinact, refusal


@pytest.fixture
def new_socket():
    contexts, sockets = [], []

    def make(kind=zmq.PUSH):
        contexts.append(zmq.Context())
        sockets.append(contexts[-1].socket(kind))
        return sockets[-1]

    yield make
    for context in contexts:
        context.destroy(linger=0)


@pytest.fixture
def keys(tmp_path):
    for name in ("server", "friend", "stranger"):
        write_keys(tmp_path / f"{name}.key", tmp_path / f"{name}.key_secret")
    return tmp_path


def test_only_a_listed_key_gets_in(new_socket, keys):
    endpoint, server = free_endpoint(), new_socket(zmq.PULL)
    bind(server, endpoint, Security(key=keys / "server.key_secret", allow=(keys / "friend.key",)))

    def client(name):
        socket = new_socket()
        monitor = socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        secured = Security(key=keys / f"{name}.key_secret", bridge_key=keys / "server.key")
        connect(socket, endpoint, Security() if name == "plain" else secured)
        socket.send_string(name)
        return monitor

    for name in ("stranger", "plain"):
        with client(name) as monitor:
            assert monitor.poll(20_000)
    with client("friend"):
        assert server.poll(20_000)
    assert server.recv_string() == "friend"
    assert not server.poll(100)


@pytest.mark.parametrize(
    "settings", [{}, {"allow": ()}, {"allow": (), "open": True}, {"allow": (), "bridge_key": 1}]
)
def test_revoking_the_last_key_admits_nobody(new_socket, keys, settings):
    endpoint, server = free_endpoint(), new_socket(zmq.PULL)
    bind(server, endpoint, Security(key=keys / "server.key_secret", **settings))
    for security in (Security(), Security(key=keys / "friend.key_secret", bridge_key=keys / "server.key")):
        client = new_socket()
        with client.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            connect(client, endpoint, security)
            client.send_string("hello")
            assert monitor.poll(20_000)
    assert not server.poll(100)


def test_a_key_that_is_only_for_a_bridge_leaves_loopback_open(new_socket, keys):
    endpoint, server, client = free_endpoint(), new_socket(zmq.PULL), new_socket()
    bind(server, endpoint, Security(key=keys / "server.key_secret", bridge_key=keys / "friend.key"))
    connect(client, endpoint, Security())
    client.send_string("hello")
    assert server.poll(20_000)


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "[::]", "192.0.2.1", "eth0", "127.0.0.1.example.org"])
def test_the_open_network_is_refused_before_anything_is_bound(host):
    with pytest.raises(KinactError, match="kinact keygen"):
        bind(None, f"tcp://{host}:5556", Security())
    with pytest.raises(KinactError, match="bridge_key"):
        connect(None, f"tcp://{host}:5557", Security())


def test_the_explicit_setting_allows_it():
    class Socket:
        def bind(self, endpoint):
            self.bound = endpoint

    bind(socket := Socket(), "tcp://*:5556", Security(open=True))
    assert socket.bound == "tcp://*:5556"


@pytest.mark.parametrize("endpoint", ["5556", "127.0.0.1:5556", "tcp://127.0.0.1", "tcp://127.0.0.1:70000"])
def test_a_malformed_endpoint_gets_an_example(endpoint):
    with pytest.raises(KinactError, match="Write it like"):
        bind(None, endpoint, Security())


def test_a_busy_port_is_named(new_socket):
    endpoint = free_endpoint()
    bind(new_socket(), endpoint.replace("127.0.0.1", "localhost"), Security())
    with pytest.raises(KinactError, match=f"{endpoint} is already in use"):
        bind(new_socket(), endpoint, Security())


@pytest.mark.skipif(not zmq.has("ipc"), reason="no ipc transport")
def test_an_ipc_path_is_never_taken_from_its_owner(new_socket, tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    with pytest.raises(KinactError, match="not a socket"):
        bind(new_socket(), f"ipc://{notes}", Security())
    assert notes.read_text() == "mine"
    bind(new_socket(), f"ipc://{tmp_path}/s", Security())
    with pytest.raises(KinactError, match="already in use"):
        bind(new_socket(), f"ipc://{tmp_path}/s", Security())


@pytest.mark.parametrize(
    ("key", "message"),
    [(None, "secret key"), ("server.key", "holds no secret"), ("gone", "not exist"), ("cut", "not a key")],
)
def test_a_wrong_key_file_is_explained(new_socket, keys, key, message):
    (keys / "cut").write_text('curve\n    public-key = "abc~~"\n')
    with pytest.raises(KinactError, match=message):
        bind(new_socket(), free_endpoint(), Security(key=key and keys / key, allow=(keys / "friend.key",)))


def test_keygen_keeps_the_secret_private_and_replaces_nothing_unasked(tmp_path):
    secret = tmp_path / "hall.key_secret"
    output = kinact("keygen", tmp_path / "hall").stdout
    public_key, secret_key = zmq.auth.load_certificate(secret)
    assert zmq.auth.load_certificate(tmp_path / "hall.key") == (public_key, None)
    assert zmq.curve_public(secret_key) == public_key
    assert secret_key.decode() not in output
    assert os.name == "nt" or stat.S_IMODE(secret.stat().st_mode) == 0o600

    assert "--force" in refusal("keygen", tmp_path / "hall")
    assert zmq.auth.load_certificate(secret)[1] == secret_key
