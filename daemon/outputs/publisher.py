"""The ZeroMQ output."""

import logging
import threading
from collections.abc import Callable
from time import monotonic

import zmq

from kinact.client.messages import Message, encode
from kinact.client.subscriber import KEEPALIVE
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.subscriptions import Subscriptions
from kinact.drivers.network import curve

log = logging.getLogger(__name__)

#: Messages that ZeroMQ holds for each subscriber. The system's socket buffers hold some thousands more.
QUEUE = 1000
#: Seconds that a stalled subscriber may delay the exit, unless nothing may be lost.
LINGER = 1.0
#: Seconds between two looks at `keep_waiting`.
PATIENCE = 0.1
#: Seconds of waiting for a subscriber after which the user is told why nothing happens.
EXPLAIN_AFTER = 3.0

MORE = int(zmq.SNDMORE)


class Publisher(Output):
    """Publishes to any number of subscribers. One that falls behind loses messages, and delays nobody.

    Given `keep_waiting`, it instead waits for the slowest, as long as that function returns true.
    """

    def __init__(
        self, endpoint: str, security: curve.Security, keep_waiting: Callable[[], bool] | None = None
    ) -> None:
        self._keep_waiting = keep_waiting
        self._context = zmq.Context()
        self._socket = socket = self._context.socket(zmq.XPUB)
        socket.sndhwm = QUEUE
        socket.sndtimeo = round(PATIENCE * 1000)
        socket.xpub_nodrop = keep_waiting is not None
        for option, value in KEEPALIVE.items():
            socket.set(option, value)
        self.subscriptions = Subscriptions(socket)
        try:
            curve.bind(socket, endpoint, security)
        except BaseException:
            self._keep_waiting = None
            self.close()
            raise
        #: Where it is bound, with a port of `*` filled in.
        self.endpoint = socket.get_string(zmq.LAST_ENDPOINT)

    def wants(self, topic: str) -> bool:
        return topic.encode().startswith(self.subscriptions.prefixes)

    def send(self, message: Message) -> None:
        topic = message.topic.encode()
        if not self._begin(topic) and not self._wait_for(lambda: self._begin(topic)):
            self._socket.xpub_nodrop = False
            self._begin(topic)
        self._socket.send(encode(message))

    def close(self) -> None:
        if self._socket.closed:
            return
        self.subscriptions.close()
        self._socket.close(linger=round(LINGER * 1000) if self._keep_waiting is None else -1)
        # Ending the context waits for the last message to leave, and no signal can interrupt that.
        ending = threading.Thread(target=self._context.term, name="linger", daemon=True)
        ending.start()

        def ended() -> bool:
            ending.join(PATIENCE)
            return not ending.is_alive()

        if not self._wait_for(ended):
            ending.join(2 * LINGER)

    def _begin(self, topic: bytes) -> bool:
        """Send a message's first part. False if a subscriber still had no room after `PATIENCE`."""
        try:
            self._socket.send(topic, MORE)
        except zmq.Again:
            return False
        return True

    def _wait_for(self, attempt: Callable[[], bool]) -> bool:
        """Repeat an attempt until it succeeds. False if there is no more reason to wait."""
        explain: float | None = monotonic() + EXPLAIN_AFTER
        while self._keep_waiting is not None and self._keep_waiting():
            if attempt():
                return True
            if explain is not None and monotonic() > explain:
                log.info("Waiting for a subscriber that is not reading: an unpaced replay loses nothing.")
                explain = None
        return False
