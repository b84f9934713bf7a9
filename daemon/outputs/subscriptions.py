"""Who listens to a publisher, and to what."""

from time import monotonic
from typing import cast

import zmq
from zmq.utils.monitor import recv_monitor_message

#: Anything longer is no filter, and ZeroMQ drops the peer that sends it. A CURVE handshake fits.
MAX_INBOUND = 4096
#: As a plain integer: arithmetic on the enumeration is slow.
POLLIN = int(zmq.POLLIN)


class Subscriptions:
    """Reads the subscriptions of an XPUB socket. It must be made before the socket binds.

    Connections are told apart by their handle, so that a subscriber with many filters counts once, and a
    port scanner, which has none, does not count.
    """

    def __init__(self, socket: zmq.Socket) -> None:
        socket.xpub_verbose = True
        socket.maxmsgsize = MAX_INBOUND
        self._socket = socket
        self._monitor = socket.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._filters: set[bytes] = set()
        self._connected: set[int] = set()
        self._subscribed: set[int] = set()
        #: The prefixes that at least one subscriber has asked for.
        self.prefixes: tuple[bytes, ...] = ()
        #: When the latest filter arrived, on the monotonic clock.
        self.last_filter = 0.0

    def __len__(self) -> int:
        return len(self._subscribed)

    def update(self) -> bool:
        """Catch up with the socket. True if someone has just subscribed to `status/`."""
        joined = self._read_filters() if _readable(self._socket) else []
        # In this order, a handle's reuse cannot cancel the subscription of its new owner.
        while _readable(self._monitor):
            event = recv_monitor_message(self._monitor)
            handle = int(event["value"])
            self._subscribed.discard(handle)
            if event["event"] == zmq.EVENT_ACCEPTED:
                self._connected.add(handle)
            else:
                self._connected.discard(handle)
        if not joined:
            return False
        self.last_filter = monotonic()
        self._subscribed.update(handle for handle, _ in joined if handle in self._connected)
        return any(b"status/".startswith(prefix) for _, prefix in joined)

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(linger=0)

    def _read_filters(self) -> list[tuple[int, bytes]]:
        """Each new subscription's handle and prefix. A prefix's end is reported only for its last user."""
        joined = []
        while _readable(self._socket):
            frame = self._socket.recv(copy=False)
            kind, prefix = frame.bytes[:1], frame.bytes[1:]
            if kind == b"\1":
                self._filters.add(prefix)
                joined.append((frame.get(zmq.SRCFD), prefix))
            elif kind == b"\0":
                self._filters.discard(prefix)
        self.prefixes = tuple(self._filters)
        return joined


def _readable(socket: zmq.Socket) -> bool:
    return bool(cast(int, socket.get(zmq.EVENTS)) & POLLIN)
