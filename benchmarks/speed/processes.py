"""Runs kinact's commands as a user would, and notes what they cost."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from tests.support import KINACT

ANY_PORT = ("--bind", "tcp://127.0.0.1:*")
#: Without the benchmarks' own limits on thread pools, which would hide a pool that spins.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "THREADS" not in name}


class Cost(NamedTuple):
    """Seconds of CPU, and the peak of resident memory in MB."""

    seconds: float
    megabytes: float


class Load(NamedTuple):
    """The share of a core that all threads take, and that the two busiest leave. Resident memory in MB."""

    share: float
    elsewhere: float
    megabytes: float


def cost(*arguments: object) -> Cost:
    """Run a command to its end."""
    before, peak = sum(os.times()[2:4]), 0
    with TemporaryFile("w+") as log:
        process = psutil.Popen([*KINACT, *map(str, arguments)], stdout=log, stderr=log, env=ENVIRONMENT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            sys.exit(f"kinact {arguments[0]} failed: {log.read()[-2000:]}")
    return Cost(sum(os.times()[2:4]) - before, peak / 1e6)


def load(recording: Path, *options: object, settle: float = 2.0, seconds: float = 4.0) -> Load:
    """Watch the daemon while it replays a recording at its own pace."""
    command = [*KINACT, "run", recording, *ANY_PORT, *map(str, options)]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as daemon:
        next(line for line in daemon.stderr if line.startswith("Publishing on"))
        samples = []
        for pause in (settle, seconds):
            time.sleep(pause)
            samples.append({thread.id: thread.user_time + thread.system_time for thread in daemon.threads()})
        memory = daemon.memory_info().rss
        daemon.terminate()
    shares = sorted((used - samples[0].get(id, 0)) / seconds for id, used in samples[1].items())
    return Load(sum(shares), sum(shares[:-2]), memory / 1e6)
