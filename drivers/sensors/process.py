"""Starting, hearing and ending one driver process."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

import msgspec

from kinact.drivers.sensors.channel import LEAVE, OPEN, SLOT_FREE, Event, Job

#: How much of what a library last printed goes into the report of a failure.
LAST_LINES, LAST_BYTES = 3, 600

_DECODER = msgspec.json.Decoder(Event)


def start_module(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run a module in a process that imports as this one does, and that the terminal's signals do not reach."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
        **options,
    )


class DriverProcess:
    """A child that does one `Job`. Make it on a thread that outlives it: Linux kills it when that ends."""

    def __init__(self, job: Job) -> None:
        self._process = start_module(
            "kinact.drivers.sensors.child",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[job.memory] if isinstance(job.memory, int) else [],
        )
        self._commands = cast(IO[bytes], self._process.stdin)
        self._events = cast(IO[bytes], self._process.stdout)
        self._printed = b""
        self._listener = threading.Thread(target=self._listen, name="driver output", daemon=True)
        self._listener.start()
        self._send(pickle.dumps(job))

    def events(self) -> Iterator[Event]:
        """What the child says, until it exits."""
        for line in self._events:
            # Whatever printed while its interpreter started up is no event.
            with suppress(msgspec.DecodeError):
                yield _DECODER.decode(line)

    def return_slot(self) -> None:
        """Let the child reuse the oldest slot that it has lent."""
        self._send(SLOT_FREE)

    def answer(self, may_open: bool) -> None:
        """Tell the child whether to open the sensor that it has found."""
        self._send(OPEN if may_open else LEAVE)

    def stop(self) -> None:
        """Ask the child to close the sensor and exit."""
        with suppress(OSError):
            self._commands.close()

    def kill(self) -> None:
        """End the child now."""
        self._process.kill()

    def finish(self) -> tuple[str, str]:
        """Release everything. Returns how the child ended and what its library last printed."""
        self.stop()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.kill()
        code = self._process.wait()
        self._events.close()
        self._listener.join(1)
        lines = self._printed.decode(errors="replace").strip().splitlines()
        return f"the driver {_ending(code)}.", " ".join(lines[-LAST_LINES:])

    def _send(self, data: bytes) -> None:
        # A child that is dead or stopped shows in `events`.
        with suppress(OSError, ValueError):
            self._commands.write(data)
            self._commands.flush()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stderr) as output:
            while chunk := os.read(output.fileno(), 4096):
                self._printed = (self._printed + chunk)[-LAST_BYTES:]


def _ending(code: int) -> str:
    if code < 0:
        return f"crashed ({signal.strsignal(-code)})"
    return f"crashed (Windows error {code:#x})" if code >= 0xC0000000 else f"exited with code {code}"
