"""Connections to an MQTT broker. Each starts with nothing queued, so nothing old is ever sent again."""

import hashlib
import socket
import struct
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec

from kinact.daemon.outputs.external import split_address
from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from ssl import SSLContext

    from paho.mqtt.client import Client

PORTS = {"mqtt": 1883, "mqtts": 8883}
#: Seconds. The broker publishes the last will after one and a half times this much silence.
KEEPALIVE = 10
#: Seconds within which a working broker answers.
ANSWER_TIMEOUT = 5.0
#: SO_LINGER with no time: closing discards unsent data, which the system would else deliver minutes later.
DISCARD = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


class Login(msgspec.Struct, frozen=True):
    """Where the broker is, and how each side proves who it is."""

    #: `mqtt://host:port`, or `mqtts://` for TLS.
    broker: str
    username: str | None = None
    password: str | None = None
    password_file: Path | None = None
    #: The authority that signed the broker's certificate, if it is not one of the system's.
    ca: Path | None = None
    #: This client's certificate, and its key if that is not in the same file.
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        parts = split_address(self.broker)
        if parts is None or parts.scheme not in PORTS:
            raise ValueError(
                "`broker` must be mqtt://HOST[:PORT] or mqtts://HOST[:PORT]. A login goes in `username` and `password`"
            )
        if parts.scheme == "mqtt" and (self.ca or self.certificate or self.key):
            raise ValueError("`ca`, `certificate` and `key` are for TLS: begin `broker` with mqtts://")
        if self.key and not self.certificate:
            raise ValueError("`key` needs a `certificate`")
        if self.password and self.password_file:
            raise ValueError("give `password` or `password_file`, not both")
        if (self.password or self.password_file) and not self.username:
            raise ValueError("a password needs a `username`")


class Broker:
    """Reads the login's files at once, so that a bad one is refused at start. `will` is a topic and a payload."""

    def __init__(self, login: Login, will: tuple[str, bytes]) -> None:
        parts = urlsplit(login.broker)
        self._address = str(parts.hostname), parts.port or PORTS[parts.scheme]
        self._tls = _tls(login) if parts.scheme == "mqtts" else None
        self._credentials = login.username, _password(login)
        self._will = will
        # The same after a restart, so that the old connection's will cannot come after the new one's greeting.
        self._id = "kinact" + hashlib.sha256(f"{socket.gethostname()}/{will[0]}".encode()).hexdigest()[:16]

    @contextmanager
    def connect(self) -> Iterator[Link]:
        """Raises OSError with the reason. Leaving the block by an error makes the broker publish the will."""
        from paho.mqtt.client import CallbackAPIVersion, Client

        client = Client(CallbackAPIVersion.VERSION2, self._id, reconnect_on_failure=False)
        client.username_pw_set(*self._credentials)
        client.will_set(*self._will, qos=1, retain=True)
        if self._tls is not None:
            client.tls_set_context(self._tls)
        link = Link(client)
        client.connect(*self._address, KEEPALIVE)
        with client.socket() as connection:  # type: ignore[union-attr]
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, DISCARD)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.wait_until(client.is_connected)
            yield link
            client.disconnect()


class Link:
    """One connection, for one thread. Each method raises OSError once it has failed."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._retained: dict[str, bytes] = {}
        self._failure = "the broker hung up before the login. Check the port, and mqtt:// against mqtts://"
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._greeted(
            str(reason) if reason.is_failure else None
        )

    def publish(self, topic: str, payload: bytes, confirm: bool, retain: bool = False) -> None:
        """Send a message. With `confirm`, wait until the broker has it, and so all before it."""
        self.keep_alive()
        sent = self._client.publish(topic, payload, qos=int(confirm), retain=retain)
        self._check(sent.rc)
        self.wait_until(sent.is_published)

    def retain(self, facts: Mapping[str, bytes]) -> None:
        """Have the broker keep these payloads. Only the ones that have changed are sent."""
        for topic, payload in facts.items():
            if self._retained.get(topic) != payload:
                self.publish(topic, payload, confirm=True, retain=True)
                self._retained[topic] = payload

    def keep_alive(self) -> None:
        self._check(self._client.loop(0))

    def wait_until(self, done: Callable[[], bool]) -> None:
        deadline = monotonic() + ANSWER_TIMEOUT
        while not done():
            if (left := deadline - monotonic()) <= 0:
                raise TimeoutError("the broker does not answer")
            self._check(self._client.loop(left))

    def _greeted(self, refusal: str | None) -> None:
        self._failure = (
            f"the broker refused the login ({refusal}). Check `username` and `password`"
            if refusal
            else "the connection was closed. If the broker runs, another daemon may have this `sensor` name"
        )

    def _check(self, code: int) -> None:
        if code:
            raise ConnectionError(self._failure)


def _password(login: Login) -> str | None:
    if login.password_file is None:
        return login.password
    try:
        return login.password_file.read_text("utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise KinactError(f"{login.password_file} cannot be read: {cause}. Check `password_file`.") from error


def _tls(login: Login) -> SSLContext:
    import ssl

    class TidySocket(ssl.SSLSocket):
        """paho leaves the socket of a failed handshake open."""

        def do_handshake(self, block: bool = False) -> None:
            try:
                super().do_handshake(block)
            except OSError:
                self.close()
                raise

    try:
        context = ssl.create_default_context(cafile=login.ca)
        if login.certificate is not None:
            context.load_cert_chain(login.certificate, login.key, password="")
    except OSError as error:
        files = ", ".join(str(path) for path in (login.ca, login.certificate, login.key) if path)
        raise KinactError(
            f"The TLS files of [mqtt] ({files}) cannot be used: {error.strerror}."
            " They must be PEM files, and the key must have no passphrase."
        ) from error
    context.sslsocket_class = TidySocket
    return context
