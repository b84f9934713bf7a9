"""Retrains models/starter.kinact from the public data sets in `KINACT_DATA`."""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kinact.models.recognition.model import Model
from kinact.models.recognition.store import save_model
from kinact.models.training.dataset import Choices
from kinact.models.training.examples import Example
from kinact.models.training.fit import train
from tools.starter_data import SOURCES, relabelled
from tools.starter_simulated import simulated

EFFORT = 6.0


def starter_examples(sets: Iterable[str]) -> list[Example]:
    """Those of some of the sets, and simulated ones on their people's bodies."""
    # Subjects' numbers mean nothing across sets. Without them, training holds out some of every set.
    real = [replace(example, person=None) for name in sets for example in relabelled(name)]
    return real + simulated(real)


def train_starter(sets: Iterable[str], effort: float = EFFORT) -> Model:
    """A starter model from some of the sets. Either hand or foot counts for every label."""
    return train(starter_examples(sets), choices=Choices(mirror=["*"]), effort=effort)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=EFFORT)
    save_model(
        train_starter(SOURCES, parser.parse_args().effort),
        Path(__file__).parent.parent / "models/starter.kinact",
    )
