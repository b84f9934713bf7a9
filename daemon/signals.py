"""Turning signals into calls."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: Ctrl+C, a service manager's stop, and Ctrl+Break on Windows.
STOP = ("SIGINT", "SIGTERM", "SIGBREAK")
RELOAD = ("SIGHUP",)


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


def unless_hung_up(call: Callable[[], None], otherwise: Callable[[], None]) -> Callable[[], None]:
    """Tell SIGHUP's two meanings apart: a daemon must not go on watching when its terminal has been closed."""
    had_terminal = os.isatty(2)
    return lambda: otherwise() if had_terminal and not os.isatty(2) else call()


@contextmanager
def stop_signal() -> Iterator[Callable[[], bool]]:
    """Within the block, a signal to stop only makes the yielded function return true."""
    received: list[bool] = []
    with on_signals(STOP, lambda: received.append(True)):
        yield lambda: bool(received)
