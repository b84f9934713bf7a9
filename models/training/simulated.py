"""Simulated examples of the starter labels, on the bodies of real people."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.simulator.body import STANDING, Key, Stature, animate, pose_joints
from kinact.drivers.simulator.performer import as_reported
from kinact.models.descriptors.mtg.body import facing, lengths
from kinact.models.descriptors.mtg.bones import ARMS, rotation, to_bones, to_joints, unit
from kinact.models.track import RATE, Track
from kinact.models.training.examples import Example
from kinact.models.training.styles import STYLES

#: The examples of each label, and how many times as many there are of background.
COUNT, OTHERS = 160, 8
#: The standard deviation, in radians, of how far an elbow is turned about the line from shoulder to hand.
SWIVEL = 0.35


def simulated(real: Sequence[Example], count: int = COUNT) -> list[Example]:
    """Clips of each of `STYLES`, by bodies that begin the real examples of those labels."""
    rng = np.random.default_rng(0)
    bodies = [
        e.track.skeleton[0] for e in real if e.spans and e.spans[0].label in STYLES.keys() - {"stand_up"}
    ]
    examples = []
    for label, style in STYLES.items():
        for number in range(count * (OTHERS if label == BACKGROUND else 1)):
            joints = performed(style(rng), bodies[rng.integers(len(bodies))], rng)
            track = Track(np.arange(len(joints)) / RATE, joints)
            examples.append(Example.clip(f"simulated {label} {number}", track, label))
    return examples


def performed(keys: list[Key], body: NDArray, rng: Generator) -> NDArray:
    """Joints (T, 20, 3) with the build of the standing `body`, lest the model tell simulated people by theirs."""
    poses = animate([(0, STANDING), (1, keys[0][1]), (0.2, {}), *keys[1:], (0.2, {})], RATE)
    joints = pose_joints(Stature(), poses)
    bones, own = to_bones(joints[RATE:]), to_bones(body) @ facing(body)
    offsets = own - to_bones(joints[0]) @ facing(joints[0])
    offsets[0] = 0, 0, 2.7
    for arm in ARMS:
        swivel = rotation(unit(bones[:, arm].sum(axis=1)) * rng.normal(0, SWIVEL))
        bones[:, arm] = unit(bones[:, arm] @ swivel) * lengths(own[arm])[:, None]
        offsets[arm] = 0
    return as_reported(to_joints(bones + offsets).astype(np.float32), rng)
