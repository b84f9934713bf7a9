"""The key poses of every action, for the right hand or foot. See `body` for the units."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from kinact.drivers.simulator.body import STANDING, Key, Pose


def _both(x: float, y: float, z: float) -> Pose:
    """The two hands in mirrored places."""
    return {"left": (-x, y, z), "right": (x, y, z)}


SEATED: Pose = {**STANDING, **_both(0.06, -0.78, 0.36), "hips": (0, -0.42, -0.42)}
_RISING: Pose = {**_both(0.02, -0.85, 0.05), "hips": (0, -0.36, -0.25), "trunk": (0.6, 0, 0)}
_CROUCHED: Pose = {**_both(0.1, -0.85, 0.35), "hips": (0, -0.62, -0.1), "trunk": (0.6, 0, 0)}
_GUARD: Pose = {**_both(0, 0.08, 0.36), "trunk": (0.05, 0, 0)}


def _wave(rng: Generator) -> list[Key]:
    height, beat = rng.uniform(0.25, 0.55), rng.uniform(0.19, 0.26)
    out: Pose = {"right": (0.42, height - 0.05, 0.5)}
    back: Pose = {"right": (-0.1, height, 0.52)}
    return [
        (0.25, {"right": (0.3, -0.35, 0.6)}),
        (0.22, out),
        *[(beat, back), (beat, out)] * rng.integers(2, 4),
        (0.27, {"right": (0.25, -0.4, 0.62)}),
        (0.3, STANDING),
    ]


def _sweep_in(rng: Generator) -> list[Key]:
    height = rng.uniform(-0.05, 0.2)
    return [
        (0.22, {"right": (0.45, -0.5, 0.45)}),
        (0.25, {"right": (0.62, height, 0.6), "trunk": (0, 0, 0.1)}),
        (0.2, {"right": (0, height + 0.05, 0.8)}),
        (0.27, {"right": (-0.74, height, 0.36), "trunk": (0, 0, -0.25)}),
        (0.3, {"right": (-0.45, -0.3, 0.55)}),
        (0.4, STANDING),
    ]


def _sweep_out(rng: Generator) -> list[Key]:
    height = rng.uniform(-0.1, 0.2)
    return [
        (0.25, {"right": (-0.2, -0.45, 0.62)}),
        (0.25, {"right": (-0.6, height, 0.52), "trunk": (0, 0, -0.2)}),
        (0.22, {"right": (0, height + 0.1, 0.78)}),
        (0.3, {"right": (0.76, height, 0.52), "trunk": (0, 0, 0.15)}),
        (0.28, {"right": (0.45, -0.6, 0.3)}),
        (0.3, STANDING),
    ]


def _push(rng: Generator) -> list[Key]:
    path = [
        (0.3, _both(0.04, -0.2, 0.42)),
        (0.25, _both(0.02, 0.1, 0.22)),
        (0.33, {**_both(0, 0.16, 0.97), "trunk": (0.08, 0, 0)}),
        (0.2, {}),
        (0.2, _both(0.03, -0.15, 0.84)),
        (0.2, _both(0.03, -0.62, 0.58)),
    ]
    if rng.random() < 0.3:
        path = [(seconds, {**pose, "left": STANDING["left"]}) for seconds, pose in path]
    return [*path, (0.3, STANDING)]


def _punch(rng: Generator) -> list[Key]:
    strike: Pose = {"right": (-0.2, rng.uniform(0.15, 0.35), 0.97), "trunk": (0.12, 0, -0.5)}
    return [
        (0.28, _both(0.12, -0.5, 0.42)),
        (0.25, _GUARD),
        (0.3, {"right": (0.12, 0.1, 0.15), "trunk": (0.03, 0, 0.25)}),
        (0.22, strike),
        (0.1, {}),
        (0.28, _GUARD),
        (0.3, _both(0.06, -0.55, 0.5)),
        (0.25, STANDING),
    ]


def _kick(rng: Generator) -> list[Key]:
    high = rng.uniform(0.4, 0.65)
    balance: Pose = {"left": (-0.35, -0.7, 0.4), "right": (0.35, -0.85, -0.05), "hips": (-0.1, -0.01, 0.04)}
    if rng.random() < 0.3:
        chamber, strike, trunk = (0.12, 0.3, 0.15), (0.65, high, 0.7), (-0.1, -0.3, 0)
    else:
        chamber, strike, trunk = (0, 0.25, 0.2), (-0.03, high, 1.0), (-0.18, -0.08, 0)
    return [
        (0.25, {"hips": (-0.06, -0.01, 0), "right_foot": (0, 0.04, -0.08)}),
        (0.22, {**balance, "right_foot": chamber}),
        (0.22, {"right_foot": strike, "trunk": trunk}),
        (0.3, {"right_foot": chamber}),
        (0.22, {"right_foot": (0, 0, 0), "trunk": (0, 0, 0)}),
        (0.25, STANDING),
    ]


def _throw(rng: Generator) -> list[Key]:
    lean = rng.uniform(0.1, 0.3)
    return [
        (0.25, {"right": (0.42, -0.2, 0.35)}),
        (0.25, {"right": (0.28, 0.45, 0), "trunk": (-0.08, 0, 0.35)}),
        (0.2, {"right": (0.14, 0.52, -0.12)}),
        (0.18, {"right": (0.02, 0.45, 0.8), "trunk": (lean, 0, -0.35), "hips": (0, -0.01, 0.04)}),
        (0.18, {"right": (0, -0.05, 0.92)}),
        (0.22, {"right": (0.08, -0.78, 0.5)}),
        (0.3, STANDING),
    ]


def _clap(rng: Generator) -> list[Key]:
    height, beat = rng.uniform(-0.22, 0.02), rng.uniform(0.13, 0.18)
    apart, together = _both(-0.02, height, 0.5), _both(-0.26, height, 0.52)
    return [
        (0.35, _both(0.15, height - 0.12, 0.55)),
        (0.2, together),
        *[(beat, apart), (beat, together)] * rng.integers(2, 4),
        (0.25, _both(0.02, -0.6, 0.5)),
        (0.25, STANDING),
    ]


def _bow(rng: Generator) -> list[Key]:
    bent: Pose = {"trunk": (rng.uniform(0.9, 1.25), 0, 0), "hips": (0, -0.06, -0.15), **_both(0, -0.8, -0.25)}
    if rng.random() < 0.5:
        bent = {**bent, "right": (-0.36, -0.5, -0.05)}
    return [(0.85, bent), (0.3, {}), (0.85, STANDING)]


def _squat(rng: Generator) -> list[Key]:
    low: Pose = {"hips": (0, -rng.uniform(0.38, 0.62), -0.08), "trunk": (rng.uniform(0.3, 0.55), 0, 0)}
    hands = _both(-0.03, -0.1, 0.9) if rng.random() < 0.5 else _both(-0.15, -0.5, 0.4)
    return [(0.8, {**low, **hands}), (0.25, {}), (0.85, STANDING)]


def _sit_down(rng: Generator) -> list[Key]:
    return [(0.7, _RISING), (0.25, {"hips": (0, -0.43, -0.34)}), (0.5, SEATED)]


def _stand_up(rng: Generator) -> list[Key]:
    return [(0.5, {**_RISING, "hips": (0, -0.4, -0.22)}), (0.65, STANDING)]


def _lying(rng: Generator) -> tuple[Pose, Pose]:
    """The way down, and the body on the floor: on its back, its front or its side."""
    reach, knee = rng.uniform(0.1, 0.6), rng.uniform(0, 0.25)
    ways: list[tuple[Pose, Pose]] = [
        (
            {"hips": (0, -0.6, -0.45), "trunk": (-0.2, 0, 0), **_both(0.4, -0.6, -0.2)},
            {"hips": (0, -1.0, -1.1 + knee), "trunk": (-1.5, 0, 0), **_both(reach, -0.1, 0.75)},
        ),
        (
            {"hips": (0, -0.45, 0.45), "trunk": (0.8, 0, 0), **_both(0.1, -0.55, 0.7)},
            {"hips": (0, -0.97, 0.97), "trunk": (1.5, 0, 0), **_both(reach, -0.2, 0.6)},
        ),
        (
            {"hips": (0.45, -0.5, -0.1), "trunk": (0.15, 0.6, 0), "right": (0.6, -0.7, 0.2)},
            {
                "hips": (1.0 - knee, -0.94, -0.1),
                "trunk": (0, 1.4, 0),
                "left": (-reach, -0.4, 0.5),
                "right": (reach, 0, 0.6),
            },
        ),
    ]
    return ways[rng.integers(len(ways))]


def _fall(rng: Generator) -> list[Key]:
    halfway, down = _lying(rng)
    return [(rng.uniform(0.5, 0.7), halfway), (rng.uniform(0.3, 0.4), down), (0.3, {})]


def _lie_down(rng: Generator) -> list[Key]:
    """To the floor on purpose, by way of a crouch."""
    halfway, down = _lying(rng)
    low: Pose = {**halfway, "hips": np.asarray(down["hips"]) * (0.6, 0.85, 0.6)}
    return [(1.3, _CROUCHED), (0.3, {}), (1.2, low), (0.4, {}), (1.6, down)]


def _get_up(rng: Generator) -> list[Key]:
    """From the floor to the feet."""
    return [(rng.uniform(1.6, 2.2), _CROUCHED), (0.3, {}), (1.3, STANDING)]


def _arms_out(rng: Generator) -> list[Key]:
    slope = _both(0.7, -0.68, 0.1)
    level = _both(0.98, 0, 0.1)
    return [(0.3, slope), (0.35, level), (rng.uniform(2, 2.6), {}), (0.35, slope), (0.3, STANDING)]


def _circle(rng: Generator) -> list[Key]:
    radius = rng.uniform(0.38, 0.5)
    around: list[Key] = [
        (0.17, {"right": (0.1 - radius * np.sin(angle), 0.1 - radius * np.cos(angle), 0.7)})
        for angle in np.linspace(0, 2 * np.pi, 9)
    ]
    return [(0.4, around[0][1]), *around[1:], (0.45, STANDING)]


def _jump(rng: Generator) -> list[Key]:
    crouch: Pose = {**STANDING, "hips": (0, -0.17, -0.06), "trunk": (0.3, 0, 0)}
    up = (0, rng.uniform(0.25, 0.38), 0)
    flight: Pose = {
        "hips": up,
        "left_foot": up,
        "right_foot": up,
        "trunk": (0, 0, 0),
        **_both(0.2, -0.6, 0.5),
    }
    return [
        (0.35, crouch),
        (0.18, STANDING),
        (0.2, flight),
        (0.2, STANDING),
        (0.15, crouch),
        (0.35, STANDING),
    ]


def _raise_hand(rng: Generator) -> list[Key]:
    halfway: Pose = {"right": (0.15, -0.05, 0.6)}
    top: Pose = {"right": (0.12, 0.95, 0.2), "trunk": (0, -0.05, 0)}
    return [(0.3, halfway), (0.35, top), (rng.uniform(0.6, 1), {}), (0.35, halfway), (0.35, STANDING)]


def fidget(rng: Generator) -> list[Key]:
    """A few seconds of shifting weight and small moves of the arms, none of which is an action."""
    keys: list[Key] = []
    for _ in range(rng.integers(3, 6)):
        shift = rng.uniform(-0.08, 0.08)
        pose = {
            "hips": (shift, -abs(shift) / 6, rng.normal(0, 0.02)),
            "trunk": (rng.normal(0, 0.04), -shift, rng.normal(0, 0.15)),
        }
        for hand, sign in (("left", -1), ("right", 1)):
            lift = rng.uniform(0, 0.4) * (rng.random() < 0.5)
            pose[hand] = (sign * (0.09 + lift * rng.uniform(-0.8, 0.3)), lift - 0.97, 0.12 + 0.7 * lift)
        keys += [(rng.uniform(0.6, 1.3), pose), (rng.uniform(0.1, 0.8), {})]
    return [*keys, (0.9, STANDING)]


#: Each action's keys, after the pose that it starts from. A sweep of the left hand is the mirror image of
#: the opposite sweep of the right one.
MOTIONS: dict[str, Callable[[Generator], list[Key]]] = {
    "wave": _wave,
    "swipe_left": _sweep_in,
    "swipe_right": _sweep_out,
    "push": _push,
    "punch": _punch,
    "kick": _kick,
    "throw": _throw,
    "clap": _clap,
    "bow": _bow,
    "squat": _squat,
    "sit_down": _sit_down,
    "stand_up": _stand_up,
    "fall": _fall,
    "arms_out": _arms_out,
    "circle": _circle,
    "jump": _jump,
    "raise_hand": _raise_hand,
}
#: Motions that are no action.
UNLABELLED = {"lie_down": _lie_down, "get_up": _get_up}
MIRROR_IMAGES = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}
