"""Plays a recording as if it were a sensor."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.recording import DEFAULT_FPS, Recording, duration_of
from kinact.drivers.frame import CLOCK_RESET, Frame, Input
from kinact.drivers.source import Source, SourceKind


class Playable(Protocol):
    """A recording, or anything else that can give its frames again. It also has a `path` or a `name`."""

    @property
    def inputs(self) -> frozenset[Input]: ...

    def frames(self) -> Iterator[Frame]: ...


class Replay(Source):
    """Delivers every frame of a recording at `speed` times its pace, or as fast as asked if that is None.

    After a loop or a seek the frames' time runs on, and the first of them is marked as a cut. `pause`,
    `seek`, `position` and `duration` may be used from any thread.
    """

    def __init__(
        self, recording: Playable, speed: float | None = 1.0, loop: bool = False, kind: SourceKind = "replay"
    ) -> None:
        if speed is not None and not 0 < speed < math.inf:
            raise KinactError(f"A replay's speed must be a number above 0, or max, not {speed}.")
        self.name = str(getattr(recording, "path", None) or getattr(recording, "name", kind))
        self.kind, self.inputs, self.paced = kind, recording.inputs, speed is not None
        #: The recording's own time of the last frame delivered, in seconds.
        self.position = 0.0
        self.paused = False
        self._recording, self._speed, self._loop = recording, speed, loop
        self._control = threading.Condition()
        self._wanted: float | None = None
        self._frames = recording.frames()
        self._next: Frame | None = None
        #: While a seek or loop is under way, the time that it leads to.
        self._target: float | None = None
        self._show_one = False
        #: What is added to the recording's time, and the latest sum delivered.
        self._shift, self._latest = 0.0, -math.inf
        #: The monotonic time at which the recording's time 0 is due. None starts the pace afresh.
        self._epoch: float | None = None

    @cached_property
    def duration(self) -> float:
        """The recording's length in seconds. The first use may read all of it."""
        if isinstance(self._recording, Recording):
            return self._recording.duration
        return duration_of(self._recording.frames())

    def pause(self, paused: bool = True) -> None:
        """Hold the replay, or let it go on from where it was held."""
        with self._control:
            self.paused, self._epoch = paused, None
            self._control.notify_all()

    def seek(self, seconds: float) -> None:
        """Go on from this time of the recording. A paused replay delivers the one frame that is there."""
        seconds = min(max(0.0, seconds), self.duration)
        with self._control:
            self._wanted = seconds
            self._control.notify_all()

    def read(self, timeout: float) -> Frame | None:
        deadline = time.monotonic() + timeout
        while True:
            if self._wanted is not None:
                with self._control:
                    wanted, self._wanted = self._wanted, None
                self._rewind(wanted)
                self._show_one = True
            frame = self._next = self._next or self._fetch(deadline)
            with self._control:
                if self._wanted is not None:
                    continue
                if frame is None and not self.paused:
                    return None
                now = time.monotonic()
                delay = math.inf if frame is None else self._delay(frame, now)
                if frame is not None and delay <= 0:
                    return self._deliver(frame)
                if now >= deadline:
                    return None
                self._control.wait(min(delay, deadline - now))

    def close(self) -> None:
        if isinstance(self._frames, Generator):
            self._frames.close()

    def _rewind(self, seconds: float) -> None:
        self.close()
        recording = self._recording
        self._frames = recording.frames(seconds) if isinstance(recording, Recording) else recording.frames()
        self._next, self._target, self._epoch = None, seconds, None
        if self.state == "ended":
            self.state = "streaming"

    def _fetch(self, deadline: float) -> Frame | None:
        """The next frame to deliver. None at the end, or if a seek is still on its way at the deadline."""
        for frame in self._frames:
            if self._target is None or frame.time >= self._target:
                return frame
            if time.monotonic() >= deadline:
                return None
        if self.paused:
            return None
        if self._loop and self._target != 0:
            self._rewind(0.0)
            return self._fetch(deadline)
        self.state = "ended"
        return None

    def _delay(self, frame: Frame, now: float) -> float:
        """Seconds until the frame is due."""
        if self.paused:
            return 0.0 if self._show_one else math.inf
        if self._speed is None or not math.isfinite(frame.time):
            return 0.0
        # After a start or a jump, the first frame comes one frame's time from now.
        jump = frame.time - self.position
        if self._epoch is None or jump < -CLOCK_RESET or (frame.cut and jump > 0):
            self._epoch, self.position = now + (1 / DEFAULT_FPS - frame.time) / self._speed, frame.time
        return self._epoch + frame.time / self._speed - now

    def _deliver(self, frame: Frame) -> Frame:
        self.state, self.position = "streaming", frame.time
        cut = self._target is not None and self._latest > -math.inf
        if cut:
            self._shift = self._latest + 1 / DEFAULT_FPS - frame.time
        if cut or self._shift:
            frame = replace(frame, time=frame.time + self._shift, cut=cut or frame.cut)
        self._next, self._target, self._show_one = None, None, False
        self._latest = max(self._latest, frame.time)
        return frame
