"""The process in which a driver runs. It serves one attachment of one sensor, and then exits."""

import ctypes
import faulthandler
import math
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import closing
from typing import BinaryIO

import msgspec

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.sensors.channel import (
    SLOTS,
    Absent,
    Delivered,
    Event,
    Found,
    Job,
    Slots,
    Started,
    Trouble,
)
from kinact.drivers.sensors.driver import Driver

#: Seconds between two looks for a sensor.
LOOK_EVERY = 0.5
#: Seconds without a frame before the driver's explanation is passed on.
EXPLAIN_AFTER = 0.3
#: Seconds that a library gets to close the sensor, and so switch its emitter off.
CLOSE_WITHIN = 1.0
#: A library that holds the interpreter's lock for this many seconds has hung.
FROZEN_AFTER = 30.0
PR_SET_PDEATHSIG = 1


class Daemon:
    """The child's end of the channel."""

    def __init__(self, commands: BinaryIO, events: BinaryIO, slots: Slots) -> None:
        #: Set when the daemon has closed the channel or died.
        self.gone = threading.Event()
        self._commands, self._events, self._slots = commands, events, slots
        self._free = threading.Semaphore(SLOTS)
        self._sent = self._skipped = 0
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, event: Event) -> None:
        """Send an event."""
        self._events.write(msgspec.json.encode(event) + b"\n")

    def deliver(self, frame: Frame) -> None:
        """Send a frame, or skip it if the daemon holds every slot: a library must never be kept waiting."""
        if not self._free.acquire(blocking=False):
            self._skipped += 1
            return
        slot = self._sent % SLOTS
        self.tell(Delivered(slot, self._slots.write(slot, frame), self._skipped))
        self._sent, self._skipped = self._sent + 1, 0

    def _listen(self) -> None:
        while self._commands.read(1):
            self._free.release()
        self.gone.set()
        time.sleep(CLOSE_WITHIN)
        os._exit(0)


def find_sensor(job: Job, daemon: Daemon) -> Driver | None:
    """The first driver whose sensor is attached, or None if the daemon goes first."""
    not_before = time.monotonic() + job.backoff
    while not daemon.gone.is_set():
        driver, problems = _look(job.drivers)
        if driver is None:
            daemon.tell(Absent(problems))
            not_before = 0.0  # A sensor that has been plugged in afresh deserves a try at once.
            daemon.gone.wait(LOOK_EVERY)
            continue
        remaining = not_before - time.monotonic()
        daemon.tell(Found(driver.name, opening=remaining <= 0))
        if remaining <= 0:
            return driver
        daemon.gone.wait(min(remaining, LOOK_EVERY))
    return None


def _look(drivers: tuple[Driver, ...]) -> tuple[Driver | None, list[str]]:
    problems = []
    for driver in drivers:
        try:
            driver.check_library()
            if driver.attached():
                return driver, []
        except Exception as error:  # One broken library must not hide the other driver's sensor.
            problems.append(f"{driver.name}: {_explain(error)}")
    return None, problems


def stream(driver: Driver, daemon: Daemon) -> None:
    """Pass the driver's frames on. A repeated frame is no sign of life, so it is not among them."""
    newest, heard, explained = -math.inf, time.monotonic(), ""
    with closing(driver.frames()) as frames:
        for item in frames:
            if daemon.gone.is_set():
                return
            if isinstance(item, Frame) and item.time > newest:
                if newest == -math.inf:
                    daemon.tell(Started(driver.name, driver.inputs))
                newest, heard, explained = item.time, time.monotonic(), ""
                daemon.deliver(item)
                continue
            reason = item if isinstance(item, str) else "the sensor repeats an old frame."
            if reason != explained and time.monotonic() - heard > EXPLAIN_AFTER:
                daemon.tell(Trouble(explained := reason))


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, KinactError) else f"{type(error).__name__}: {error}."


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the channel out of the libraries' reach: they print to standard output."""
    commands, events = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return commands, events


def _never_outlive_the_daemon() -> None:
    """A closed channel ends this process, but only while Python still runs. These two need no Python."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        return

    def postpone_exit() -> None:
        while True:
            faulthandler.dump_traceback_later(FROZEN_AFTER, exit=True)
            time.sleep(FROZEN_AFTER / 10)

    threading.Thread(target=postpone_exit, daemon=True).start()


def main() -> None:
    """Do the job that arrives on standard input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A Windows console sends it to all; the daemon stops us.
    _never_outlive_the_daemon()
    commands, events = _take_standard_streams()
    job: Job = pickle.load(commands)
    daemon = Daemon(commands, events, Slots(job.memory))
    try:
        if driver := find_sensor(job, daemon):
            stream(driver, daemon)
    except Exception as error:
        daemon.tell(Trouble(_explain(error)))
    finally:
        os._exit(0)  # The libraries' destructors and threads can hang an orderly exit.


if __name__ == "__main__":
    main()
