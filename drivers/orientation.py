"""Which way a source's axes point, and whether its left and right are exchanged, as its bodies show it."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as body

#: Axes by name. Each lists the source's coordinates that are our x, y and z. MediaPipe's are `azure`.
NAMED_AXES = {"kinect": "x,y,z", "azure": "-x,-y,z", "ros": "y,z,x"}
#: No sensor tracks a body with a joint nearer than this, in metres.
MIN_DISTANCE = 0.4
#: The cosine within which a trunk or a pair of legs runs along an axis.
ALONG = 0.7
#: Somebody who is upright in this share of the frames shows that y is up, whatever they do in the others.
SOMETIMES = 0.03
#: Metres by which toes, knees and hands must lie ahead of the body to show which way it faces.
AHEAD = 0.02


class Axes(NamedTuple):
    """Which of a source's coordinates are our x, y and z, and their signs."""

    order: tuple[int, ...] = (0, 1, 2)
    signs: tuple[int, ...] = (1, 1, 1)

    @classmethod
    def parse(cls, text: str) -> Axes:
        """The axes for a name in `NAMED_AXES`, or for text like `x,z,-y`. Raises ValueError for any other."""
        parts = re.findall(r"([-+]?)([xyz])", spelled := NAMED_AXES.get(text.lower(), text.lower()))
        if sorted(axis for _, axis in parts) != list("xyz") or re.sub(r"[-+]?[xyz]|[, ]", "", spelled):
            raise ValueError(
                f"choose one of {', '.join(NAMED_AXES)}, or list the coordinates that point to the "
                "sensor's left, up and away from it, as in x,z,y or x,y,-z"
            )
        return cls(tuple("xyz".index(axis) for _, axis in parts), tuple(int(sign + "1") for sign, _ in parts))

    def __str__(self) -> str:
        text = ",".join("-" * (sign < 0) + "xyz"[axis] for axis, sign in zip(*self, strict=True))
        return next((name for name, spelled in NAMED_AXES.items() if spelled == text), text)

    def apply(self, points: NDArray) -> NDArray:
        """Points (..., 3) in our axes."""
        return points if self == KINECT else points[..., self.order] * np.array(self.signs, points.dtype)

    def mirrored(self) -> Axes:
        """The same, with x reversed."""
        return Axes(self.order, (-self.signs[0], *self.signs[1:]))


KINECT = Axes()


class Orientation(NamedTuple):
    """What bodies show of their source. `Orientation()` is kinact's own.

    `sides_exchanged`: even in `axes` the bodies are mirror images, so that either the names of left and right
    are exchanged or x is reversed. `may_be_lying`: they lie across the view throughout, so that either `axes`
    is right, or kinact's own are and they do lie.
    """

    axes: Axes = KINECT
    sides_exchanged: bool = False
    may_be_lying: bool = False

    @property
    def up(self) -> str:
        """The source's axis that points up, such as `y` or `-x`."""
        return "-" * (self.axes.signs[1] < 0) + "xyz"[self.axes.order[1]]


def find_orientation(bodies: NDArray) -> Orientation:
    """The orientation of bodies (N, 20, 3) in metres, with NaN or zeros for missing joints.

    The more of a recording they span, the better. Without evidence against it, it is kinact's own: people
    may bend, fall, lie down or turn their backs.
    """
    known = (np.abs(bodies) < 1e3).all(axis=2) & bodies.any(axis=2)
    bodies = np.where(known[..., None], bodies, np.nan)
    bodies = bodies[np.isfinite(_trunks(bodies)).all(axis=1)]
    if not len(bodies):
        return Orientation()
    away = _depth_axis(bodies)
    up = _up_axis(bodies, away)
    along_x = away is not None and away[0] == 0 and abs(_rightward(bodies)) < 0.5
    if up == (1, 1) and away != (2, -1) and not along_x:
        return Orientation(sides_exchanged=_is_mirror_image(bodies))
    if away is None or away[0] == up[0]:
        away = _facing_axis(bodies, up[0])
    order = (3 - up[0] - away[0], up[0], away[0])
    # Begin with a turn, and mirror it if the bodies then face backwards, or else turn their backs.
    handedness = up[1] * away[1] * (1 if order in ((0, 1, 2), (1, 2, 0), (2, 0, 1)) else -1)
    axes = Axes(order, (handedness, up[1], away[1]))
    turned = axes.apply(bodies)
    if _lead(turned) + 2 * AHEAD * _rightward(turned) < -1e-3:
        axes = axes.mirrored()
    return Orientation(axes, may_be_lying=up[0] == 0 and away == (2, 1))


def is_upright(bodies: NDArray) -> bool:
    """Whether bodies (N, 20, 3) in metres plainly stand or sit in kinact's axes, and face the sensor."""
    with np.errstate(over="ignore", invalid="ignore"):
        plain = (_trunks(bodies)[:, 1] > ALONG) & (_across(bodies)[:, 0] > 0.3)
        hips = bodies[:, body.HIP_CENTER]
        return bool(len(bodies) and (plain & (hips[:, 2] > np.abs(hips[:, :2]).max(axis=1))).mean() > 0.5)


def _depth_axis(bodies: NDArray) -> tuple[int, int] | None:
    """The axis and sign along which the bodies are far from the origin, unless that is no camera."""
    centre = np.median(_middle(bodies, body.HIP_LEFT), axis=0)
    axis = int(np.abs(centre).argmax())
    sign = 1 if centre[axis] > 0 else -1
    nearest = np.median(np.nanmin(bodies[..., axis] * sign, axis=1))
    return (axis, sign) if nearest > MIN_DISTANCE else None


def _up_axis(bodies: NDArray, away: tuple[int, int] | None) -> tuple[int, int]:
    trunks = _trunks(bodies)
    shares = {
        (axis, sign): float((trunks[:, axis] * sign > ALONG).mean())
        for axis in range(3)
        for sign in (1, -1)
        if away is None or axis != away[0]
    }
    axis, sign = best = max(shares, key=shares.__getitem__)
    if away != (2, 1):
        # People lie along x more often than x is up.
        level = max((key for key in shares if key[0]), key=shares.__getitem__)
        if away and shares[level] >= SOMETIMES:
            return level
        return best if shares[best] > 0.5 or (1, 1) not in shares else (1, 1)
    # The rest looks like a Kinect's view, so only people who stand along another axis overrule it.
    legs = _unit(_middle(bodies, body.HIP_LEFT) - _middle(bodies, body.ANKLE_LEFT))
    standing = (trunks[:, axis] * sign > ALONG) & (legs[:, axis] * sign > ALONG)
    # Somebody who lies on their back or front has both shoulders at one height.
    supine = axis == 0 and np.mean(np.abs(_across(bodies)[:, 1]) > 0.5) < 0.25
    plain = shares[best] > 0.5 if axis == 1 else standing.mean() > 0.2 and shares[best] > 0.5 and not supine
    return best if plain and shares[1, 1] < SOMETIMES else (1, 1)


def _facing_axis(bodies: NDArray, up: int) -> tuple[int, int]:
    """Where no camera is at the origin: the level axis and sign that point away from where people face."""
    front = np.nansum(_fronts(bodies), axis=0) * (-1 if _lead(bodies) < -AHEAD else 1)
    front[up] = 0
    axis = int(np.abs(front).argmax()) if front.any() else (up + 1) % 3
    return axis, -1 if front[axis] > 0 else 1


def _is_mirror_image(bodies: NDArray) -> bool:
    """Whether by their names people turn their backs to the sensor, but by their build they face it.

    The reverse proves nothing: the Kinect SDKs name the sides of somebody seen from behind that way.
    """
    return _rightward(bodies) < -0.1 and _lead(bodies) < -AHEAD


def _lead(bodies: NDArray) -> float:
    """How far toes, knees and hands lie ahead and elbows behind, in metres. Negative in a mirror image."""
    shoulders, elbows, wrists, hips, knees, ankles, feet = (
        _middle(bodies, left)
        for left in (
            *(body.SHOULDER_LEFT, body.ELBOW_LEFT, body.WRIST_LEFT),
            *(body.HIP_LEFT, body.KNEE_LEFT, body.ANKLE_LEFT, body.FOOT_LEFT),
        )
    )
    cues = (
        feet - ankles,
        (knees - (hips + ankles) / 2) / 4,
        (wrists - (shoulders + hips) / 2) / 4,
        ((shoulders + wrists) / 2 - elbows) / 2,
    )
    return float(np.nansum(np.array(cues) * _fronts(bodies)) / len(bodies))


def _rightward(bodies: NDArray) -> float:
    return float(np.nansum(_across(bodies)[:, 0]) / len(bodies))


def _fronts(bodies: NDArray) -> NDArray:
    """Where each body faces, going by the names of its sides."""
    return _unit(np.cross(_trunks(bodies), _across(bodies)))


def _trunks(bodies: NDArray) -> NDArray:
    return _unit(_middle(bodies, body.SHOULDER_LEFT) - _middle(bodies, body.HIP_LEFT))


def _across(bodies: NDArray) -> NDArray:
    return _unit(bodies[:, body.SHOULDER_RIGHT] - bodies[:, body.SHOULDER_LEFT])


def _middle(bodies: NDArray, left: int) -> NDArray:
    """The point between a joint on the left and its counterpart."""
    return (bodies[:, left] + bodies[:, body.MIRRORED[left]]) / 2


def _unit(vectors: NDArray) -> NDArray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
