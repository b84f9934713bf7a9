"""What one frame says about someone's posture.

Skeletons are lists of plain floats here: for a dozen joints, that is several times as fast as numpy.
"""

from math import dist, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.models.perception.posture.vertical import Vector

Name = Literal["standing", "sitting", "lying"]
#: A posture, and the seconds for which it must be seen before it is believed.
type Cue = tuple[Name, float]
type Leg = tuple[int, int, int]

LEGS: tuple[Leg, Leg] = (
    (sk.HIP_LEFT, sk.KNEE_LEFT, sk.ANKLE_LEFT),
    (sk.HIP_RIGHT, sk.KNEE_RIGHT, sk.ANKLE_RIGHT),
)
#: Seconds for a plain cue, one that a stride may give, one that a squat or a bow may, and one that is a squat's own.
PLAIN, BRIEF, PASSING, LASTING = 0.25, 0.6, 2.0, 20.0

# An uprightness is the cosine of a limb's angle from the vertical: 1 is upright, and 0 level.
#: The least uprightness of the steeper thigh and of the steeper leg when standing.
STANDING_THIGH, STANDING_LEG = 0.85, 0.8
#: The most uprightness of the steeper thigh, and the least of the trunk, when sitting.
SITTING_THIGH, SITTING_TRUNK = 0.78, 0.59
#: The most uprightness of the trunk and of the legs when lying.
LYING_TRUNK, LYING_LEG = 0.53, 0.6
#: The head is lower above the ankles than this share of the body's length only when lying.
LYING_HEAD = 0.35
#: The neck's distance behind the ankles, in body lengths: a squat's most, a seat's least, and a sofa's.
BALANCED, SUPPORTED, RECLINED = 0.05, 0.09, 0.25
#: Hips that are less far behind the ankles, in body lengths, rest on the heels.
ON_THE_HEELS = 0.12
#: The neck's least distance from the ankles as seen from above, in body lengths, unless the body is curled up.
STRETCHED = 0.3
#: The hips' height above the floor in lengths of the upper body: the least standing, and the most sitting.
STANDING_HIPS, SITTING_HIPS = 1.15, 1.08
#: Nobody stands with their hips as low as this, in the same measure.
SUNKEN_HIPS = 0.8
#: No chair puts the hips this many metres above the floor.
HIGH_HIPS = 0.78
#: Metres above the floor: the most of someone who lies on it, and the least of a standing adult.
ON_THE_FLOOR, TALL = 0.5, 1.4
#: The shares of someone's standing height above which they stand, below which they sit, and below which they lie.
FULL_HEIGHT, SEATED_HEIGHT, LYING_HEIGHT = 0.9, 0.84, 0.45
#: An outline's height over its length as seen from above: the least standing, and the most lying.
SLENDER, FLAT = 2.2, 0.6
#: The least length of an outline that lies, in metres.
LONG = 0.9
#: In a bow the upper body reaches this many times as far as the legs. On a seat it is the other way round.
BOWING = 1.5

_TINY = 1e-6


def rise(low: Vector, high: Vector, up: Vector) -> float:
    """How far one point is above another, in metres."""
    return (high[0] - low[0]) * up[0] + (high[1] - low[1]) * up[1] + (high[2] - low[2]) * up[2]


def level_distance(a: Vector, b: Vector, up: Vector) -> float:
    """The distance between two points as seen from above, in metres."""
    return sqrt(max(dist(a, b) ** 2 - rise(a, b, up) ** 2, 0.0))


def uprightness(low: Vector, high: Vector, up: Vector) -> float:
    return rise(low, high, up) / (dist(low, high) + _TINY)


def middle(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


class Body:
    """The joints that bear on posture. Where only one leg is in view, it stands for both."""

    __slots__ = "ankles", "head", "hips", "leg_lengths", "legs", "neck"

    def __init__(self, joints: list[Vector], legs: tuple[Leg, Leg]) -> None:
        (a, b, c), (d, e, f) = legs
        self.legs = (joints[a], joints[b], joints[c]), (joints[d], joints[e], joints[f])
        self.leg_lengths = (
            dist(joints[a], joints[b]) + dist(joints[b], joints[c]) + _TINY,
            dist(joints[d], joints[e]) + dist(joints[e], joints[f]) + _TINY,
        )
        self.head, self.neck = joints[sk.HEAD], joints[sk.SHOULDER_CENTER]
        self.hips = middle(joints[sk.HIP_LEFT], joints[sk.HIP_RIGHT])
        self.ankles = middle(joints[c], joints[f])

    @property
    def length(self) -> float:
        """Of the bones from the ankles to the neck."""
        return sum(self.leg_lengths) / 2 + dist(self.hips, self.neck)


def from_legs(body: Body, up: Vector) -> Cue | None:
    """The cue of a whole skeleton. In a squat the neck is over the feet, and on a seat it is behind them."""
    (left, right), (left_length, right_length) = body.legs, body.leg_lengths
    thigh = max(uprightness(left[1], left[0], up), uprightness(right[1], right[0], up))
    leg = max(rise(left[2], left[0], up) / left_length, rise(right[2], right[0], up) / right_length)
    if thigh > STANDING_THIGH and leg > STANDING_LEG:
        return "standing", PLAIN

    trunk, length = uprightness(body.hips, body.neck, up), body.length
    head = max(rise(left[2], body.head, up), rise(right[2], body.head, up)) / length
    if leg < LYING_LEG and (trunk < LYING_TRUNK or head < LYING_HEAD):
        return "lying", PLAIN if level_distance(body.neck, body.ankles, up) > STRETCHED * length else PASSING
    if trunk < SITTING_TRUNK or (thigh > STANDING_THIGH and leg > LYING_LEG):
        return None
    forward = _heading(body.hips, middle(left[1], right[1]), up)
    behind = rise(body.neck, body.ankles, forward) / length
    if behind < RECLINED and rise(body.hips, body.ankles, forward) < ON_THE_HEELS * length:
        behind = 0.0
    if thigh > SITTING_THIGH:
        return ("sitting", BRIEF) if behind > RECLINED else None
    return "sitting", PLAIN if behind > SUPPORTED else PASSING if behind > BALANCED else LASTING


def _heading(start: Vector, end: Vector, up: Vector) -> Vector:
    """The level direction from one point to another."""
    height, distance = rise(start, end, up), level_distance(start, end, up) + _TINY
    return [(b - a - height * u) / distance for a, b, u in zip(start, end, up, strict=True)]


def from_thighs(body: Body, up: Vector) -> Cue | None:
    """The cue of a skeleton whose feet are out of view, in which only time tells a squat from a seat."""
    thigh = max(uprightness(knee, hip, up) for hip, knee, _ in body.legs)
    if thigh > SITTING_THIGH:
        return ("standing", PLAIN) if thigh > STANDING_THIGH else None
    if uprightness(body.hips, body.neck, up) > LYING_TRUNK:
        return "sitting", PASSING
    folded = dist(body.neck, body.legs[0][1]) < dist(body.neck, body.hips) + dist(*body.legs[0][:2]) / 2
    return "lying", PASSING if folded else PLAIN


def from_hips(body: Body, up: Vector, height: float) -> Cue | None:
    """The cue of a skeleton without legs, whose hips are `height` above the floor."""
    if height + max(rise(body.hips, body.head, up), 0) < ON_THE_FLOOR:
        return "lying", PLAIN
    hips = height / (dist(body.hips, body.head) + _TINY)
    if hips > STANDING_HIPS or height > HIGH_HIPS:
        return "standing", PLAIN
    if hips > SITTING_HIPS:
        return None
    return ("sitting" if uprightness(body.hips, body.neck, up) > LYING_TRUNK else "lying"), PASSING


def is_impossible(posture: Name, body: Body, up: Vector, height: float) -> bool:
    """Whether hips that are `height` above the floor rule out what the legs say."""
    if posture == "standing":
        return height < SUNKEN_HIPS * dist(body.hips, body.head)
    return height > HIGH_HIPS and height + rise(body.hips, body.head, up) > TALL


class Outline(NamedTuple):
    """Someone's pixels, in metres. `bottom` and `top` are the heights above the floor."""

    bottom: float
    top: float
    #: How far their upper third, their lower half and all of them reach, as seen from above.
    upper: float
    lower: float
    length: float

    @classmethod
    def of(cls, points: NDArray, up: NDArray, sensor_height: float) -> Outline:
        heights = points @ up + sensor_height
        order = heights.argsort()
        # The highest few are as likely a raised hand as the head.
        bottom, top = heights[order[[len(order) // 50, -1 - len(order) // 50]]].tolist()
        level = (points - np.outer(heights, up))[order]
        parts = level[-len(level) // 3 :], level[: len(level) // 2], level
        return cls(bottom, top, *map(_reach, parts))


def _reach(points: NDArray) -> float:
    """The length of an even bar whose points spread as much."""
    return sqrt(12 * float(points.var(axis=0).sum()))


def from_outline(outline: Outline, stature: float | None) -> Cue | None:
    """The cue of someone without a skeleton. `stature` is their height, if they have been seen to stand."""
    if outline.top < ON_THE_FLOOR:
        return "lying", PLAIN
    slenderness = (outline.top - outline.bottom) / (outline.length + _TINY)
    if outline.top > (FULL_HEIGHT * stature if stature else TALL) or slenderness > SLENDER:
        return "standing", PLAIN
    if (slenderness < FLAT and outline.length > LONG) or outline.top < LYING_HEIGHT * (stature or 0.0):
        return "lying", BRIEF
    if outline.upper > BOWING * outline.lower or (stature and outline.top > SEATED_HEIGHT * stature):
        return None
    return "sitting", PASSING
