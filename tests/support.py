"""Running the installed command from tests."""

import socket
import subprocess
import sys
from contextlib import contextmanager

KINACT = [sys.executable, "-m", "kinact.daemon"]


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
    with subprocess.Popen([*KINACT, *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def free_endpoint():
    return f"tcp://127.0.0.1:{free_port()}"
