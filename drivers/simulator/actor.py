"""One simulated person, with a build, habits and a place in the room, who does one thing after another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.simulator.body import PARTS, STANDING, Key, Pose, Stature, animate, mirror, pose_joints
from kinact.drivers.simulator.motions import MIRROR_IMAGES, MOTIONS, SEATED, UNLABELLED, fidget

#: A place on the floor: x and z in metres.
type Spot = tuple[float, float]

#: How far a resting body drifts, for each part of a pose, in that part's unit.
_SWAY = np.repeat([0.005, 0.01, 0.01, 0.01, 0, 0, 0], 3)
#: The length of two steps, in leg lengths.
_STRIDE = 1.3


class Actor:
    """Each method returns the true joints (T, 20, 3) of the next stretch of time, in the room."""

    def __init__(self, rng: np.random.Generator, spot: Spot = (0.0, 2.7), fps: float = 30) -> None:
        self.stature = Stature.random(rng)
        self.seated = False
        #: The pose in which they are on the floor, if they are.
        self.lying: Pose | None = None
        self.spot = spot
        self._rng, self._fps = rng, fps
        self._pace = rng.uniform(0.88, 1.15)
        self._left_handed = rng.random() < 0.25
        self._heading = self._facing = rng.uniform(-0.25, 0.25)
        self._sway = rng.uniform(0.3, 2.2, (2, len(_SWAY))), rng.uniform(0, 2 * np.pi, (2, len(_SWAY)))
        self._frames = 0

    def act(self, action: str) -> NDArray[np.float32]:
        """Perform one of `MOTIONS` or `UNLABELLED`, a little differently each time."""
        name = MIRROR_IMAGES.get(action, action) if self._left_handed else action
        keys = (MOTIONS | UNLABELLED)[name](self._rng)
        pace = self._pace * self._rng.uniform(0.93, 1.07, len(keys))
        keys = [(seconds / p, pose) for (seconds, pose), p in zip(keys, pace, strict=True)]
        poses = self._animate(keys, self._left_handed)
        # Nobody repeats a path exactly: bend it in proportion to how far each part is from its two ends.
        away = poses - np.linspace(poses[0], poses[-1], len(poses))
        poses += (
            away * self._rng.uniform(-0.06, 0.06, poses.shape[1]) * (np.ptp(poses[[0, -1]], axis=0) < 1e-6)
        )
        if self._left_handed:
            poses = mirror(poses)
        self.seated, self.lying = action == "sit_down", None
        if action in ("fall", "lie_down"):
            self.lying = {part: poses[-1, channels] for part, channels in PARTS.items()}
        return self._joints(poses)

    def rest(self, seconds: float) -> NDArray[np.float32]:
        """Keep still, standing, seated or lying."""
        return self._joints(self._animate([(seconds, {})]))

    def fidget(self) -> NDArray[np.float32]:
        """Shift about on the spot."""
        return self._joints(self._animate(fidget(self._rng)))

    def walk(
        self, route: Sequence[Spot], facing: float | None = None, haste: float = 1
    ) -> NDArray[np.float32]:
        """Walk to each spot in turn, and at the last face the sensor, or `facing` radians to the right of it."""
        facing = self._facing if facing is None else facing
        speed = haste * self._pace * self._rng.uniform(0.7, 1.0)
        keys: list[Key] = []
        here, heading = np.array(self.spot), self._heading
        for there in np.array(route):
            step = there - here
            distance = float(np.hypot(*step))
            heading += _shortest_turn(np.arctan2(step[0], -step[1]) - heading)
            keys.append((0.6, {"place": (*here + 0.15 * step, heading)}))
            keys.append((0.1 + 0.7 * distance / speed, {"place": (*there - 0.15 * step, heading)}))
            here = there
        keys.append((0.8, {"place": (*here, heading + _shortest_turn(facing - heading))}))
        poses = self._animate(keys)
        self.spot, self._heading = route[-1], facing
        return self._joints(_with_gait(poses, self.stature.leg, self._fps))

    def _animate(self, keys: list[Key], mirrored: bool = False) -> NDArray[np.float64]:
        """Poses from the present one on. `mirrored` starts from its mirror image."""
        start = {
            **(self.lying or (SEATED if self.seated else STANDING)),
            "place": (*self.spot, self._heading),
        }
        if mirrored:
            image = mirror(np.concatenate([start[part] for part in PARTS])[None])[0]
            start = {part: image[channels] for part, channels in PARTS.items()}
        return animate([(0, start), *keys], self._fps)

    def _joints(self, poses: NDArray[np.float64]) -> NDArray[np.float32]:
        times = (self._frames + np.arange(len(poses))) / self._fps
        self._frames += len(poses)
        rates, phases = self._sway
        sway = _SWAY * np.sin(times[:, None, None] * rates + phases).mean(axis=1)
        joints = pose_joints(self.stature, poses + sway)
        # A knee or a hand that meets the floor bears the body.
        joints[..., 1] -= joints[..., 1].min(axis=1, keepdims=True).clip(max=0)
        return joints


def _shortest_turn(angle: float) -> float:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def _with_gait(poses: NDArray[np.float64], leg: float, fps: float) -> NDArray[np.float64]:
    """Add the steps and the swing of the arms that go with the poses' travel, so that feet barely slide."""
    travel = np.gradient(poses[:, PARTS["place"]], axis=0) * (1, 1, 0.12)
    speed = np.linalg.norm(travel, axis=1) / leg * fps
    effort = np.minimum(speed / 1.1, 1) * np.minimum(np.arange(len(poses))[::-1] / (0.2 * fps), 1)
    phase = 2 * np.pi * np.cumsum(speed / (_STRIDE * np.maximum(effort, 0.4))) / fps
    for side, sign in (("left", -1), ("right", 1)):
        ahead, lift = sign * effort * np.sin(phase), np.maximum(sign * np.cos(phase), 0) * np.sqrt(effort)
        poses[:, PARTS[f"{side}_foot"]] += np.outer(ahead, (0, 0, _STRIDE / 4.5)) + np.outer(
            lift, (0, 0.09, 0)
        )
        poses[:, PARTS[side]] += np.outer(ahead, (0, -0.02, -0.25)) + np.outer(effort, (0, 0.04, 0))
    dip = effort * (0.015 + 0.04 * np.sin(phase) ** 2)
    poses[:, PARTS["hips"]] += np.stack([-0.02 * effort * np.cos(phase), -dip, -0.06 * effort], axis=1)
    poses[:, PARTS["trunk"]] += np.outer(effort * np.sin(phase), (0, 0, 0.08))
    return poses
