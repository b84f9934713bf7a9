"""What a skeleton frame costs, beside one decision of each peer; and how that grows with the input."""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from timeit import repeat

import numpy as np

from benchmarks.reading import repeated
from benchmarks.speed.processes import ANY_PORT, Cost, cost
from benchmarks.tables import heading, row
from kinact.drivers.formats import write_recording
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import ACTIONS, Performance, motion
from kinact.models import Engine, load_model
from kinact.models.descriptors.mtg import camera_frame

#: The frames of the usual file, two minutes, and of the one that is ten times as long.
SIZES = 3600, 36_000
#: The peers learn so many examples of each action, on windows of so many frames.
EXAMPLES, WINDOW = 10, 60


@cache
def recording(folder: Path, suffix: str, frames: int) -> Path:
    """One simulated person, who goes through the demo again and again."""
    write_recording(path := folder / f"{frames}{suffix}", repeated(list(Performance().frames()), frames))
    return path


@cache
def costs(folder: Path, command: str, suffix: str) -> list[Cost]:
    """For each of `SIZES`."""
    other = ".csv" if suffix == ".mcap" else ".mcap"
    options = {"run": ("--speed", "max", *ANY_PORT), "convert": (folder / f"converted{other}", "--force")}
    return [cost(command, recording(folder, suffix, size), *options.get(command, ())) for size in SIZES]


def per_frame(short: Cost, long: Cost) -> float:
    """Microseconds. Start-up is in both runs, and so drops out."""
    return 1e6 * (long.seconds - short.seconds) / (SIZES[1] - SIZES[0])


def microseconds(work: Callable[[], object], number: int) -> float:
    """CPU time for one call: the median of five rounds."""
    return 1e6 * float(np.median(repeat(work, number=number, timer=time.process_time))) / number


def peer_decisions() -> Iterator[tuple[str, float]]:
    """Microseconds for a window that is ready in memory: singly, as a live stream needs, and in a batch."""
    from aeon.transformations.collection.convolution_based import MiniRocket

    from benchmarks.yardstick.classifiers import NearestNeighbour, Rocket
    from benchmarks.yardstick.peers import series
    from kinact.models.track import interpolate

    rng = np.random.default_rng(0)
    classes = np.arange(len(ACTIONS)).repeat(EXAMPLES)
    clips = (motion(ACTIONS[index], rng) for index in classes)
    x = np.array([series(interpolate(clip, np.linspace(0, len(clip) - 1, WINDOW))) for clip in clips])
    rocket, neighbour = Rocket(MiniRocket(random_state=0)), NearestNeighbour(shortlist=len(x))
    for classifier in (rocket, neighbour):
        classifier.learn(x, classes)
    yield "MiniRocket, one window", microseconds(partial(rocket.logits, x[:1]), 40)
    yield f"MiniRocket, a window in a batch of {len(x)}", microseconds(partial(rocket.logits, x), 1) / len(x)
    yield f"DTW, one window against {len(x)} examples", microseconds(partial(neighbour.logits, x[:1]), 10)


def engine_costs() -> Iterator[tuple[str, float]]:
    """Microseconds for a frame that is in memory, with progress and posture. The performers hardly rest."""
    model, (one, six) = load_model(), (list(Performance(people=count).frames()) for count in (1, 6))

    def singly(frames: list[Frame]) -> None:
        engine = Engine(model)
        for frame in frames:
            engine.process(frame)

    def pushed(frames: list[Frame]) -> None:
        engine = Engine(model)
        for frame in frames:
            engine.push(frame.time, frame.people[0].joints)

    for name, play, frames in (
        ("`Engine.process`, one person", singly, one),
        ("`Engine.process`, six people", singly, six),
        ("`Engine.push`", pushed, one),
        ("`Engine.process_all`", lambda frames: list(Engine(model).process_all(frames)), one),
    ):
        yield name, microseconds(partial(play, frames), 3) / len(frames)


def decision(folder: Path) -> None:
    """A frame's whole work."""
    heading("One skeleton frame", "Work", "µs")
    times = [(f"`kinact detect` on {s}", per_frame(*costs(folder, "detect", s))) for s in (".csv", ".mcap")]
    for name, spent in [*engine_costs(), *times, *(peer_decisions() if find_spec("aeon") else ())]:
        row(name, f"{spent:.0f}")
    if not find_spec("aeon"):
        print("\nThe peers were left out: they need benchmarks/requirements-peers.txt.")


def window(folder: Path) -> None:
    """The incremental 3DMTG with its usual windows, and with longer ones."""
    heading("Longer windows", "Longest window, s", "µs a frame", "Times the first")
    poses = [frame.people[0].joints for frame in Performance().frames()] * 3

    def play(windows: camera_frame.Windows) -> None:
        descriptor = camera_frame.Mtg(windows)
        stream = descriptor.stream()
        for tick, joints in enumerate(poses):
            descriptor.vectors([(stream, stream.push(tick / 30, joints))])

    spent = []
    for lengths in np.outer((1, 10), camera_frame.WINDOWS):
        spent.append(microseconds(partial(play, camera_frame.Windows(lengths.tolist())), 1) / len(poses))
        row(f"{lengths.max() / 30:g}", f"{spent[-1]:.0f}", f"{spent[-1] / spent[0]:.2f}")


def scale(folder: Path) -> None:
    """Ten times the input."""
    columns = (f"{size // 1800} minutes, {unit}" for unit in ("s", "MB") for size in SIZES)
    heading("Ten times the length", "Command", "File", *columns)
    for command in ("detect", "convert", "run"):
        for suffix in (".csv", ".mcap"):
            seconds, megabytes = zip(*costs(folder, command, suffix), strict=True)
            row(f"`{command}`", suffix, *(f"{s:.1f}" for s in seconds), *(f"{m:.0f}" for m in megabytes))
