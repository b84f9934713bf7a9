"""Retrains models/starter.kinact from the public data sets in `KINACT_DATA`."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import datasets
from kinact.drivers.frame import Frame, Person
from kinact.models.recognition.model import Model
from kinact.models.recognition.store import save_model
from kinact.models.track import read_tracks
from kinact.models.training.dataset import Choices
from kinact.models.training.examples import Example
from kinact.models.training.fit import train
from kinact.models.training.simulated import simulated
from tools.everyday_data import lying_down
from tools.starter_data import SOURCES, relabelled
from tools.tracked_examples import tracked_examples
from tools.tracked_passers import tracked_passers

EFFORT = 10.0
#: What our own tracker follows: minutes of passers-by, and examples of each label.
PASSERS, TRACKED = 30, 40
#: Either hand or foot counts for every label. The threshold was read off the curve of odd subjects that were left out.
CHOICES = Choices(mirror=["*"], each_cycle=["*"], whole_run=["wave", "clap"], threshold=0.7)


@datasets.cached
def passers() -> list[Example]:
    """Background with our own tracker's mistakes, as recognition sees it."""
    examples = []
    for number, passer in enumerate(tracked_passers(1, PASSERS)):
        moments = zip(passer["times"].tolist(), passer["joints"], passer["confidence"], strict=True)
        frames = (Frame(time, (Person(1, joints, confidence),)) for time, joints, confidence in moments)
        examples += [
            Example(f"passer {number}", t, ())
            for t in read_tracks(frames, datasets.SKELETON)
            if len(t.times) > 9
        ]
    return examples


def starter_examples(relabelled: Iterable[Example]) -> list[Example]:
    """Some of the public sets' examples, simulated ones on their people's bodies, and our tracker's tracks."""
    # Subjects' numbers mean nothing across sets. Without them, training holds out some of every set.
    real = [replace(example, person=None) for example in relabelled]
    examples = [*real, *simulated(real)]
    return [*examples, *lying_down(real), *tracked_examples(examples, TRACKED), *passers()]


def train_starter(examples: Sequence[Example], effort: float = EFFORT) -> Model:
    """A starter model from `starter_examples`."""
    return train(examples, choices=CHOICES, effort=effort, ordinary=None, starter=None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=EFFORT)
    save_model(
        train_starter(
            starter_examples(e for name in SOURCES for e in relabelled(name)), parser.parse_args().effort
        ),
        Path(__file__).parent.parent / "models/starter.kinact",
    )
