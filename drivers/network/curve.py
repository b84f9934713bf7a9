"""Who may reach a socket: anyone on this machine, and beyond it only listed keys, over CURVE."""

import errno
import ipaddress
import logging
import socket as sockets
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import zmq
from zmq.auth import create_certificates, load_certificate
from zmq.utils import z85

from kinact.drivers.errors import KinactError
from kinact.drivers.files import is_absent, put_in_place, writing

log = logging.getLogger(__name__)

PUBLIC_SUFFIX, SECRET_SUFFIX = ".key", ".key_secret"
#: A certificate is a few lines. Anything longer, in bytes, is some other file.
MAX_KEY_FILE = 16_384
#: Refused keys are logged once each, up to this many, so that strangers cannot fill the journal.
MAX_LOGGED_REFUSALS = 100


class Security(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[security]` table. Key files are ZeroMQ certificates, as `kinact keygen` writes them."""

    #: This machine's secret key file.
    key: Path | None = None
    #: Public key files of the clients that may connect. An empty list admits nobody.
    allow: tuple[Path, ...] | None = None
    #: The public key file of the bridge that this machine reads from.
    bridge_key: Path | None = None
    #: Lets anyone on the network connect, without encryption.
    open: bool = False

    @property
    def restricted(self) -> bool:
        """Whether only the keys in `allow` get in. A `key` that serves no bridge is there for that alone."""
        return self.allow is not None or (self.key is not None and self.bridge_key is None and not self.open)


def write_keys(public_file: Path, secret_file: Path) -> None:
    """Write a new key pair. The secret file is never, even briefly, readable by others."""
    with writing(secret_file), TemporaryDirectory(prefix=".", dir=secret_file.parent) as private:
        public, secret = map(Path, create_certificates(private, "new"))
        secret.chmod(0o600)
        put_in_place(secret, secret_file, keep_mode=False)
        put_in_place(public, public_file)


def bind(socket: zmq.Socket, endpoint: str, security: Security) -> None:
    """Bind `socket` under the rule above. It must be the only secured socket of its context."""
    local = _is_local(endpoint)
    if security.restricted:
        socket.curve_publickey, socket.curve_secretkey = _key_pair(security)
        socket.curve_server = True
        _admit_only(
            socket.context, frozenset(z85.decode(_read_keys(path)[0]) for path in security.allow or ())
        )
        if not security.allow:
            log.warning("Nobody can connect to %s: `allow` under [security] lists no key.", endpoint)
    elif not local and not security.open:
        raise KinactError(
            f"{endpoint} would let anyone on the network listen in. Make keys with `kinact keygen` and set"
            " `key` and `allow` under [security], or set `open = true` there if the network is yours alone."
        )
    socket.ipv6 = "[" in endpoint
    try:
        if endpoint.startswith("ipc://"):
            _check_socket_file(Path(endpoint.removeprefix("ipc://")))
        socket.bind(endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
    except zmq.ZMQError as error:
        if error.errno == zmq.EADDRINUSE:
            raise KinactError(
                f"{endpoint} is already in use, perhaps by another kinact. Stop that program, or choose"
                " another port with --bind."
            ) from error
        raise KinactError(
            f"{endpoint} cannot be bound: {zmq.strerror(error.errno or 0)}. Give an address of this machine"
            " and a port above 1023, like tcp://127.0.0.1:5556."
        ) from error


def connect(socket: zmq.Socket, endpoint: str, security: Security) -> None:
    """Connect `socket` to a bridge, which beyond loopback must prove who it is."""
    local = _is_local(endpoint)
    if security.bridge_key is not None:
        socket.curve_publickey, socket.curve_secretkey = _key_pair(security)
        socket.curve_serverkey = _read_keys(security.bridge_key)[0]
    elif not local and not security.open:
        raise KinactError(
            f"{endpoint} is on another machine, and anyone could answer for it. Set `key` and `bridge_key`"
            " under [security], or set `open = true` there if the network is yours alone."
        )
    socket.ipv6 = "[" in endpoint
    try:
        socket.connect(endpoint)
    except zmq.ZMQError as error:
        raise KinactError(
            f"{endpoint} is not an address to connect to. Write it like tcp://192.168.1.20:5557."
        ) from error


def _is_local(endpoint: str) -> bool:
    transport, _, address = endpoint.partition("://")
    if transport in ("ipc", "inproc") and address:
        return True
    host, _, port = address.rpartition(":")
    if transport != "tcp" or not host or not (port == "*" or (port.isdecimal() and int(port) < 2**16)):
        raise KinactError(f"{endpoint} is not an endpoint. Write it like tcp://127.0.0.1:5556.")
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _check_socket_file(path: Path) -> None:
    """ZeroMQ deletes whatever lies at an ipc path, be it a document or a running daemon's socket."""
    if path.is_socket():
        with sockets.socket(sockets.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) != errno.ECONNREFUSED:
                raise zmq.ZMQError(zmq.EADDRINUSE)
    elif path.exists():
        raise KinactError(f"{path} exists and is not a socket. Choose another path for the endpoint.")


def _read_keys(path: Path) -> tuple[bytes, bytes | None]:
    """The public key and, if the file holds one, the secret key, both as Z85 text."""
    try:
        if is_absent(path) or not path.is_file() or path.stat().st_size > MAX_KEY_FILE:
            raise ValueError
        public, secret = load_certificate(path)
        if any(len(z85.decode(key)) != 32 for key in (public, secret or public)):
            raise ValueError
    except OSError as error:
        raise KinactError(f"{path} cannot be read: {error.strerror}. Let this user read it.") from error
    except Exception as error:  # The Z85 decoder fails with KeyError and struct.error too.
        cause = "is not a key file" if path.exists() else "does not exist"
        raise KinactError(f"{path} {cause}. Make a key pair with `kinact keygen NAME`.") from error
    return public, secret


def _key_pair(security: Security) -> tuple[bytes, bytes]:
    if security.key is None:
        raise KinactError(
            f"CURVE needs this machine's secret key. Set `key` under [security] to a {SECRET_SUFFIX} file"
            " from `kinact keygen`."
        )
    public, secret = _read_keys(security.key)
    if secret is None:
        raise KinactError(f"{security.key} holds no secret key. Name the {SECRET_SUFFIX} file beside it.")
    return public, secret


def _admit_only(context: zmq.Context, allowed: frozenset[bytes]) -> None:
    """Answer the context's authentication requests (ZeroMQ RFC 27) until it is terminated.

    `zmq.auth`'s own thread needs an event loop that Windows, where bridges run, lacks by default.
    """
    # Through a shadow, so that `context.destroy()` leaves this socket to the thread that uses it.
    handler: zmq.Socket = zmq.Context.shadow(context).socket(zmq.REP)
    handler.linger = 0
    handler.bind("inproc://zeromq.zap.01")

    def answer() -> None:
        refused: set[bytes] = set()
        with handler:
            try:
                while True:
                    version, request, _, address, *_, key = handler.recv_multipart()
                    status = b"200" if key in allowed else b"400"
                    handler.send_multipart([version, request, status, b"", b"", b""])
                    if key not in allowed and key not in refused and len(refused) < MAX_LOGGED_REFUSALS:
                        refused.add(key)
                        log.warning("Refused a client at %s: its key is not in `allow`.", address.decode())
            except zmq.ContextTerminated:
                return

    threading.Thread(target=answer, name="curve", daemon=True).start()
