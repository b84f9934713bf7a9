"""What raw 640x480 depth costs: the way to a label, and a daemon at a sensor's pace."""

import time
from functools import cache
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks.latency import FPS, Metronome
from benchmarks.speed.processes import cost, load
from benchmarks.speed.skeletons import SIZES, recording
from benchmarks.tables import heading, row
from kinact.daemon.config import Config
from kinact.daemon.launch import launch
from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import Span, labels_path, write_labels
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.film import Film
from kinact.drivers.simulator.performer import SENSOR_HEIGHT, Performance
from kinact.models.engine import Engine
from kinact.models.recognition.model import Model
from kinact.models.recognition.store import load_model

SCRIPT = ("wave", "kick", "bow")
#: The frames of each stream, and those at its start that only load the tracker and learn the room.
FRAMES, WARM_UP = 240, 30


@cache
def filmed(people: int) -> list[Frame]:
    """Raw images of a furnished room, with no skeletons."""
    if people:
        return list(islice(Performance(SCRIPT, people=people, depth="kinect1").frames(), FRAMES))
    film = Film("kinect1", 0, SENSOR_HEIGHT)
    return [Frame(count / FPS, (), film.shoot({}), film.intrinsics) for count in range(FRAMES)]


@cache
def fused_model(folder: Path) -> Path:
    """A model with both descriptors. Its size, and so its speed, does not depend on how well it is trained."""
    performance = Performance(SCRIPT, seed=1, depth="kinect1")
    write_recording(dataset := folder / "dataset.mcap", performance.frames())
    write_labels(labels_path(dataset), [Span(*span[1:]) for span in performance.spans])
    cost("train", dataset, "-o", model := folder / "fused.kinact", "--effort", 0.3)
    return model


def milliseconds(model: Model, people: int) -> list[float]:
    """The engine's CPU time for each frame in which it decided on everybody, from all of the model's inputs."""
    engine, spent = Engine(model), []
    for frame in filmed(people):
        began = time.process_time()
        engine.process(frame)
        ended = time.process_time()
        decisions = engine.latest.decisions.values()
        if frame.time >= WARM_UP / FPS and sum(d.inputs == model.inputs for d in decisions) == people:
            spent.append(1000 * (ended - began))
    return spent


def depth(folder: Path) -> None:
    """Finding people, tracking their skeletons, describing and spotting."""
    heading(
        "Raw 640x480 depth to label", "Model's inputs", "People", "Frames", "Mean, ms", "99th percentile, ms"
    )
    for model in map(load_model, (fused_model(folder), None)):
        for people in (1, 6):
            spent = milliseconds(model, people)
            figures = (f"{np.mean(spent):.1f}", f"{np.percentile(spent, 99):.1f}") if spent else ("", "")
            row(" and ".join(sorted(model.inputs)), people, len(spent), *figures)


def empty_room() -> float:
    """The share of a core that the whole daemon takes, once it has settled, for frames out of memory."""
    frames, clock = filmed(0), []

    class Timed(Metronome):
        def read(self, timeout):
            clock.append((time.process_time(), time.perf_counter()))
            return super().read(timeout)

    source = Timed(SimpleNamespace(frames=lambda: frames, inputs=frozenset({"depth"})), FRAMES / FPS)
    with launch(Config(bind="tcp://127.0.0.1:*"), source=source) as service:
        service.run()
    used, passed = np.subtract(clock[-1], clock[WARM_UP])
    return used / passed


def idle(folder: Path) -> None:
    """The daemon's load and memory."""
    heading("The daemon at 30 Hz", "Source", "Share of a core", "Outside the two busiest threads", "MB")
    row("An empty room, frames from memory", f"{empty_room():.1%}", "", "")
    write_recording(film := folder / "film.mcap", filmed(1))
    for name, arguments in (
        ("One skeleton, from .mcap", [recording(folder, ".mcap", SIZES[0])]),
        ("One person in depth, from .mcap, both descriptors", [film, "--model", fused_model(folder)]),
    ):
        share, elsewhere, megabytes = load(*arguments)
        row(name, f"{share:.1%}", f"{elsewhere:.1%}", f"{megabytes:.0f}")
