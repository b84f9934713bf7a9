"""Single simulated actions as arrays, with which to try the library without a data set."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.frame import Input
from kinact.drivers.sensors.optics import nominal_intrinsics
from kinact.drivers.simulator.performer import motion

#: The rows and columns of the depth images, as in MSR-Action3D, and the performer's distance in metres.
SHAPE, DISTANCE = (240, 320), 3.0


def simulated_clip(action: str, seed: int = 0, input: Input = "skeleton", fps: float = 30) -> NDArray:
    """The person that `seed` makes, performing one of the simulator's actions, such as "wave" or "kick".

    It is joints (T, 20, 3) in metres, or for `input="depth"` images (T, 240, 320) in millimetres of the
    person alone.
    """
    if input not in ("skeleton", "depth"):
        raise InputError(f'input must be "skeleton" or "depth", not {input!r}.')
    joints = motion(action, np.random.default_rng(seed), fps)
    joints -= np.array([joints[0, 0, 0], 0, joints[0, 0, 2] - DISTANCE], np.float32)
    if input == "skeleton":
        return joints
    from kinact.drivers.simulator.render_body import Build, draw_capsules, flesh

    depth = np.full((len(joints), *SHAPE), np.inf, np.float32)
    for image, pose in zip(depth, joints, strict=True):
        draw_capsules(image, flesh(pose, Build()), nominal_intrinsics(SHAPE))
    return (np.nan_to_num(depth, posinf=0) * 1000).astype(np.uint16)
