"""The simulated performer as someone to teach with, for trying the console without a sensor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat

from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Frame, Input
from kinact.drivers.simulator.performer import DEMO, Performance
from kinact.drivers.timing import FRAME_TIME

#: The gesture that the starter model does not know.
NEW = "circle"


def tour() -> Performance:
    """The demo's actions, with the new gesture after every second one."""
    return Performance([step for pair in zip(DEMO[::2], DEMO[1::2], strict=False) for step in (*pair, NEW)])


@dataclass(frozen=True)
class Rehearsal:
    """One take. Someone waits out the countdown, then does the new gesture, or for background anything else."""

    label: str
    countdown: float
    seed: int
    inputs: frozenset[Input] = frozenset({"skeleton"})

    def frames(self) -> Iterator[Frame]:
        script = ("fidget", "walk", "fidget") if self.label == BACKGROUND else (NEW,)
        frames = Performance((*script, "stand", "stand"), self.seed).frames()
        # A performance begins with a second of rest.
        waiting = repeat(next(frames), round((self.countdown - 0.6) / FRAME_TIME))
        return (replace(frame, time=n * FRAME_TIME) for n, frame in enumerate(chain(waiting, frames)))
