"""Plays a recording as if it were a sensor."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Protocol

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.recording import Recording, duration_of
from kinact.drivers.frame import Frame, Input
from kinact.drivers.source import Source, SourceKind
from kinact.drivers.timing import FRAME_TIME, running_on

#: Seconds of the recording that lead up to a seek, without and with depth, which costs far more a frame.
LEAD_IN, DEPTH_LEAD_IN = 60.0, 20.0


class Playable(Protocol):
    """A recording, or anything else that can give its frames again. It also has a `path` or a `name`."""

    @property
    def inputs(self) -> frozenset[Input]: ...

    def frames(self) -> Iterator[Frame]: ...


class Replay(Source):
    """Delivers every frame of a recording at `speed` times its pace, or as fast as asked if that is None.

    After a loop or a seek the time runs on, and a frame that does not follow the one before is marked as a
    cut. A seek first delivers, unpaced and with `leading_in` set, the frames that lead up to its target.
    `pause`, `seek`, `play`, `position` and `duration` may be used from any thread.
    """

    def __init__(
        self, recording: Playable, speed: float | None = 1.0, loop: bool = False, kind: SourceKind = "replay"
    ) -> None:
        if speed is not None and not 0 < speed < math.inf:
            raise KinactError(f"A replay's speed must be a number above 0, or max, not {speed}.")
        self.name = str(getattr(recording, "path", None) or getattr(recording, "name", kind))
        self.kind, self.inputs, self.paced = kind, recording.inputs, speed is not None
        #: The recording's own time of the last frame delivered, lead-ins aside, in seconds.
        self.position = 0.0
        self.paused = False
        #: Whether to pause at the end, instead of ending.
        self.waits_at_end = False
        self._recording, self._speed, self._loop = recording, speed, loop
        self._duration: float | None = None
        self._control = threading.Condition()
        self._wanted: float | None = None
        self._frames = running_on(recording.frames())
        self._playing = recording
        self._next: Frame | None = None
        #: The stretch of the recording that has been delivered without a break.
        self._began = self._reached = 0.0
        #: While a seek is under way, the time that it leads to.
        self._target: float | None = None
        self._rewinding = False
        #: What is added to the recording's time, and the latest sum delivered, lead-ins aside.
        self._shift, self._latest = 0.0, -math.inf
        #: The monotonic time at which the recording's time 0 is due. None starts the pace afresh.
        self._epoch: float | None = None

    @property
    def duration(self) -> float:
        """The recording's length in seconds. The first use may read all of it."""
        if self._duration is None:
            recording = self._recording
            self._duration = (
                recording.duration if isinstance(recording, Recording) else duration_of(recording.frames())
            )
        return self._duration

    def pause(self, paused: bool = True) -> None:
        """Hold the replay, or let it go on from where it was held."""
        with self._control:
            self.paused, self._epoch = paused, None
            self._control.notify_all()

    def seek(self, seconds: float) -> None:
        """Go on from this time of the recording. A paused replay stops at the frame that is there."""
        seconds = min(max(0.0, seconds), self.duration)
        with self._control:
            self._wanted = seconds
            self._control.notify_all()

    def play(self, recording: Playable) -> None:
        """Go on with another recording that has the same inputs, from its start."""
        with self._control:
            self._recording, self._duration, self._wanted = recording, None, 0.0
            self.pause(False)

    def read(self, timeout: float) -> Frame | None:
        deadline = time.monotonic() + timeout
        while True:
            if self._wanted is not None:
                with self._control:
                    wanted, self._wanted = self._wanted, None
                    self._head_for(wanted)
            frame = self._next = self._next or self._fetch(deadline)
            with self._control:
                if self._wanted is not None:
                    continue
                if frame is None and (self._rewinding or not self.paused):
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

    def _head_for(self, target: float) -> None:
        """Read on to a target that is a little ahead. For any other, start again some way before it."""
        start = max(target - (DEPTH_LEAD_IN if "depth" in self.inputs else LEAD_IN), 0.0)
        ahead = self._began <= start <= self._reached < target and target + self._shift > self._latest
        if not ahead or self._playing is not self._recording:
            self._rewind(start)
        self._target, self._epoch = target, None

    def _rewind(self, seconds: float) -> None:
        self.close()
        recording = self._playing = self._recording
        frames = recording.frames(seconds) if isinstance(recording, Recording) else recording.frames()
        self._frames, self._next = running_on(frames), None
        self._began = self._reached = seconds
        self._rewinding, self._epoch = True, None
        if self.state == "ended":
            self.state = "streaming"

    def _fetch(self, deadline: float) -> Frame | None:
        """The next frame to deliver. None at the end, or if a seek is still on its way at the deadline."""
        for frame in self._frames:
            if not self._rewinding or frame.time >= self._began:
                return frame
            if time.monotonic() >= deadline:
                return None
        empty, self._rewinding = self._rewinding and not self._began, False
        if self.paused:
            return None
        if self._loop and not empty:
            self._rewind(0.0)
            self._target = None
            return self._fetch(deadline)
        if self.waits_at_end and not empty:
            self.pause()
        else:
            self.state = "ended"
        return None

    def _delay(self, frame: Frame, now: float) -> float:
        """Seconds until the frame is due."""
        if self._target is not None:
            return 0.0
        if self.paused:
            return math.inf
        if self._speed is None or not math.isfinite(frame.time):
            return 0.0
        # After a start or a jump, the first frame comes one frame's time from now.
        if self._epoch is None or (frame.cut and frame.time > self.position):
            self._epoch, self.position = now + (FRAME_TIME - frame.time) / self._speed, frame.time
        return self._epoch + frame.time / self._speed - now

    def _deliver(self, frame: Frame) -> Frame:
        target, cut = self._target, self._rewinding and self._latest > -math.inf
        self.state, self.rewound = "streaming", self._rewinding and target is not None
        self.leading_in = target is not None and not frame.time >= target
        self._next, self._rewinding, self._reached = None, False, max(self._reached, frame.time)
        if cut:  # A lead-in may repeat times that were delivered, but what follows it does not.
            self._shift = max(self._shift, self._latest + FRAME_TIME - max(frame.time, target or 0.0))
        if not self.leading_in:
            self.position, self._target = frame.time, None
            self._latest = max(self._latest, frame.time + self._shift)
        if cut or self._shift:
            frame = replace(frame, time=frame.time + self._shift, cut=cut or frame.cut)
        return frame
