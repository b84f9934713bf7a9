"""How well people are found in raw depth: `python -m benchmarks.people --help`."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.compositing import place_in_room
from benchmarks.scenes import REAL_SCENES, SCENES, Set, Shots
from kinact.drivers.formats import open_recording
from kinact.drivers.frame import Frame, Mask
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.perception.pipeline import Perception

#: Somebody counts as in view when this many square metres of them are, about half of an adult, or when they
#: fill an eighth of the image.
IN_VIEW = 0.25
#: A mask has found somebody when its intersection over union with their pixels is at least this.
FOUND = 0.5
COLUMNS = ("Scene", "Frames", "IoU", "Missed", "False", "Id switches", "Mean ms", "99% ms")


@dataclass
class Score:
    """In each frame, a person in view adds an overlap or a miss. A mask that is mostly room is false."""

    overlaps: list[float] = field(default_factory=list)
    missed: int = 0
    false: int = 0
    switches: int = 0
    seconds: list[float] = field(default_factory=list)

    def add(self, shots: Iterable[tuple[Frame, NDArray]]) -> Score:
        """Run one scene through a new `Perception`."""
        perception, ids = Perception(track=False), {}
        for frame, owners in shots:
            start = time.thread_time()
            people = perception.process(frame).people
            self.seconds.append(time.thread_time() - start)
            shares = {person.id: _shares(person.mask, owners) for person in people}
            self.false += sum(share[0] > share.sum() / 2 for share in shares.values())
            for body, size in _in_view(frame, owners).items():
                overlaps = {
                    id: share[body] / (share.sum() + size - share[body]) for id, share in shares.items()
                }
                best = max(overlaps, key=overlaps.get, default=None)
                if best is None or overlaps[best] < FOUND:
                    self.missed += 1
                    continue
                self.overlaps.append(overlaps[best])
                self.switches += ids.setdefault(body, best) != best
                ids[body] = best
        return self

    def row(self, name: str) -> str:
        """One line of a Markdown table under `COLUMNS`."""
        cells = [
            name,
            len(self.seconds),
            f"{np.mean(self.overlaps):.3f}" if self.overlaps else "",
            f"{self.missed} of {self.missed + len(self.overlaps)}",
            self.false,
            self.switches,
            f"{1000 * np.mean(self.seconds):.2f}",
            f"{1000 * np.percentile(self.seconds, 99):.1f}",
        ]
        return f"| {' | '.join(map(str, cells))} |"


def _shares(mask: Mask, owners: NDArray) -> NDArray[np.intp]:
    """How many of the mask's pixels are the room's, the first body's, and so on."""
    height, width = mask.pixels.shape
    patch = owners[mask.top : mask.top + height, mask.left : mask.left + width]
    return np.bincount(patch[mask.pixels], minlength=256)


def _in_view(frame: Frame, owners: NDArray) -> dict[int, int]:
    """The number of pixels of each body that is in view."""
    index = np.flatnonzero(owners)
    bodies = owners.take(index)
    areas = np.bincount(bodies, (frame.depth.take(index) / 1000 / frame.intrinsics.fx) ** 2)
    sizes = np.bincount(bodies)
    return {
        int(body): int(sizes[body]) for body in np.flatnonzero((areas > IN_VIEW) | (sizes > owners.size / 8))
    }


def real_person(scene: Set) -> Shots:
    """A clip of UTD-MHAD, placed somewhere in the room."""
    clips = sorted((data_folder("utd-mhad") / "depth").glob("*.mat"))
    frames = islice(open_recording(clips[scene.rng.integers(len(clips))]).frames(), 0, None, 2)
    return place_in_room(frames, scene.renderer(), scene.rng.uniform(-0.8, 0.8), scene.rng.uniform(2.4, 3.6))


def empty_room(scene: Set) -> Shots:
    """Nobody, at a sensor's full rate."""
    scene.fps = 30
    return scene.film()


def one_person(scene: Set) -> Shots:
    """Somebody who waves, at a sensor's full rate."""
    scene.fps = 30
    one = scene.actor(0, 2.8)
    return scene.film([one.rest(2), one.act("wave")])


def main(first: int = 200, rooms: int = 4, sensor: str = "", only: str = "") -> None:
    """Each scene whose name holds `only`, in `rooms` rooms from seed `first`. By default the Kinects take turns."""
    seeds = range(first, first + rooms)
    stages = dict.fromkeys((empty_room, one_person, *SCENES), seeds)
    if "KINACT_DATA" in os.environ:
        stages |= dict.fromkeys(() if sensor else REAL_SCENES, seeds)
        stages[real_person] = [1000 * seed + clip for seed in seeds for clip in range(15)]
    stages = {stage: draws for stage, draws in stages.items() if only in stage.__name__}
    print(f"| {' | '.join(COLUMNS)} |\n" + "|---" * len(COLUMNS) + "|")
    for stage, draws in stages.items():
        score = Score()
        for seed in draws:
            score.add(stage(Set(seed, sensor=SENSORS[sensor] if sensor else None)))
        print(score.row(stage.__name__.replace("_", " ")), flush=True)


if __name__ == "__main__":
    typer.run(main)
