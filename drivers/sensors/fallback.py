"""A recording that stands in while there is no sensor."""

import logging
from collections.abc import Callable

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.live import LiveClock
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.source import Source

log = logging.getLogger(__name__)

#: The longest wait for one of the two sources before the other is considered, in seconds.
SWITCH_WITHIN = 0.1


class WithFallback(Source):
    """The sensor's frames, or the fallback's once it is clear that the sensor has none.

    `fallback` is ready to play. `reopen` makes another for each later outage.
    """

    def __init__(self, sensor: Supervisor, fallback: Source, reopen: Callable[[], Source]) -> None:
        self._sensor = sensor
        self._fallback: Source | None = fallback
        self._reopen = reopen
        self._unplayable = False
        self._current: Source = sensor
        self._clock = LiveClock()
        self.name, self.kind = sensor.name, sensor.kind

    def read(self, timeout: float) -> Frame | None:
        timeout = min(timeout, SWITCH_WITHIN)
        # A `lost` sensor is announced before anything stands in for it.
        stand_in = self._sensor.problem and self._sensor.state != "streaming" and not self._unplayable
        frame = self._sensor.read(0 if stand_in else timeout)
        if frame is not None:
            self._unplayable = False
            self._leave_fallback()
        elif stand_in or self._current is not self._sensor:
            frame = self._read_fallback(timeout)
        current = self._current
        self.name, self.kind, self.state = current.name, current.kind, current.state
        self.inputs, self.dropped = current.inputs, self._sensor.dropped
        return frame and self._clock.place(frame)

    def close(self) -> None:
        self._leave_fallback()
        self._sensor.close()

    def _read_fallback(self, timeout: float) -> Frame | None:
        try:
            if self._current is self._sensor:
                self._current = self._fallback = self._fallback or self._reopen()
                self._clock.broken = True
                log.info("Playing %s until a sensor delivers.", self._current.name)
            frame = self._current.read(timeout)
            if self._current.state != "ended":
                return frame
        except (KinactError, OSError) as error:
            log.error("The fallback cannot be played: %s", error)
        self._unplayable = True
        self._leave_fallback()
        return None

    def _leave_fallback(self) -> None:
        if self._fallback is not None:
            self._fallback.close()
            self._fallback, self._current, self._clock.broken = None, self._sensor, True
