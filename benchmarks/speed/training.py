"""What `kinact train` costs, reading the files included."""

import os
import shutil
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.speed.processes import cost
from benchmarks.tables import heading, row
from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import labels_path, write_labels
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import DEMO, motion


def clips(folder: Path, count: int) -> Path:
    """`count` simulated clips of each of the demo's gestures."""
    rng, data = np.random.default_rng(0), folder / f"clips-{count}"
    for action in DEMO:
        (data / action).mkdir(parents=True)
        for take in range(count):
            frames = (Frame(tick / 30, (Person(1, pose),)) for tick, pose in enumerate(motion(action, rng)))
            write_recording(data / action / f"{take}.csv", frames)
    return data


def report(name: str, data: Path) -> None:
    seconds, megabytes = cost("train", data, "-o", data.with_suffix(".kinact"), "--jobs", 1)
    row(name, f"{seconds:.1f}", f"{megabytes:.0f}")


def training(folder: Path) -> None:
    """A few examples, and ten times as many."""
    heading("Training", "Data", "s", "MB")
    for count in (2, 20):
        report(f"{len(DEMO)} gestures, {count} clips each", clips(folder, count))


def msrc12(folder: Path) -> None:
    """The largest data set."""
    if "KINACT_DATA" not in os.environ:
        print("\nTraining on MSRC-12 was left out: it needs KINACT_DATA.")
        return
    (data := folder / "msrc12").mkdir()
    files = datasets.stream_files("msrc12")
    for path, _, spans in files:
        write_labels(labels_path(Path(shutil.copy(path, data))), spans)
    heading("Training on MSRC-12", "Data", "s", "MB")
    report(f"{len(files)} files, {sum(len(spans) for *_, spans in files)} actions", data)
