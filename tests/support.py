"""Running the installed command from tests."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

KINACT = [sys.executable, "-m", "kinact.daemon"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a feature of POSIX that Windows lacks")

_SIGNALLED_BY_FILE = """
import os, signal, sys, threading, time

def watch(note):
    while not os.path.exists(note):
        time.sleep(0.05)
    with open(note) as file:
        signal.raise_signal(int(file.read()))

threading.Thread(target=watch, args=[sys.argv.pop(1)], daemon=True).start()
from kinact.daemon.cli.main import main
main()
"""


class _WindowsCommand(subprocess.Popen):
    """A command that can be asked to stop. Windows sends signals only within a console, so it raises its own."""

    def __init__(self, command, **options):
        self._folder = tempfile.TemporaryDirectory()
        self._note = Path(self._folder.name, "signal")
        super().__init__(
            [sys.executable, "-c", _SIGNALLED_BY_FILE, self._note, *command[len(KINACT) :]], **options
        )

    def send_signal(self, number):
        if not self._note.exists():
            (draft := self._note.with_suffix(".draft")).write_text(str(int(number)))
            draft.rename(self._note)

    def terminate(self):
        self.send_signal(signal.SIGBREAK)

    def __exit__(self, *error):
        super().__exit__(*error)
        self._folder.cleanup()


def kinact(*args, check=True, **options):
    """Run a command to its end. No outcome may show a traceback."""
    result = subprocess.run([*KINACT, *map(str, args)], capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stderr
    return result


def refusal(*args, **options):
    """The message of a command that must fail."""
    result = kinact(*args, check=False, **options)
    assert result.returncode != 0, result.stdout
    return result.stderr


@contextmanager
def running(*args, **options):
    """A command in the background, killed at the end of the block if it still runs."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    start = _WindowsCommand if sys.platform == "win32" else subprocess.Popen
    with start([*KINACT, *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def open_handles():
    """How many files and sockets this process has open."""
    return psutil.Process().num_handles() if sys.platform == "win32" else psutil.Process().num_fds()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def free_endpoint():
    return f"tcp://127.0.0.1:{free_port()}"
