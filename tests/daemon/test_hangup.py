"""Closing the terminal ends whatever records, wherever its output goes."""

import os
import signal
import time
from contextlib import contextmanager
from subprocess import DEVNULL

import pytest

from kinact.daemon.signals import LOOK_INTERVAL
from kinact.drivers.formats import open_recording
from tests.daemon.harness import ANY_PORT, PATIENCE
from tests.daemon.waiting import wait_until
from tests.support import running

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

RUN = "run", "demo", "--loop", "--bind", ANY_PORT, "--record"
RECORD = "record", "demo", "--speed", 0.2, "-o"


@contextmanager
def recording_in_a_terminal(command, path, nohup=False):
    """Yields the process, none of whose streams is on its terminal, and that terminal's window."""
    window, terminal = os.openpty()

    def attach():
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL)

    options = {"stdin": DEVNULL, "start_new_session": True, "preexec_fn": attach}
    with os.fdopen(window) as window, os.fdopen(terminal), running(*command, path, **options) as process:
        wait_until(path.exists)
        yield process, window


def goes_on(process, path):
    time.sleep(2 * LOOK_INTERVAL)
    size = path.stat().st_size
    wait_until(lambda: process.poll() is not None or path.stat().st_size > size)
    return process.poll() is None


@pytest.mark.parametrize("command", [RUN, RECORD])
def test_a_closed_terminal_finishes_the_recording(tmp_path, command):
    with recording_in_a_terminal(command, path := tmp_path / "r.mcap") as (process, window):
        window.close()
        assert process.wait(PATIENCE) == 0
    assert "unfinished" not in open_recording(path).notes


@pytest.mark.parametrize("command", [RUN, RECORD])
def test_nohup_outlives_its_terminal(tmp_path, command):
    with recording_in_a_terminal(command, path := tmp_path / "r.mcap", nohup=True) as (process, window):
        window.close()
        assert goes_on(process, path)


def test_sighup_in_an_open_terminal_only_reloads(tmp_path):
    with recording_in_a_terminal(RUN, path := tmp_path / "r.mcap") as (process, _):
        process.send_signal(signal.SIGHUP)
        assert goes_on(process, path)
