"""The process in which a driver runs. It serves one attachment of one sensor, and then exits."""

import ctypes
import faulthandler
import math
import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import closing
from typing import BinaryIO

import msgspec

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.rotation import upright
from kinact.drivers.sensors.channel import (
    OPEN,
    SLOT_FREE,
    SLOTS,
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
        self._answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._sent = self._skipped = 0
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, event: Event) -> None:
        """Send an event."""
        self._events.write(msgspec.json.encode(event) + b"\n")

    def may_open(self, found: Found) -> bool:
        """Ask the daemon, which holds the sensor's lock from one child to the next."""
        self.tell(found)
        return self._answers.get()

    def deliver(self, frame: Frame) -> None:
        """Send a frame, or skip it if the daemon holds every slot: a library must never be kept waiting."""
        if not self._free.acquire(blocking=False):
            self._skipped += 1
            return
        slot = self._sent % SLOTS
        self.tell(Delivered(slot, self._slots.write(slot, frame), self._skipped))
        self._sent, self._skipped = self._sent + 1, 0

    def _listen(self) -> None:
        while command := self._commands.read(1):
            if command == SLOT_FREE:
                self._free.release()
            else:
                self._answers.put(command == OPEN)
        self.gone.set()
        self._answers.put(False)
        time.sleep(CLOSE_WITHIN)
        os._exit(0)


def find_sensor(job: Job, daemon: Daemon) -> Driver | None:
    """The first driver whose sensor is attached and free, or None if the daemon goes first."""
    began = time.monotonic()
    not_before = began + job.backoff
    while not daemon.gone.is_set():
        errors, attached, too_early = {}, False, False
        remaining = not_before - time.monotonic()
        for index, driver in enumerate(job.drivers):
            try:
                driver.check_library()
                here = driver.attached()
            except Exception as error:  # One broken library must not hide another driver's sensor.
                errors[index] = _explain(error)
                continue
            if here and remaining <= 0 and daemon.may_open(Found(index, driver.name, driver.serial)):
                return driver
            attached |= here
            too_early |= driver.slow_to_appear and time.monotonic() < began + job.patience
        if attached or too_early:
            daemon.tell(Looking())
        else:
            daemon.tell(Absent(errors))
            not_before = 0.0  # A sensor that has been plugged in afresh deserves a try at once.
        daemon.gone.wait(remaining if 0 < remaining < LOOK_EVERY else LOOK_EVERY)
    return None


def stream(driver: Driver, rotation: int, daemon: Daemon) -> None:
    """Pass the driver's frames on. A repeated frame is no sign of life, so it is not among them."""
    newest, heard, explained = -math.inf, time.monotonic(), ""
    with closing(driver.frames()) as frames:
        for item in frames:
            if daemon.gone.is_set():
                return
            if isinstance(item, Step):
                daemon.tell(Trying(item))
                continue
            if isinstance(item, Frame) and item.time > newest:
                if newest == -math.inf:
                    daemon.tell(Started(driver.name, driver.inputs_at(rotation)))
                newest, heard, explained = item.time, time.monotonic(), ""
                daemon.deliver(upright(item, rotation))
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
    _never_outlive_the_daemon()
    commands, events = _take_standard_streams()
    job: Job = pickle.load(commands)
    daemon = Daemon(commands, events, Slots(job.memory))
    try:
        if driver := find_sensor(job, daemon):
            stream(driver, job.rotation, daemon)
    except Exception as error:
        daemon.tell(Trouble(_explain(error), final=True))
    finally:
        os._exit(0)  # The libraries' destructors and threads can hang an orderly exit.


if __name__ == "__main__":
    main()
