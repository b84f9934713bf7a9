"""What sensors and the bridge share: frames that come when they will, with outages between them."""

import threading
import time
from collections import deque

from kinact.drivers.frame import Frame
from kinact.drivers.source import SourceState
from kinact.drivers.timing import FRAME_TIME, MAX_LONE_GAP, StrayFilter, StrayLog

#: Frames kept for a busy reader: enough to ride out a hiccup, too few to make labels late.
BACKLOG = 4


class LiveClock:
    """Lays stretches of frames, each with a clock of its own, on one clock that starts at zero."""

    def __init__(self) -> None:
        self._shift = 0.0
        #: The last frame's time, and when it came.
        self._last: tuple[float, float] | None = None
        #: Set this when the next frame begins a new stretch.
        self.broken = True
        self._first = False

    def place(self, frame: Frame) -> Frame:
        """Move `frame` onto the timeline. After a break it is a cut, as much later as the break was long."""
        now = time.monotonic()
        # If a stretch began with a stray time, the frames after it must not be shifted by that.
        if self._last and self._first and abs(frame.time + self._shift - self._last[0]) > MAX_LONE_GAP:
            self.broken = True
        self._first = self.broken
        if self.broken:
            start = 0.0 if self._last is None else self._last[0] + max(now - self._last[1], FRAME_TIME)
            self._shift, self.broken = start - frame.time, False
            frame.cut = self._last is not None
        frame.time += self._shift
        self._last = frame.time, now
        return frame


class Inbox:
    """The newest frames of a live source. Any thread may fill it, and one reads."""

    def __init__(self) -> None:
        self.state: SourceState = "waiting"
        #: Frames pushed out by newer ones, or left out for a stray time.
        self.dropped = 0
        self._clock = LiveClock()
        self._log = StrayLog()
        self._strays = StrayFilter[tuple[float, Frame]](self._drop)
        #: Each frame with the number of outages before it.
        self._frames: deque[tuple[int, Frame]] = deque()
        self._outages = self._outages_read = 0
        self._changed = threading.Condition()

    def put(self, frame: Frame) -> None:
        """Add a frame, at the cost of the oldest if the reader has fallen behind.

        One whose time jumps waits for the next, which shows whether it was a stray.
        """
        with self._changed:
            for _, believed in self._strays.feed((frame.time, frame), frame.cut or self._clock.broken):
                self._frames.append((self._outages, self._clock.place(believed)))
                if len(self._frames) > BACKLOG:
                    _, oldest = self._frames.popleft()
                    self._frames[0][1].cut |= oldest.cut
                    self.dropped += 1
            self._changed.notify()

    def interrupt(self) -> None:
        """Note that the frames have stopped."""
        with self._changed:
            self._clock.broken = True
            self._strays = StrayFilter(self._drop)
            self._outages += 1
            self._changed.notify()

    def ready(self) -> bool:
        """Whether `get` has a frame or an outage to tell of."""
        return bool(self._frames) or (self.state == "streaming" and self._outages != self._outages_read)

    def get(self, timeout: float) -> Frame | None:
        """The oldest frame. However short an outage was, one call returns None with `state` at `lost`."""
        with self._changed:
            if not self._changed.wait_for(self.ready, timeout):
                return None
            if self.state == "streaming" and not (self._frames and self._frames[0][0] == self._outages_read):
                self.state = "lost"
                return None
            self._outages_read, frame = self._frames.popleft()
            self.state = "streaming"
            return frame

    def _drop(self, stray: tuple[float, Frame]) -> None:
        self.dropped += 1
        self._log(stray)
