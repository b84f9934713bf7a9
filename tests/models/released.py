"""What each model format's release made of one performance: `stored/` holds the input, the models and the output.

The input is stored, not simulated anew, so that the simulator is free to change.
"""

from functools import cache
from pathlib import Path

import numpy as np

from kinact.drivers.frame import Frame, Intrinsics, Mask, Person

STORED = Path(__file__).parent / "stored"
#: The performance's actions, and the seconds that each one's clip covers.
CLIPS = {"wave": (0.8, 3.4), "kick": (4.2, 5.9), "bow": (6.8, 8.9)}
#: The frames at which window vectors are stored.
MOMENTS = (20, 40, 78, 120)
BOTH = frozenset({"skeleton", "depth"})


@cache
def _arrays():
    with np.load(STORED / "performance.npz") as arrays:
        return arrays["joints_mm"].astype(np.float32) / 1000, arrays["depth"]


def frames(inputs=lambda time: BOTH):
    """A stranger's wave, kick and bow at 15 Hz. `inputs` says what the frame of each time holds."""
    lens, made = Intrinsics(160, 160, 100, 75), []
    for index, (joints, depth) in enumerate(zip(*_arrays(), strict=True)):
        held = inputs(index / 15)
        person = Person(1, joints if "skeleton" in held else None)
        if "depth" in held:
            person.mask = Mask.from_image(depth > 0)
        made.append(Frame(index / 15, (person,), *((depth, lens) if "depth" in held else ()), segmented=True))
    return made
