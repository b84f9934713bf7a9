"""Frames over ZeroMQ, from the machine with the sensor to the one with the daemon.

A message has two parts: an `Envelope` in MessagePack, and a frame (see `codec`) or nothing.
"""

import logging
import time
from typing import Annotated, Literal

import msgspec
import zmq
from zmq.utils.monitor import recv_monitor_message

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Input, without_depth
from kinact.drivers.live import BACKLOG, Inbox
from kinact.drivers.network import curve
from kinact.drivers.network.codec import MAX_FRAME_BYTES, decode_frame, encode_frame
from kinact.drivers.source import Source, SourceKind

log = logging.getLogger(__name__)

#: Seconds between messages while there are no frames.
HEARTBEAT = 0.25
#: Seconds without a good message after which the bridge is lost, and the connection made anew.
SILENCE = 1.5
#: Connections that bring nothing get up to this many seconds, in case the link is merely slow.
MAX_PATIENCE = 6.0
#: Messages that may queue at either end. A longer queue would only hold frames too old to use.
QUEUE = 2 * BACKLOG
#: The longest message that a reader may send, in bytes. It needs only the handshake and a subscription.
MAX_FROM_READER = 4096

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Envelope(msgspec.Struct):
    """What the bridge says about its source in every message."""

    v: Literal[1]
    #: Changes whenever the source starts or stops streaming, and so when its clock may change.
    stretch: _Count
    #: Frames that the source has produced in this stretch, dropped ones included.
    frames: _Count
    streaming: bool
    kind: SourceKind
    inputs: frozenset[Input]


class Bridge:
    """Sends a source's frames to whoever subscribes. A slow reader loses frames and holds nobody up."""

    def __init__(self, endpoint: str, security: curve.Security, depth: bool = True) -> None:
        self._depth = depth
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.XPUB)
        self._socket.sndhwm, self._socket.maxmsgsize = QUEUE, MAX_FROM_READER
        # Readers that vanish without a word must not hold their queues for ever.
        self._socket.heartbeat_ivl, self._socket.heartbeat_timeout = 5_000, 15_000
        self._has_readers = False
        self._envelope = Envelope(1, time.time_ns() // 1000, 0, False, "live", frozenset())
        self._dropped = 0
        self._sent_at = 0.0
        try:
            curve.bind(self._socket, endpoint, security)
        except KinactError:
            self.close()
            raise

    def relay(self, source: Source) -> None:
        """Pass on the source's next frame, or a heartbeat. A recording is held until someone reads it."""
        held = source.kind in ("replay", "simulated") and not self._envelope.frames
        self._note_readers(HEARTBEAT if held and not self._has_readers else 0)
        if held and not self._has_readers:
            return
        frame = source.read(HEARTBEAT)
        if frame is not None and not self._depth:
            check_skeletons(source.name, source.inputs)
            frame = without_depth(frame)

        envelope, streaming = self._envelope, frame is not None or source.state == "streaming"
        changed = (streaming, source.kind) != (envelope.streaming, envelope.kind)
        if changed:
            envelope.stretch, envelope.frames = envelope.stretch + 1, 0
        envelope.frames += (frame is not None) + max(source.dropped - self._dropped, 0)
        envelope.streaming, envelope.kind, self._dropped = streaming, source.kind, source.dropped
        envelope.inputs = source.inputs if self._depth else source.inputs - {"depth"}
        if self._has_readers and (frame or changed or time.monotonic() - self._sent_at >= HEARTBEAT / 2):
            body = b"".join(encode_frame(frame)) if frame else b""
            self._socket.send_multipart([msgspec.msgpack.encode(envelope), body], copy=False)
            self._sent_at = time.monotonic()

    def close(self) -> None:
        """Give what is queued a second to leave, and release the port."""
        self._context.destroy(linger=1000)

    def _note_readers(self, timeout: float) -> None:
        """ZeroMQ reports the first subscription to a topic and the last unsubscription."""
        while self._socket.poll(int(timeout * 1000)):
            message, timeout = self._socket.recv(), 0
            if message in (b"\x00", b"\x01"):
                self._has_readers = message == b"\x01"


def check_skeletons(name: str, inputs: frozenset[Input]) -> None:
    """Refuse a source of which nothing is left without its depth."""
    if "skeleton" not in inputs:
        raise KinactError(f"{name} delivers depth alone, so --no-depth leaves nothing to send.")


class BridgeSource(Source):
    """The frames of a bridge. It waits for the bridge, outlives it, and trusts nothing that it sends."""

    def __init__(self, endpoint: str, security: curve.Security) -> None:
        self.name, self.kind = endpoint, "live"
        self._security = security
        self._inbox = Inbox()
        self._missed = 0
        self._last: Envelope | None = None
        self._patience = SILENCE
        self._told: set[str] = set()
        self._context = zmq.Context()
        try:
            self._connect()
        except KinactError:
            self.close()
            raise

    def read(self, timeout: float) -> Frame | None:
        end = time.monotonic() + timeout
        while True:
            self._drain()
            now = time.monotonic()
            if now > self._deadline:
                self._reconnect()
            if self._inbox.ready() or now >= end:
                break
            self._socket.poll(int(max(min(end, self._deadline) - now, 0) * 1000) + 1)
        frame = self._inbox.get(0)
        self.state, self.dropped = self._inbox.state, self._inbox.dropped + self._missed
        return frame

    def close(self) -> None:
        self._context.destroy(linger=0)

    def _connect(self) -> None:
        self._socket = self._context.socket(zmq.SUB)
        self._socket.rcvhwm, self._socket.maxmsgsize = QUEUE, MAX_FRAME_BYTES
        self._socket.subscribe(b"")
        self._monitor = self._socket.get_monitor_socket(addr=f"inproc://monitor-{time.perf_counter_ns()}")
        curve.connect(self._socket, self.name, self._security)
        self._deadline = time.monotonic() + self._patience

    def _reconnect(self) -> None:
        """ZeroMQ notices no pulled cable, and gives up on a peer that sent too much, so start afresh."""
        events = []
        while self._monitor.poll(0):
            events.append(recv_monitor_message(self._monitor)["event"])
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close(0)

        connected = zmq.EVENT_HANDSHAKE_SUCCEEDED in events
        if connected and events[-1] == zmq.EVENT_DISCONNECTED:
            self._refuse("it is larger than any frame")
        elif zmq.EVENT_CONNECTED in events and not connected:
            self._tell(f"{self.name} does not accept us. Check the keys under [security] on both machines.")
        else:
            self._tell(f"No bridge answers at {self.name}. Start `kinact bridge` there.")
        slow = self._last is None and events[-1:] in ([zmq.EVENT_CONNECTED], [zmq.EVENT_HANDSHAKE_SUCCEEDED])
        self._patience = min(2 * self._patience, MAX_PATIENCE) if slow else SILENCE
        self._last = None
        self._inbox.interrupt()
        self._connect()

    def _drain(self) -> None:
        """Take what has arrived, but not without end if it arrives as fast as it is taken."""
        for _ in range(32 * QUEUE):
            if not self._socket.poll(0):
                return
            try:
                self._accept([part.buffer for part in self._socket.recv_multipart(copy=False)])
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                self._refuse(str(error))

    def _accept(self, parts: list[memoryview]) -> None:
        if len(parts) != 2:
            raise ValueError(f"it has {len(parts)} parts, not 2")
        envelope = msgspec.msgpack.decode(parts[0], type=Envelope)
        last, self._last = self._last, envelope
        self._deadline = time.monotonic() + SILENCE
        if last is None or last.stretch != envelope.stretch:
            self._inbox.interrupt()
        else:
            self._missed += max(envelope.frames - last.frames - bool(parts[1]), 0)
        if last is None:
            self._told.clear()
            log.info("Connected to the bridge at %s.", self.name)
        if parts[1]:
            self._inbox.put(decode_frame(parts[1]))
            self.kind, self.inputs = envelope.kind, envelope.inputs

    def _refuse(self, reason: str) -> None:
        self._missed += 1
        self._tell(f"A message from {self.name} was dropped. Run the same kinact on both machines.", reason)

    def _tell(self, message: str, detail: str = "") -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning("%s%s", message, detail and f" ({detail[:200]})")
