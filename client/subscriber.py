"""Typed messages from one daemon or several."""

import logging
import math
import re
import selectors
import unicodedata
from collections import deque
from collections.abc import Iterable, Mapping
from os import PathLike
from time import monotonic
from typing import Self

import msgspec
import zmq

from kinact.client.messages import DEFAULT_ENDPOINT, Message, Status, decode
from kinact.client.notices import Continuity, Notice

log = logging.getLogger(__name__)

TOPICS = ("action", "progress", "posture", "state", "person", "skeleton", "status")
#: The topics that go on with a label.
LABELLED = ("action", "progress")
#: Most others come many times a second, and would crowd these out of a slow reader's queue.
DEFAULT_TOPICS = ("action", "person", "status")
#: The longest single wait, in seconds. It bounds the delay of a Silence, and of Ctrl+C on Windows.
WAKE = 0.2
#: A host that loses power closes no connection. TCP probes find that out in about 15 s, and ZeroMQ redials.
KEEPALIVE = {
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 5,
    zmq.TCP_KEEPALIVE_INTVL: 2,
    zmq.TCP_KEEPALIVE_CNT: 5,
}

Z85_KEY = re.compile(rb"[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}")

KeyFile = str | PathLike[str]


class Subscriber:
    """Messages, and notices of what went missing, in the order in which they happened.

    Iterate over it with `for` or `async for`, from one thread or task at a time. It connects in the
    background, so the daemon may start later, or again.

    `labels` keeps only those actions and their progress, and `topics` chooses among `TOPICS`. A `Silence` is
    reported after `silence` seconds without a message. For a daemon that uses CURVE, `server_key` is its public
    key file, or a file for each endpoint, and `key` is our own secret key file.
    """

    def __init__(
        self,
        *endpoints: str,
        labels: Iterable[str] | None = None,
        topics: Iterable[str] = DEFAULT_TOPICS,
        silence: float = 3.0,
        server_key: KeyFile | Mapping[str, KeyFile] | None = None,
        key: KeyFile | None = None,
    ) -> None:
        topics = _names(topics)
        filters = _filters(topics, labels)
        self._wants_status = "status" in topics
        self._ready: deque[Message | Notice] = deque()
        self._foreign: set[str] = set()
        self._links: list[tuple[zmq.Socket, Continuity]] = []
        self._context = zmq.Context()
        self._poller = zmq.Poller()
        self._selector = selectors.DefaultSelector()
        try:
            for endpoint in dict.fromkeys(endpoints or [DEFAULT_ENDPOINT]):
                server = server_key.get(endpoint) if isinstance(server_key, Mapping) else server_key
                self._connect(Continuity(endpoint, silence), filters, _curve_options(server, key))
        except BaseException:
            self.close()
            raise

    def receive(self, timeout: float | None = None) -> Message | Notice | None:
        """The next message or notice, or None if there was none within `timeout` seconds."""
        deadline = math.inf if timeout is None else monotonic() + timeout
        while True:
            left = max(deadline - monotonic(), 0)
            if (item := self._next(min(left, WAKE))) is not None or not left:
                return item

    def close(self) -> None:
        self._selector.close()
        self._context.destroy(linger=0)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Message | Notice:
        while (item := self._next(WAKE)) is None:
            pass
        return item

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message | Notice:
        import asyncio

        # Only the waiting is done in a thread: cancelling loses no message, and any event loop will do,
        # where zmq.asyncio fails on the one that Windows has by default.
        await asyncio.sleep(0)
        while (item := self._next()) is None:
            await asyncio.to_thread(self._selector.select, WAKE)
        return item

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self, continuity: Continuity, filters: list[str], options: dict[int, bytes]) -> None:
        socket = self._context.socket(zmq.SUB)
        self._links.append((socket, continuity))
        for option, value in (KEEPALIVE | options).items():
            socket.set(option, value)
        for prefix in filters:
            socket.subscribe(prefix)
        socket.ipv6 = "[" in continuity.endpoint
        try:
            socket.connect(continuity.endpoint)
        except zmq.ZMQError as error:
            raise ValueError(
                f"{continuity.endpoint} is not an endpoint. Give one such as {DEFAULT_ENDPOINT}."
            ) from error
        self._poller.register(socket, zmq.POLLIN)
        self._selector.register(socket.fileno(), selectors.EVENT_READ)

    def _next(self, wait: float = 0) -> Message | Notice | None:
        """None means that every socket is empty, which their edge-triggered handles need."""
        while not self._ready:
            readable = dict(self._poller.poll(math.ceil(1000 * wait)))
            for socket, continuity in self._links:
                if socket in readable:
                    self._read(socket, continuity)
                elif silence := continuity.overdue():
                    self._ready.append(silence)
            if not readable:
                break
            wait = 0
        return self._ready.popleft() if self._ready else None

    def _read(self, socket: zmq.Socket, continuity: Continuity) -> None:
        """Take one message from a socket that has one."""
        while (part := socket.recv(copy=False)).more:  # Several times as fast as `recv_multipart`.
            pass
        try:
            message = decode(part.bytes)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if continuity.endpoint not in self._foreign:
                self._foreign.add(continuity.endpoint)
                log.warning("%s: skipping messages that are not kinact's (%s)", continuity.endpoint, error)
            return
        if notice := continuity.hear(message):
            self._ready.append(notice)
        if self._wants_status or not isinstance(message, Status):
            self._ready.append(message)


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _filters(topics: list[str], labels: Iterable[str] | None) -> list[str]:
    """The prefixes to subscribe to. `status/` is always one, as the sign of life, and comes last, so that
    the status that greets a new subscriber shows that all of its filters are in place."""
    if unknown := [topic for topic in topics if topic not in TOPICS]:
        raise ValueError(f"There is no topic {unknown[0]!r}. Choose among {', '.join(TOPICS)}.")
    endings = (
        [""] if labels is None else [f"{unicodedata.normalize('NFC', name)}/" for name in _names(labels)]
    )
    filters = [
        f"{topic}/{ending}"
        for topic in dict.fromkeys(topics)
        if topic != "status"
        for ending in (endings if topic in LABELLED else [""])
    ]
    return [*filters, "status/"]


def _curve_options(server_key: KeyFile | None, key: KeyFile | None) -> dict[int, bytes]:
    if server_key is None and key is None:
        return {}
    if server_key is None or key is None:
        raise ValueError("CURVE needs both the daemon's public key file and the client's secret key file.")
    public, secret = _read_keys(key)
    if secret is None:
        raise ValueError(f"{key} holds no secret key. Give the client's .key_secret file.")
    return {
        zmq.CURVE_SERVERKEY: _read_keys(server_key)[0],
        zmq.CURVE_PUBLICKEY: public,
        zmq.CURVE_SECRETKEY: secret,
    }


def _read_keys(path: KeyFile) -> tuple[bytes, bytes | None]:
    from zmq.auth import load_certificate

    try:
        public, secret = load_certificate(path)
    except (OSError, ValueError) as error:
        raise ValueError(f"{path} is no readable key file. `kinact keygen NAME` makes a pair.") from error
    if not all(Z85_KEY.fullmatch(key) for key in (public, secret or public)):
        raise ValueError(f"{path} holds a damaged key. Copy it again.")
    return public, secret
