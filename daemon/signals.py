"""Turning signals into calls."""

import math
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

#: Ctrl+C, a service manager's stop, and Ctrl+Break on Windows.
STOP = ("SIGINT", "SIGTERM", "SIGBREAK")
RELOAD = ("SIGHUP",)
#: Seconds between two looks at the terminal.
LOOK_INTERVAL = 0.25
#: A SIGHUP within this many seconds of the terminal's closing, before or after, was caused by it.
TOGETHER = 3.0


@contextmanager
def on_signals(names: tuple[str, ...], call: Callable[[], object]) -> Iterator[None]:
    """Within the block, answer those of the named signals that this system has with `call`.

    It interrupts the main thread anywhere, so it may set a flag but must not take a lock.
    """
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, lambda *_: call()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def stop_signal() -> Iterator[Callable[[], bool]]:
    """Within the block, a signal to stop or a closed terminal only makes the yielded function return true."""
    received: list[bool] = []
    with on_signals(STOP + RELOAD * _ends_with_terminal(), lambda: received.append(True)):
        yield lambda: bool(received)


@contextmanager
def on_hangup(reload: Callable[[], None], stop: Callable[[], None]) -> Iterator[None]:
    """Tell SIGHUP's two meanings apart: a daemon must not go on watching when its terminal has been closed.

    One that was detached from its shell gets no SIGHUP then, and a later one still means `reload`.
    """
    signalled, done = -math.inf, threading.Event()

    def hangup() -> None:
        nonlocal signalled
        signalled = monotonic()
        reload()

    def watch(terminals: set[int | str]) -> None:
        closed = math.inf
        while not done.wait(LOOK_INTERVAL):
            if (left := _terminals()) < terminals:
                terminals, closed = left, monotonic()
            if abs(closed - signalled) < TOGETHER:
                stop()

    if _ends_with_terminal() and (terminals := _terminals()):
        threading.Thread(target=watch, args=(terminals,), name="terminal", daemon=True).start()
    try:
        with on_signals(RELOAD, hangup):
            yield
    finally:
        done.set()


def _ends_with_terminal() -> bool:
    """False under `nohup`, and on Windows, where closing the window ends the process anyway."""
    return hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN


def _terminals() -> set[int | str]:
    """The standard streams that are on a terminal, and the controlling one, which no redirection hides."""
    found: set[int | str] = {stream for stream in range(3) if os.isatty(stream)}
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return found
    return found | {"controlling"}
