"""A daemon in a process of its own, watching a simulated sensor through the real supervisor."""

import logging
import signal
import time
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from multiprocessing import get_context

from kinact.daemon.launch import launch
from kinact.drivers.sensors.driver import Driver, TickClock
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.simulator.performer import Performance

#: The Kinect v1's counter, which wraps every 72 s.
TICKS = 60_000_000
PERFORMANCE = Performance(["wave", "kick", "clap", "bow", "swipe_left"], people=3)


class SimulatedSensor(Driver):
    """Shows `PERFORMANCE` from `epoch` on. Like the world, that goes on while the driver is down."""

    name, inputs = "the simulated sensor", frozenset(["skeleton"])

    def __init__(self, epoch, wraps_at=None):
        self._epoch = epoch
        self._first_tick = 0 if wraps_at is None else -round(wraps_at * TICKS)

    def check_library(self):
        pass

    def attached(self):
        return True

    def frames(self):
        clock, opened = TickClock(TICKS), time.monotonic()
        for frame in PERFORMANCE.frames():
            if (due := self._epoch + frame.time) < opened:
                continue
            time.sleep(max(due - time.monotonic(), 0))
            frame.time = clock.seconds((self._first_tick + round(frame.time * TICKS)) % 2**32)
            yield frame
        while True:
            time.sleep(0.1)
            yield "the performance is over."


@contextmanager
def daemon(config, sensor, log):
    """Yields the process. When it has been stopped, its warnings are added to `log`."""
    context = get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(config, sensor, theirs))
    process.start()
    theirs.close()
    try:
        yield process
    finally:
        process.terminate()
        log += ours.recv()
        process.join()


def _serve(config, sensor, pipe):
    logging.getLogger().addHandler(warnings := BufferingHandler(10_000))
    # The system's clock is not ours to set, so these signals move this process's view of it.
    true_time = time.time
    signal.signal(signal.SIGUSR1, lambda *_: setattr(time, "time", lambda: true_time() - 3600))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(time, "time", lambda: true_time() + 86_400))
    source = Supervisor([sensor], config.driver.first_frame, config.driver.stall)
    with launch(config, source=source) as service:
        service.run()
    pipe.send([record.getMessage() for record in warnings.buffer])
