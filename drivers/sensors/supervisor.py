"""A sensor as a source that never ends: its driver is watched, and restarted whenever it fails."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kinact.drivers.frame import Frame
from kinact.drivers.live import Inbox
from kinact.drivers.network.codec import MalformedFrame
from kinact.drivers.sensors.access import Access, makes
from kinact.drivers.sensors.channel import (
    Absent,
    Delivered,
    Event,
    Found,
    Job,
    Looking,
    Slots,
    Started,
    Trouble,
    Trying,
)
from kinact.drivers.sensors.driver import Driver, Step
from kinact.drivers.sensors.process import DriverProcess
from kinact.drivers.source import Source

log = logging.getLogger(__name__)

#: Seconds before each further try at a sensor that is attached but fails. For a minute they are short
#: enough to resume within 2 s; after that it needs a person, and replugging it skips the wait.
BACKOFF = (0.0, 0.25, 0.5, *[1.0] * 45, 10.0)
#: A driver that has streamed for this many seconds has recovered, and its frame rate is known.
STEADY_AFTER = 3.0
#: Seconds that the child may take to start, or to look for a sensor once.
LOOK_WITHIN = 30.0
#: Seconds that the child gets to close the sensor before it is killed.
STOP_WITHIN = 2.0


@dataclass
class _Attempt:
    """What is known of the current child."""

    process: DriverProcess
    #: When it is given up, unless something arrives first.
    deadline: float
    #: The driver that has been told to open its sensor, and how far it has come.
    driver: Driver | None = None
    step: Step | None = None
    trouble: str = ""
    overdue: bool = False
    frames: int = 0
    first_time: float = 0.0
    steady: bool = False


class Supervisor(Source):
    """Frames from the first of `drivers` to find its sensor.

    A driver is replaced if it dies, if its first frame takes more than `first_frame` seconds, or if a later
    one takes more than `stall`. `root` holds sys/, dev/ and proc/.
    """

    kind = "live"

    def __init__(
        self,
        drivers: Sequence[Driver],
        first_frame: float,
        stall: float,
        rotation: int = 0,
        root: Path = Path("/"),
    ) -> None:
        self.name = makes(drivers)
        #: Why no frames come, once a look or a try has shown that none will for now.
        self.problem: str | None = None
        #: The sensor's frames a second, once it has streamed long enough to tell.
        self.rate: float | None = None
        self._drivers = tuple(drivers)
        self._first_frame, self._stall, self._rotation = first_frame, stall, rotation
        self._access = Access(root)
        #: Drivers whose variant has delivered. It is kept, or a bad cable could cost them their fastest.
        self._proven: set[Driver] = set()
        self._inbox = Inbox()
        self._skipped = 0
        self._told: set[str] = set()
        self._attempt: _Attempt | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._supervise, args=[Slots()], name="sensor", daemon=True)
        self._thread.start()

    def read(self, timeout: float) -> Frame | None:
        end = time.monotonic() + timeout
        while True:
            frame = self._inbox.get(min(end - time.monotonic(), self._stall / 4))
            changed = self.state != self._inbox.state
            self.state, self.dropped = self._inbox.state, self._inbox.dropped + self._skipped
            if frame is not None or changed:
                return frame
            # A pipe cannot be read with a timeout on Windows, so it is the reader who keeps the deadline.
            attempt, now = self._attempt, time.monotonic()
            if attempt is not None and now > attempt.deadline:
                attempt.overdue, attempt.deadline = True, math.inf
                self._inbox.interrupt()
                attempt.process.kill()
            if now >= end:
                return None

    def close(self) -> None:
        self._closing.set()
        if attempt := self._attempt:
            attempt.process.stop()
            self._thread.join(STOP_WITHIN)
            attempt.process.kill()
        self._thread.join(STOP_WITHIN)

    def _supervise(self, slots: Slots) -> None:
        failures = 0
        while not self._closing.is_set():
            backoff, began = BACKOFF[min(failures, len(BACKOFF) - 1)], time.monotonic()
            try:
                attempt = self._run(
                    Job(self._drivers, backoff, self._first_frame, self._rotation, slots.handle), slots
                )
            except OSError as error:
                self._complain(f"The driver's process could not be started: {error}.")
                attempt = None
            failures = 0 if attempt and attempt.steady else failures + 1
            if not (attempt and (attempt.frames or (attempt.driver and self._has_more(attempt.driver)))):
                self._drivers = self._drivers[1:] + self._drivers[:1]
                # The child keeps the back-off, unless it died before it could.
                self._closing.wait(began + backoff - time.monotonic())
        self._access.release()
        slots.close()

    def _run(self, job: Job, slots: Slots) -> _Attempt:
        """Serve one child from its start to its end."""
        attempt = self._attempt = _Attempt(DriverProcess(job), time.monotonic() + LOOK_WITHIN)
        if self._closing.is_set():
            attempt.process.kill()
        for event in attempt.process.events():
            if not attempt.overdue:
                self._handle(event, attempt, slots)
        self._inbox.interrupt()
        ending, printed = attempt.process.finish()
        self._attempt = self.rate = None
        if not self._closing.is_set():
            self._report(attempt, "the driver hangs." if attempt.overdue else ending, printed)
        return attempt

    def _report(self, attempt: _Attempt, ending: str, printed: str) -> None:
        """Say why a child has ended, and move on to its driver's next variant if this one never worked."""
        driver, step = attempt.driver, attempt.step
        reason, passing = attempt.trouble or ending, attempt.frames > 0
        detail = f" Its library last said: {printed}" if printed else ""
        if driver and attempt.frames:
            self._proven.add(driver)
        elif driver and (obstacle := self._access.obstacle(driver)):
            reason = obstacle
        elif driver and step:
            reason = step.failure
            detail = detail if attempt.trouble else f" Then {ending}{detail}"
            if step.next_variant is not None and driver not in self._proven:
                driver.variant = step.next_variant
                if passing := bool(driver.variant):
                    reason += f" Trying {driver.variant} instead."
        self._complain(f"{self.name}: {reason}", detail, passing)

    def _has_more(self, driver: Driver) -> bool:
        """Whether a driver that failed is still on its way through its variants."""
        return bool(driver.variant) and driver not in self._proven

    def _handle(self, event: Event, attempt: _Attempt, slots: Slots) -> None:
        match event:
            case Delivered(slot, size, skipped):
                attempt.deadline, attempt.trouble = time.monotonic() + self._stall, ""
                self._skipped += skipped
                try:
                    frame = slots.read(slot, size)
                except MalformedFrame:
                    self._skipped += 1
                else:
                    self._measure(attempt, frame.time, 1 + skipped)
                    self._inbox.put(frame)
                attempt.process.return_slot()
            case Looking():
                attempt.deadline = time.monotonic() + LOOK_WITHIN
            case Absent(errors):
                attempt.deadline = time.monotonic() + LOOK_WITHIN
                for driver in set(self._drivers) - self._proven:
                    driver.variant = ""  # The last one may have failed only because the sensor was pulled.
                self._complain(self._access.absence(self._drivers, errors))
            case Found(index, name, serial):
                self.name = name
                if refusal := self._access.claim(self._drivers[index], serial):
                    self._complain(f"{name}: {refusal}")
                else:
                    attempt.driver = self._drivers[index]
                    attempt.deadline = time.monotonic() + self._first_frame
                attempt.process.answer(may_open=not refusal)
            case Trying(step):
                attempt.step = step
            case Started(name, inputs):
                self.name, self.inputs, self.problem = name, inputs, None
                self._tell(logging.INFO, f"{name} is streaming.")
            case Trouble(reason, final):
                attempt.trouble, attempt.step = reason, None if final else attempt.step

    def _measure(self, attempt: _Attempt, frame_time: float, frames: int) -> None:
        if not attempt.frames:
            attempt.first_time = frame_time
        attempt.frames += frames
        if not attempt.steady and frame_time - attempt.first_time >= STEADY_AFTER:
            attempt.steady = True
            self.rate = (attempt.frames - 1) / (frame_time - attempt.first_time)
            self._told.clear()
            log.info("%s delivers %.0f frames a second.", self.name, self.rate)

    def _complain(self, problem: str, detail: str = "", passing: bool = False) -> None:
        """Report a failure. One that is `passing` ended a stream, which the next try may well resume."""
        if not passing:
            self.problem = problem + detail
        self._tell(logging.WARNING, problem, detail)

    def _tell(self, level: int, message: str, detail: str = "") -> None:
        """Log each message once in an outage, which may last for months."""
        if message not in self._told:
            self._told.add(message)
            log.log(level, "%s%s", message, detail)
