"""How long a frame takes to reach subscribers, and how long the commands take to start.

A frame's clock starts when the source hands it over, and stops when a subscriber in another process has
decoded its `state/` message, which follows any action of the same frame. Simulated frames come at 30 Hz.
"""

import argparse
import itertools
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np
import psutil
from websockets import ConnectionClosed
from websockets.sync.client import connect

from kinact.client import State, Status, Subscriber
from kinact.daemon.config import load_config
from kinact.daemon.launch import launch
from kinact.drivers.formats import write_recording
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.source import Source
from tests.support import KINACT, free_port

FPS = 30
#: Seconds at the start of a stream that are left out: the first frames load the tracker and learn the room.
WARM_UP = 1.0


class Metronome(Source):
    """Plays frames from memory to and fro, and notes when it hands each one over."""

    name, kind = "the simulated performer", "simulated"

    def __init__(self, performance, seconds):
        frames = list(itertools.islice(performance.frames(), 6 * FPS))
        self.inputs, self.arrivals = performance.inputs, {}
        self._frames = enumerate(
            itertools.islice(itertools.cycle(frames + frames[::-1]), round(seconds * FPS))
        )
        self._due = 0.0

    def read(self, timeout):
        for count, frame in self._frames:
            self._due = max(self._due + 1 / FPS, now := perf_counter())
            sleep(self._due - now)
            self.arrivals[count / FPS] = perf_counter()
            return replace(frame, time=count / FPS)
        self.state = "ended"
        return None


def listen(endpoint):
    """When each frame's last `state/` message came. `perf_counter` is the same in every process."""
    received = {}
    with Subscriber(endpoint, topics=["action", "state", "status"]) as subscriber:
        for message in subscriber:
            if isinstance(message, State):
                received[message.time] = perf_counter()
            elif isinstance(message, Status) and message.state == "ended":
                break
    return received


def watch(port):
    """Take the console's live feed as its page does, without drawing it. Returns the number of updates."""
    updates = 0
    with (
        suppress(ConnectionClosed),
        connect(f"ws://127.0.0.1:{port}/live", open_timeout=60, proxy=None) as page,
    ):
        while True:
            page.send("next")
            page.recv()
            updates += 1
    return updates


def latencies(performance, subscribers, console, seconds):
    """Milliseconds, for each frame and subscriber."""
    source = Metronome(performance, WARM_UP + seconds)
    port = free_port()
    config = load_config(bind="tcp://127.0.0.1:*", wait_for=subscribers, web=console, console={"port": port})
    with ProcessPoolExecutor(subscribers + console, get_context("spawn")) as pool:
        with launch(config, source=source) as service:
            page = console and pool.submit(watch, port)
            listeners = [pool.submit(listen, service.publisher.endpoint) for _ in range(subscribers)]
            service.run()
        if page and page.result() < seconds:
            sys.exit("The console was not open during the measurement.")
        received = [pair for listener in listeners for pair in listener.result().items()]
    return 1000 * np.array([when - source.arrivals[time] for time, when in received if time >= WARM_UP])


def time_to_help():
    start = perf_counter()
    subprocess.run([*KINACT, "--help"], capture_output=True, check=True)
    return perf_counter() - start


def time_to_serve(recording):
    """Seconds until `run` has bound, seconds until `listen` has printed its status, and the daemon's MB."""
    start = perf_counter()
    command = [*KINACT, "run", recording, "--bind", "tcp://127.0.0.1:*"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        endpoint = next(line for line in daemon.stderr if line.startswith("Publishing on")).split()[2]
        ready = perf_counter()
        with subprocess.Popen([*KINACT, "listen", endpoint], stdout=subprocess.PIPE) as listener:
            listener.stdout.readline()
            heard, memory = perf_counter(), psutil.Process(daemon.pid).memory_info().rss / 1e6
            listener.terminate()
        daemon.terminate()
    return ready - start, heard - ready, memory


def report_start(repeats=5):
    """Prints medians."""
    with TemporaryDirectory() as folder:
        write_recording(recording := Path(folder) / "demo.csv", Performance().frames())
        samples = [(time_to_help(), *time_to_serve(recording)) for _ in range(repeats)]
    help_, run, listen, memory = np.median(samples, axis=0)
    print(f"Start: --help {help_:.2f} s, listen {listen:.2f} s, run {run:.2f} s and {memory:.0f} MB\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="length of each stream")
    seconds = parser.parse_args().seconds
    report_start()
    print("| Frames | Subscribers | Samples | Median, ms | 99th percentile, ms | Worst, ms |")
    print("|---|---|---|---|---|---|")
    for name, depth in (("skeleton", None), ("640x480 depth", "kinect1")):
        for subscribers, console in ((1, False), (10, False), (10, True)):
            delays = latencies(Performance(depth=depth), subscribers, console, seconds)
            figures = " | ".join(f"{value:.2f}" for value in np.percentile(delays, [50, 99, 100]))
            print(
                f"| {name} | {subscribers}{' and the console' * console} | {len(delays)} | {figures} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
