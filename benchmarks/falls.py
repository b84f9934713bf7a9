"""Real falls of even subjects, rendered as raw depth: `python -m benchmarks.falls --help`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks.real_motion import falls, landing
from benchmarks.rooms import ModelPath, listed
from benchmarks.scenes import Set, halved
from benchmarks.tables import heading, row
from kinact.client.messages import Action
from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.room import Camera
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import rotation
from kinact.models.engine import Engine
from kinact.models.recognition.store import load_model

FPS = 15
#: Seconds before each recording, in which its first pose glides into place, and after the landing.
BEFORE, AFTER = 1.5, 3.0
#: A fall has to be named within this many seconds of the landing.
PROMPT = 1.0


def staged(fall: NDArray, seed: int, sensor: str) -> tuple[Iterator[Frame], NDArray]:
    """Frames of a fall in any direction in a furnished room, and its joints (T, 20, 3) in the room."""
    scene = Set(seed, FPS, halved(SENSORS[sensor]))
    height = scene.rng.uniform(0.8, 2.2)
    scene.camera = Camera(height, np.degrees(np.arctan2(height - 0.75, 3)))
    down = landing(fall)
    joints = fall[np.arange(-30 * BEFORE, down + 30 * AFTER, 30 / FPS).clip(0, len(fall) - 1).astype(int)]
    turn = rotation(1, scene.rng.uniform(0, 360))
    middle = (fall[0, sk.HIP_CENTER] + fall[down, sk.SHOULDER_CENTER]) / 2 * (1, 0, 1)
    joints = (joints - middle) @ turn + (scene.rng.uniform(-0.3, 0.3), 0, scene.rng.uniform(2.8, 3.2))
    joints[..., 0] += 0.6 * (1 - np.arange(len(joints)) / FPS).clip(0)[:, None]
    return (frame for frame, _ in scene.film([joints])), scene.camera.from_room(joints)


@dataclass
class Tally:
    """For each fall: whether one id had a skeleton throughout, the trunk's error on the floor, and the labels."""

    kept: list[bool] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    named: int = 0
    others: list[str] = field(default_factory=list)

    def add(self, engine: Engine, frames: Iterator[Frame], truth: NDArray) -> None:
        landed, actions, ids = len(truth) / FPS - AFTER, [], set()
        for frame, joints in zip(frames, truth, strict=True):
            actions += [message for message in engine.process(frame) if isinstance(message, Action)]
            tracked = [person for person in engine.latest.frame.people if person.joints is not None]
            if frame.time >= BEFORE:
                ids.add(tuple(person.id for person in tracked))
            if frame.time > landed and tracked:
                self.errors.append(np.linalg.norm(tracked[0].joints - joints, axis=1)[: sk.HEAD + 1].mean())
        self.kept.append(len(ids) == 1 and len(ids.pop()) == 1)
        times = [action.time for action in actions if action.label == "fall"]
        self.named += len(times) == 1 and times[0] < landed + PROMPT
        self.others += [action.label for action in actions if action.label != "fall"]


def main(every: int = 1, model: ModelPath = None) -> None:
    """The sensors take turns. `every` takes one fall in so many."""
    loaded, tallies = load_model(model), defaultdict(Tally)
    for number, fall in enumerate(falls(0)[::every]):
        sensor = sorted(SENSORS)[number % len(SENSORS)]
        tallies[sensor].add(Engine(loaded), *staged(fall, 300 + number, sensor))
    columns = (
        "Falls",
        "One skeleton throughout",
        "Trunk's error on the floor, median cm",
        "Named once, in time",
    )
    heading("Falls from raw depth", "Sensor", *columns, "Other labels")
    for sensor, tally in tallies.items():
        error = f"{100 * np.median(tally.errors):.0f}"
        row(sensor, len(tally.kept), sum(tally.kept), error, tally.named, listed(tally.others))


if __name__ == "__main__":
    typer.run(main)
