"""Inflicts one fault at a time on a live daemon, and counts what a healthy subscriber loses or gets twice.

Three simulated people perform five actions each, in real time. The reference is the engine's own output on
the same frames. An action that overlaps a sensor outage is excused, but every `begin` must get its `end` or
`cancel`. Needs Linux and Mosquitto.
"""

import argparse
import os
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import psutil
import zmq

from benchmarks.contract import TOPICS, Contract
from benchmarks.stage import PERFORMANCE, SimulatedSensor, daemon
from kinact.client import Action, Gap, Status, Subscriber
from kinact.client.messages import decode
from kinact.daemon.config import load_config
from kinact.models.engine import Engine
from kinact.models.recognition.store import load_model, save_model
from tests.daemon.mosquitto import Mosquitto

#: Seconds that the daemon gets to start; when in the performance a fault strikes; and when all ends.
LEAD, STRIKE, END = 4.0, 4.0, PERFORMANCE.spans[-1].end + 0.8
#: Seconds of a person's past that a model may need to see an action.
HISTORY = 1.0


@dataclass
class Trial:
    """One run of the daemon. Its times are seconds of the performance."""

    folder: Path
    cleanup: ExitStack
    epoch: float = field(default_factory=lambda: monotonic() + LEAD)
    settings: dict = field(default_factory=dict)
    wraps_at: float | None = None
    process: psutil.Process | None = None
    log: list = field(default_factory=list)
    heard: list = field(default_factory=list)
    contract: Contract = field(default_factory=Contract)

    @property
    def endpoint(self):
        return f"ipc://{self.folder}/out"

    def now(self):
        return monotonic() - self.epoch

    def wait_until(self, moment):
        sleep(max(moment - self.now(), 0))

    def outage(self):
        """From the strike until frames came again, or None if the sensor was never lost."""
        states = [(when, item.state) for when, item in self.heard if isinstance(item, Status)]
        lost = next((when for when, state in states if state == "lost"), None)
        return lost and (
            STRIKE,
            next((when for when, state in states if when > lost and state == "streaming"), END),
        )

    def logged(self, words):
        return any(words in line for line in self.log) and f'logged "{words}"'


# A fault is a generator of three parts: before the daemon starts, from the strike on, and when it has ended.
# The last yields evidence that the fault did bite.


def no_fault(trial):
    yield
    yield
    yield "-"


def driver_fault(number):
    def fault(trial):
        yield
        for child in trial.process.children():
            if "kinact.drivers.sensors.child" in child.cmdline():
                child.send_signal(number)
        yield
        yield (outage := trial.outage()) and f"streaming again after {outage[1] - outage[0]:.1f} s"

    return fault


def stalled_subscriber(trial):
    context = trial.cleanup.enter_context(zmq.Context())
    socket = trial.cleanup.enter_context(context.socket(zmq.SUB))
    socket.rcvhwm, socket.linger = 1, 0
    socket.subscribe("")
    socket.connect(trial.endpoint)
    yield
    trial.wait_until(END - 4)
    seqs = []
    while trial.now() < END:
        if socket.poll(100) and (message := decode(socket.recv_multipart()[1])).topic == "skeleton/1/":
            seqs.append(message.seq)
    yield
    yield (lost := seqs[-1] - seqs[0] + 1 - len(seqs)) and f"it lost {lost} skeletons of one person"


def churn(trial):
    yield
    served = 0
    while trial.now() < END - 2:
        with ExitStack() as crowd:
            subscribers = [
                crowd.enter_context(Subscriber(trial.endpoint, topics=["state"])) for _ in range(100)
            ]
            served += sum(subscriber.receive(0.5) is not None for subscriber in subscribers)
            sleep(1)
    yield
    yield served >= 100 and f"{served} were served"


def broker_restart(trial):
    broker = trial.cleanup.enter_context(Mosquitto(trial.folder))
    trial.settings["mqtt"] = {"broker": broker.url}
    with broker.listening() as before:
        yield
        broker.stop()
    sleep(1)
    broker.start()
    with broker.listening() as after:
        yield
        after.until("kinact/kinact/availability", "offline")
    early = [message.payload for message in before.arrivals.queue if "kinact/kinact/action/" in message.topic]
    late = [text.encode() for topic, text in after.seen if "kinact/kinact/action/" in topic]
    once = len(set(early + late)) == len(early + late)
    yield late and once and f"MQTT got {len(early)} events before it and {len(late)} after, each once"


def full_disk(trial):
    trial.settings["record"] = recording = trial.folder / "run.mcap"
    yield
    trial.process.rlimit(psutil.RLIMIT_FSIZE, (recording.stat().st_size + 1000,) * 2)
    yield
    yield trial.logged("recording has stopped")


def room_again(trial):
    trial.settings["record"] = folder = trial.folder / "recordings"
    folder.mkdir()
    yield
    limits = trial.process.rlimit(psutil.RLIMIT_FSIZE)
    trial.process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    trial.wait_until(2 * STRIKE)
    trial.process.rlimit(psutil.RLIMIT_FSIZE, limits)
    yield
    yield (
        trial.logged("has paused")
        and len(list(folder.iterdir())) == 2
        and "it paused, and went on in a new file"
    )


def clock_jump(trial):
    yield
    trial.process.send_signal(signal.SIGUSR1)
    trial.wait_until(2 * STRIKE)
    trial.process.send_signal(signal.SIGUSR2)
    yield
    walls = [item.wall for _, item in trial.heard if isinstance(item, Status)]
    yield (hours := round((max(walls) - min(walls)) / 3600)) and f"`wall` moved over {hours} h"


def timestamp_wrap(trial):
    trial.wraps_at = STRIKE
    yield
    yield
    last = max(item.time for _, item in trial.heard if isinstance(item, Status))
    yield last > END - 1.5 and f"`time` ran on to {last:.0f} s"


def damaged_model(trial):
    trial.settings["model"] = path = trial.folder / "model.kinact"
    save_model(load_model(), path)
    yield
    os.truncate(path, path.stat().st_size // 2)
    trial.process.send_signal(signal.SIGHUP)
    yield
    yield trial.logged("goes on serving")


FAULTS = {
    "none": no_fault,
    "killed driver": driver_fault(signal.SIGKILL),
    "hung driver": driver_fault(signal.SIGSTOP),
    "stalled subscriber": stalled_subscriber,
    "100 subscribers join and leave": churn,
    "broker restart": broker_restart,
    "full disk": full_disk,
    "full disk, then room again": room_again,
    "wall clock jump": clock_jump,
    "timestamp wrap": timestamp_wrap,
    "reload of a damaged model": damaged_model,
}


def listen(trial):
    """Until the daemon has ended. What comes after `END` counts only for the contract."""
    with Subscriber(trial.endpoint, topics=TOPICS) as subscriber:
        while trial.now() < END + LEAD:
            if (item := subscriber.receive(0.1)) is not None and trial.now() < END + 0.1:
                trial.heard.append((trial.now(), item))
            trial.contract.follow(item)
            if isinstance(item, Status) and item.state == "ended":
                return


def inflict(fault):
    """The trial, and the evidence that the fault bit."""
    with TemporaryDirectory() as folder, ExitStack() as cleanup, ThreadPoolExecutor(1) as thread:
        trial = Trial(Path(folder), cleanup)
        next(parts := fault(trial))
        listener = thread.submit(listen, trial)
        config = load_config(bind=trial.endpoint, **trial.settings)
        with daemon(config, SimulatedSensor(trial.epoch, trial.wraps_at), trial.log) as process:
            trial.process = psutil.Process(process.pid)
            trial.wait_until(STRIKE)
            next(parts)
            trial.wait_until(END + 0.1)
        listener.result()
        return trial, next(parts)


def reference():
    engine = Engine()
    messages = (message for frame in PERFORMANCE.frames() for message in engine.process(frame))
    return Counter((message.person, message.label) for message in messages if isinstance(message, Action))


def count(trial, expected):
    """Events received, excused, lost and doubled or false, and messages that `seq` shows to be missing."""
    got = Counter((item.person, item.label) for _, item in trial.heard if isinstance(item, Action))
    start, end = trial.outage() or (END, END)
    dark = Counter(
        (s.person, s.label) for s in PERFORMANCE.spans if s.end > start and s.start < end + HISTORY
    )
    missing, gaps = expected - got, sum(item.lost for _, item in trial.heard if isinstance(item, Gap))
    return got.total(), (missing & dark).total(), (missing - dark).total(), (got - expected).total(), gaps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the faults with one of these words in their name")
    words, expected, passed = parser.parse_args().words or [""], reference(), True
    print(
        f"| Fault | Events of {expected.total()} | In an outage | Lost | Doubled | Gaps | Progress | Evidence |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, fault in FAULTS.items():
        if any(word in name for word in words):
            trial, evidence = inflict(fault)
            counts = count(trial, expected)
            passed = passed and bool(evidence) and not any(counts[2:]) and not trial.contract.breaches
            cells = [name, *map(str, counts), str(trial.contract), evidence or "THE FAULT DID NOT BITE"]
            print("|", " | ".join(cells), "|", flush=True)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
