"""The starter labels in many more styles than the public sets show, as key poses for the simulator's body.

A laboratory shows its subjects one way to clap or to squat, and a model that has seen two such ways refuses a
third. These draw height, size, pace, repeats and what the other limbs do from wide ranges. They are for the
right hand or foot, as training mirrors them.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.simulator.body import STANDING, Key, Pose

#: The share of strikes and sweeps that come without their way from rest and back, as some sets label them.
BARE = 0.4


def _hands(point: Sequence[float] | NDArray, both: bool = True) -> Pose:
    x, y, z = point
    return {"right": point, "left": (-x, y, z)} if both else {"right": point}


def _pause(rng: Generator, longest: float) -> Key:
    return 0.01 + longest * rng.random() ** 2, {}


def _lift(rng: Generator, pose: Pose) -> list[Key]:
    """From rest to a pose, with each hand on an arc and not through the body."""
    seconds, bulge = rng.uniform(0.35, 0.8), rng.uniform(0.05, 0.35)
    halfway = {
        hand: np.add(pose[hand], STANDING[hand]) / 2 + (0, 0, bulge)
        for hand in ("left", "right")
        if hand in pose
    }
    return [(0, STANDING), (seconds / 2, halfway), (seconds / 2, pose)]


def _drop(rng: Generator, pose: Pose) -> list[Key]:
    """From a pose to rest."""
    _, (seconds, halfway), _ = _lift(rng, pose)
    return [(seconds, halfway), (seconds, STANDING)]


def _stroke(rng: Generator, ready: Pose, stroke: list[Key], recovery: list[Key]) -> list[Key]:
    return [(0, ready), *stroke] if rng.random() < BARE else [*_lift(rng, ready), *stroke, *recovery]


def _idle_arms(rng: Generator) -> Pose:
    """Hanging, on the thighs, on the belly or the hips, in a guard, forward, out, or behind the head."""
    places = (
        (0.1, -0.95, 0.1), (0.1, -0.95, 0.1), (0, -0.85, 0.35), (-0.25, -0.55, 0.3), (0.05, -0.65, 0),
        (-0.1, -0.1, 0.4), (-0.05, -0.15, 0.9), (0.55, -0.6, 0.3), (0, 0.35, 0.1),
    )  # fmt: skip
    right, left = rng.normal(places, 0.08)[rng.integers(len(places), size=2)]
    return _hands(right) if rng.random() < 0.75 else {**_hands(left), "right": right}


def _wave(rng: Generator) -> list[Key]:
    raised = rng.uniform(0.3, 2.5)
    out = rng.uniform(0.1, 1.45)
    elbow = 0.46 * np.array([np.sin(raised) * np.sin(out), -np.cos(raised), np.sin(raised) * np.cos(out)])
    swing = np.exp(rng.uniform(np.log(0.18), np.log(1.1)))
    lean, ahead, follow = rng.normal(0.05, 0.2), rng.uniform(0.1, 0.7), rng.uniform(0, 0.3)
    both = bool(rng.random() < 0.6 * swing)

    def at(share: float) -> Pose:
        angle = lean + share * swing
        forearm = 0.54 * np.array([np.sin(angle), np.cos(angle), ahead]) / np.hypot(1, ahead)
        return _hands(elbow + forearm + (follow * share * swing, 0, 0), both)

    beat, first = rng.uniform(0.14, 0.26) + swing * rng.uniform(0.1, 0.5), int(rng.choice([-1, 1]))
    ends = [first * (-1) ** stroke for stroke in range(rng.integers(3 if swing > 0.5 else 5, 10))]
    strokes = [(beat / 2, at(share)) for end in ends[1:] for share in (0, end)]
    return [*_lift(rng, at(first)), *strokes, *_drop(rng, strokes[-1][1])]


def _swipe(rng: Generator, outwards: bool) -> list[Key]:
    height, slope, reach = rng.uniform(-0.45, 0.3), rng.normal(0, 0.07), rng.uniform(0.5, 0.95)
    angles = np.linspace(rng.uniform(0.45, 1.4), -rng.uniform(0.45, 1.1), 5)[:: -1 if outwards else 1]
    flat, twist = rng.uniform(0, 0.6), rng.uniform(0, 0.35)
    path: list[Pose] = [
        {
            "right": (reach * np.sin(a), height + slope * a, reach * (np.cos(a) * (1 - flat) + 0.65 * flat)),
            "trunk": (0, 0, twist * a),
        }
        for a in angles
    ]
    seconds = rng.uniform(0.35, 1.0)
    sweep = [(seconds * share, pose) for share, pose in zip((0.3, 0.2, 0.2, 0.3), path[1:], strict=True)]
    return _stroke(rng, path[0], [_pause(rng, 0.3), *sweep], [_pause(rng, 0.5), *_drop(rng, path[-1])])


def _push(rng: Generator) -> list[Key]:
    both, height, x = rng.random() < 0.5, rng.uniform(-0.45, 0.25), rng.uniform(-0.1, 0.2)
    near = _hands((x, height - rng.uniform(0, 0.15), rng.uniform(0.15, 0.45)), both)
    far = _hands((x + rng.normal(0, 0.12), height, rng.uniform(0.85, 1) * np.sqrt(1 - height**2)), both)
    lean: Pose = {"trunk": (rng.uniform(0, 0.25), 0, 0), "hips": (0, -0.01, rng.uniform(0, 0.12))}
    press = rng.uniform(0.22 if both else 0.4, 1.1), {**far, **lean}
    back = _drop(rng, far) if rng.random() < 0.5 else [(rng.uniform(0.4, 0.9), near), *_drop(rng, near)]
    return _stroke(rng, near, [_pause(rng, 0.5), press], [_pause(rng, 0.9), *back])


def _punch(rng: Generator) -> list[Key]:
    ready = _hands(rng.uniform((-0.15, -0.4, 0.25), (0.1, 0.2, 0.5)))
    if rng.random() < 0.4:
        ready = {"right": rng.uniform((0, -0.55, 0.05), (0.2, 0.1, 0.35))}
    strike: Pose = {
        "right": (rng.uniform(-0.3, 0.05), rng.uniform(-0.2, 0.3), 1),
        "trunk": (rng.uniform(0, 0.2), 0, -rng.uniform(0.1, 0.7)),
    }
    out = [_pause(rng, 0.7), (rng.uniform(0.14, 0.3), strike)]
    back = rng.uniform(0.2, 0.45), {**ready, "trunk": (0, 0, 0)}
    return _stroke(rng, ready, out, [_pause(rng, 0.4), back, _pause(rng, 0.5), *_drop(rng, ready)])


def _throw(rng: Generator) -> list[Key]:
    vigour = rng.random()
    cocked: Pose = {
        "right": rng.uniform((0.05, 0.15, -0.15 - 0.4 * vigour), (0.5, 0.65, 0.15)),
        "trunk": (-0.12 * vigour, 0, 0.8 * vigour),
    }
    if rng.random() < 0.35:
        cocked = {**cocked, "left": rng.uniform((-0.2, -0.4, 0.4), (0.2, 0.1, 0.8))}
    release: Pose = {
        "right": rng.uniform((-0.05, 0.35, 0.6), (0.25, 0.7, 0.8)),
        "trunk": (0.1 * vigour, 0, 0),
    }
    through: Pose = {
        "right": rng.uniform((-0.45 * vigour, -0.5, 0.75), (0.1, 0.1, 0.95)),
        "left": STANDING["left"],
        "trunk": (0.4 * vigour, 0, -0.6 * vigour),
        "hips": (0, -0.02, 0.15 * vigour),
    }
    beat = rng.uniform(0.13, 0.3)
    swing = [(1.2 * beat, release), (beat, through)]
    return _stroke(rng, cocked, [_pause(rng, 0.4), *swing], [_pause(rng, 0.3), *_drop(rng, through)])


def _clap(rng: Generator) -> list[Key]:
    height, ahead = rng.uniform(-0.5, 0.15), rng.uniform(0.35, 0.7)
    gap = np.exp(rng.uniform(np.log(0.08), np.log(0.7)))
    meet = rng.uniform(-0.31, -0.23)
    together, apart = _hands((meet, height, ahead)), _hands((meet + gap, height, ahead - 0.2 * gap))
    beat = rng.uniform(0.11, 0.2) + gap * rng.uniform(0.1, 0.45)
    claps = [(beat, apart), (beat, together)] * rng.integers(0 if gap > 0.3 else 2, 6)
    wide = _hands((meet + max(gap, rng.uniform(0.2, 0.5)), height, ahead - 0.1))
    return [*_lift(rng, wide), (1.2 * beat, together), *claps, *_drop(rng, apart)]


def _kick(rng: Generator) -> list[Key]:
    angle, out = rng.uniform(0.6, 1.6), rng.choice([rng.normal(0.1, 0.15), rng.uniform(0.4, 1.5)])
    strike = np.sin(angle) * np.sin(out), 1 - np.cos(angle), np.sin(angle) * np.cos(out)
    chamber = 0.25 * np.add(strike, (0, rng.random(), 0))
    lean = -angle * rng.uniform(0.02, 0.3)
    ready = _idle_arms(rng) if rng.random() < 0.6 else {}
    beat = rng.uniform(0.15, 0.3)
    return [
        (0, STANDING),
        (0.4, {**ready, "hips": (-0.06, -0.01, 0), "right_foot": (0, 0.05, -rng.uniform(0, 0.3))}),
        (beat, {"right_foot": chamber}),
        (beat, {"right_foot": strike, "trunk": (lean * np.cos(out), lean * np.sin(out), 0)}),
        (1.3 * beat, {"right_foot": chamber}),
        (beat, {"right_foot": (0, 0, 0), "trunk": (0, 0, 0)}),
        (0.4, STANDING),
    ]


def _there_and_back(rng: Generator, pose: Pose) -> list[Key]:
    seconds = rng.uniform(0.5, 1.3)
    return [(0, STANDING), (seconds, pose), _pause(rng, 1.0), (seconds * rng.uniform(0.8, 1.2), STANDING)]


def _bow(rng: Generator) -> list[Key]:
    lean = rng.uniform(0.5, 1.45)
    along = (0.05, -0.95 * np.cos(0.7 * lean), -0.95 * np.sin(0.7 * lean))
    hands = _hands((along, (0, -0.95, -0.1), (-0.25, -0.4, 0.15))[rng.integers(3)])
    if rng.random() < 0.3:
        hands = {**hands, "right": (-0.36, -0.5, -0.05)}
    hips = 0, -rng.uniform(0, 0.08), -lean * rng.uniform(0.05, 0.18)
    return _there_and_back(rng, {**hands, "trunk": (lean, 0, 0), "hips": hips})


def _squat(rng: Generator) -> list[Key]:
    hips = 0, -rng.uniform(0.25, 0.72), -rng.uniform(-0.05, 0.2)
    return _there_and_back(rng, {**_idle_arms(rng), "hips": hips, "trunk": (rng.uniform(0.05, 0.8), 0, 0)})


def _chair(rng: Generator) -> tuple[Pose, Pose]:
    """Bent over a seat, and seated. Unlike in a squat, the hips go far back, and the trunk comes upright there."""
    down, back = rng.uniform(0.33, 0.5), rng.uniform(0.33, 0.48)
    bent = {**_idle_arms(rng), "hips": (0, -0.85 * down, -0.6 * back), "trunk": (rng.uniform(0.3, 0.8), 0, 0)}
    return bent, {
        **_hands((0.06, -0.78, 0.36)),
        "hips": (0, -down, -back),
        "trunk": (rng.normal(0, 0.1), 0, 0),
    }


def _sit_down(rng: Generator) -> list[Key]:
    bent, seated = _chair(rng)
    return [(0, STANDING), (rng.uniform(0.5, 1.1), bent), (rng.uniform(0.4, 0.9), seated), _pause(rng, 0.5)]


def _stand_up(rng: Generator) -> list[Key]:
    bent, seated = _chair(rng)
    return [(0, seated), (rng.uniform(0.35, 0.8), bent), (rng.uniform(0.5, 1.0), STANDING)]


def _drawing(rng: Generator) -> list[Key]:
    """A circle, a triangle or a square in the air, once or twice."""
    centre, radius = rng.uniform((-0.15, -0.15, 0.5), (0.3, 0.35, 0.8)), rng.uniform(0.2, 0.5)
    corners, turns = rng.choice([3, 4, 8, 8, 8]), rng.choice([1, 1, 2])
    angles = (
        rng.uniform(0, 2 * np.pi) + rng.choice([-2, 2]) * np.pi * np.arange(turns * corners + 1) / corners
    )
    first, *path = (_hands(centre + radius * np.array([np.cos(a), np.sin(a), 0]), False) for a in angles)
    seconds = rng.uniform(0.7, 2.4) / corners
    return [*_lift(rng, first), *((seconds, pose) for pose in path), *_drop(rng, path[-1])]


def _posture(rng: Generator) -> list[Key]:
    """Hands put to the face, an ear, the crown, the hips or the other arm, or stretched up or out."""
    places = (
        (-0.22, 0.3, 0.25), (-0.05, 0.35, 0.08), (-0.15, 0.6, 0.05), (0.05, -0.65, 0), (-0.5, -0.3, 0.22),
        (0.1, 0.95, 0.15), (0.1, 0.8, 0.4), (0.3, 0.6, 0.3), (0.98, 0, 0.1), (0.7, 0.7, 0.1),
    )  # fmt: skip
    pose = _hands(rng.normal(places[rng.integers(len(places))], 0.06), rng.random() < 0.35)
    return [*_lift(rng, pose), _pause(rng, 2.5), *_drop(rng, pose)]


def _talking(rng: Generator) -> list[Key]:
    """Hands that move in front of the belly or the chest, in step or not, as in talk or work. They never meet."""
    centre, size = rng.uniform((-0.12, -0.7, 0.35), (0.15, -0.25, 0.7)), rng.uniform(0.02, (0.2, 0.15, 0.12))
    beat, both = rng.uniform(0.15, 0.45), rng.random() < 0.8
    steps = np.arange(rng.integers(8, 20))[:, None]
    phases = rng.uniform(0.7, 1.9, 3) * steps + rng.normal(0, rng.random() ** 2, (len(steps), 3))
    right, left = (
        np.maximum(centre + size * np.sin(phases + lag), (-0.18, -1, 0))
        for lag in (0, rng.choice([0, 0, np.pi / 2, np.pi], 3))
    )
    first, *path = ({**_hands(other, both), "right": own} for own, other in zip(right, left, strict=True))
    return [*_lift(rng, first), *((beat, pose) for pose in path), *_drop(rng, path[-1])]


def _picking_up(rng: Generator) -> list[Key]:
    """From a stoop to a crouch. Unlike in a bow or a squat, a hand goes to the floor."""
    crouch, reach = rng.random(), rng.normal((-0.05, -0.95, 0.2), (0.15, 0.02, 0.15))
    step: Pose = {"right_foot": (0, 0, rng.normal(0, 0.2))}
    down: Pose = {
        **step,
        **_hands(reach if rng.random() < 0.3 else rng.normal((0.1, -0.65, -0.15), 0.18)),
        "right": reach,
        "hips": (0, -0.08 - 0.6 * crouch, -rng.uniform(0.05, 0.25)),
        "trunk": rng.normal((1.75 - 0.85 * crouch, 0.05, -0.1), (0.1, 0.12, 0.2)),
    }
    holding = {**STANDING, **step, **_hands(rng.normal((0, -0.7, 0.4), 0.15), rng.random() < 0.4)}
    seconds = rng.uniform(0.6, 1.6)
    return [
        (0, STANDING),
        (seconds, down),
        _pause(rng, 1.5),
        (seconds * rng.uniform(0.8, 1.3), holding),
        (0.6, STANDING),
    ]


def _other(rng: Generator) -> list[Key]:
    """Without these, a circle passes for a swipe, a raised hand for a wave, talk for a clap, and a stoop for a bow."""
    return (_drawing, _posture, _talking, _picking_up)[rng.choice(4, p=(0.22, 0.28, 0.3, 0.2))](rng)


STYLES: dict[str, Callable[[Generator], list[Key]]] = {
    "wave": _wave,
    "swipe_left": lambda rng: _swipe(rng, outwards=False),
    "swipe_right": lambda rng: _swipe(rng, outwards=True),
    "push": _push,
    "punch": _punch,
    "throw": _throw,
    "clap": _clap,
    "kick": _kick,
    "bow": _bow,
    "squat": _squat,
    "sit_down": _sit_down,
    "stand_up": _stand_up,
    BACKGROUND: _other,
}
