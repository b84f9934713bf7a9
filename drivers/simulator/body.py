"""A jointed body: from a stature and a track of poses to the 20 joints.

A pose is a row of `CHANNELS` numbers. Its vectors are (right, up, forward) as the performer stands:

    hips            the hip centre's offset from standing, in leg lengths
    trunk           lean forward, tilt to the right and twist to the right, in radians
    left, right     each hand from its shoulder, in arm lengths
    left_foot, ...  each ankle's offset from standing, in leg lengths
    place           x and z in the room in metres, and the heading: 0 faces the sensor, positive turns right

Elbows and knees follow from these, so that bones keep their lengths whatever is asked. The joints come
out in the room's coordinates, which are those of a level sensor that stands on the floor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers import skeleton as sk

PARTS = {
    name: slice(3 * index, 3 * index + 3)
    for index, name in enumerate(("hips", "trunk", "left", "right", "left_foot", "right_foot", "place"))
}
CHANNELS = 3 * len(PARTS)

#: Some parts of a pose, by their names in `PARTS`.
type Pose = Mapping[str, ArrayLike]
#: A pose, and the seconds that it takes to get there. Parts that it does not name stay as they were.
type Key = tuple[float, Pose]

STANDING: Pose = {
    "hips": (0, 0, 0),
    "trunk": (0, 0, 0),
    "left": (-0.09, -0.97, 0.12),
    "right": (0.09, -0.97, 0.12),
    "left_foot": (0, 0, 0),
    "right_foot": (0, 0, 0),
}

# Where the Kinect v1 SDK puts the joints of an adult of 1.75 m, in metres, for the right side. Its hip
# centre sits above the hips, and its spine joint just above and behind that.
_HEIGHT = 1.75
_TRUNK = {
    sk.SPINE: (0, 0.065, -0.04),
    sk.SHOULDER_CENTER: (0, 0.42, -0.03),
    sk.HEAD: (0, 0.61, 0.005),
    sk.SHOULDER_LEFT: (-0.165, 0.305, -0.03),
    sk.SHOULDER_RIGHT: (0.165, 0.305, -0.03),
}
_HIP, _ANKLE, _FOOT = (0.075, -0.075, 0), (0.09, -0.9, -0.085), (0.02, -0.06, 0.045)
_UPPER_ARM, _FOREARM, _HAND, _THIGH, _SHIN = 0.26, 0.235, 0.075, 0.47, 0.362
_SOLE = 0.03
_FLIP = np.array([-1, 1, 1])


@dataclass(frozen=True, slots=True)
class Stature:
    """A body's height in metres, and its proportions as multiples of the usual ones."""

    height: float = _HEIGHT
    width: float = 1.0
    arms: float = 1.0
    legs: float = 1.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """An adult."""
        return cls(*rng.uniform((1.55, 0.9, 0.94, 0.95), (1.92, 1.12, 1.05, 1.06)))

    @property
    def leg(self) -> float:
        """The leg's length in metres."""
        return (_THIGH + _SHIN) * self.legs * self.height / _HEIGHT


def animate(keys: Sequence[Key], fps: float = 30) -> NDArray[np.float64]:
    """Poses (T, CHANNELS) that flow through the keys, without overshoot. The first key's time is unused."""
    poses = np.zeros((len(keys), CHANNELS))
    for index, (_, pose) in enumerate(keys):
        for name, value in ({**STANDING, **pose} if index == 0 else pose).items():
            poses[index:, PARTS[name]] = value
    spans = np.array([seconds for seconds, _ in keys[1:]])
    ends = np.cumsum(spans)

    # Monotone cubic interpolation. scipy has it too, but takes longer to import than the demo to start.
    slopes = np.diff(poses, axis=0) / spans[:, None]
    product, total = slopes[:-1] * slopes[1:], slopes[:-1] + slopes[1:]
    speeds = np.zeros_like(poses)
    np.divide(2 * product, total, out=speeds[1:-1], where=product > 0)

    times = np.linspace(0, ends[-1], max(2, round(ends[-1] * fps)))
    at = np.searchsorted(ends, times)
    span = spans[at, None]
    t = 1 - (ends[at] - times)[:, None] / span
    eased = poses[at] + (poses[at + 1] - poses[at]) * t * t * (3 - 2 * t)
    return eased + span * t * (1 - t) * (speeds[at] * (1 - t) - speeds[at + 1] * t)


def mirror(poses: NDArray) -> NDArray:
    """The same poses, performed with the other side of the body in the same place."""
    parts = poses.reshape(len(poses), len(PARTS), 3)[:, (0, 1, 3, 2, 5, 4, 6)]
    signs = np.array([_FLIP, -_FLIP, _FLIP, _FLIP, _FLIP, _FLIP, (1, 1, 1)])
    return (parts * signs).reshape(poses.shape)


def pose_joints(stature: Stature, poses: NDArray) -> NDArray[np.float32]:
    """Joints (T, 20, 3) for poses (T, CHANNELS). A hand or foot that is sent too far stops short."""
    part = {name: poses[:, channels] for name, channels in PARTS.items()}
    joints = np.empty((len(poses), sk.JOINTS, 3))
    arm, leg = (_UPPER_ARM + _FOREARM + _HAND) * stature.arms, (_THIGH + _SHIN) * stature.legs
    wide = np.array([stature.width, 1, 1])
    hip, ankle = _HIP * wide, _HIP * wide + np.subtract(_ANKLE, _HIP) * stature.legs

    centre = joints[:, sk.HIP_CENTER] = part["hips"] * leg + (0, _SOLE - _FOOT[1] - ankle[1], 0)
    trunk = np.array(list(_TRUNK.values())) * wide
    joints[:, list(_TRUNK)] = centre[:, None] + _turn(trunk, *part["trunk"].T)
    # The pelvis follows the trunk only in part.
    pelvis = _turn(np.array([hip * _FLIP, hip]), *(part["trunk"] * (0.4, 0.3, 0.5)).T)
    joints[:, [sk.HIP_LEFT, sk.HIP_RIGHT]] = centre[:, None] + pelvis

    for side, sign, shoulder, thigh in (
        ("left", _FLIP, sk.SHOULDER_LEFT, sk.HIP_LEFT),
        ("right", np.ones(3), sk.SHOULDER_RIGHT, sk.HIP_RIGHT),
    ):
        bones = _UPPER_ARM * stature.arms, (_FOREARM + _HAND) * stature.arms
        upper, lower = _reach(part[side] * arm, *bones, np.array([0, 0, 1]), sign * (0.5, -0.866, 0))
        limb = np.stack([upper, upper + lower * _FOREARM / (_FOREARM + _HAND), upper + lower], axis=1)
        joints[:, shoulder + 1 : shoulder + 4] = joints[:, shoulder, None] + limb

        target = (ankle[0], _SOLE - _FOOT[1], ankle[2]) * sign + part[f"{side}_foot"] * leg
        bones = _THIGH * stature.legs, _SHIN * stature.legs
        upper, lower = _reach(target - joints[:, thigh], *bones, np.array([0, -1, 0]), sign * (0.2, 0, 0.98))
        limb = np.stack([upper, upper + lower, upper + lower + sign * _FOOT], axis=1)
        joints[:, thigh + 1 : thigh + 4] = joints[:, thigh, None] + limb

    x, z, heading = part["place"].T
    joints = _turn(joints, 0 * x, 0 * x, heading) * (1, 1, -1) * (stature.height / _HEIGHT)
    return (joints + np.stack([x, 0 * x, z], axis=1)[:, None]).astype(np.float32)


def _turn(points: NDArray, lean: NDArray, tilt: NDArray, twist: NDArray) -> NDArray:
    """Points (N, 3) or (T, N, 3), twisted, tilted and then leant by angles (T,)."""
    axes = [points[..., axis] for axis in range(3)]
    for angle, (towards, away) in ((twist, (0, 2)), (tilt, (0, 1)), (lean, (2, 1))):
        cos, sin = np.cos(angle)[:, None], np.sin(angle)[:, None]
        axes[towards], axes[away] = (
            cos * axes[towards] + sin * axes[away],
            cos * axes[away] - sin * axes[towards],
        )
    return np.stack(axes, axis=-1)


def _reach(
    target: NDArray, first: float, second: float, ahead: NDArray, bend: NDArray
) -> tuple[NDArray, NDArray]:
    """The two bones (T, 3) of a limb that reaches for `target`.

    Its middle joint points to `bend` when the limb points `ahead`, and turns with the limb from there.
    """
    distance = np.linalg.norm(target, axis=1, keepdims=True) + 1e-12
    along = target / distance
    distance = distance.clip(0.25 * (first + second), 0.998 * (first + second))
    across = bend - (along @ bend / (1 + 1e-9 + along @ ahead))[:, None] * (along + ahead)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    run = (first**2 - second**2 + distance**2) / (2 * distance)
    upper = run * along + np.sqrt(first**2 - run**2) * across
    return upper, distance * along - upper
