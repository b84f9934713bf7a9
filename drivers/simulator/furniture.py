"""What stands in rooms. Each piece is a tuple of boxes over a place (x, z) on the floor."""

from dataclasses import replace

import numpy as np

from kinact.drivers.simulator.solids import Box

#: The height of a seat, in metres.
SEAT_HEIGHT = 0.45


def _placed(parts: list[Box], x: float, z: float, yaw: float) -> tuple[Box, ...]:
    turned = [replace(part, yaw=yaw) for part in parts]
    return tuple(replace(part, centre=tuple(part.axes @ part.centre + (x, 0, z))) for part in turned)


def _on_legs(width: float, height: float, depth: float) -> list[Box]:
    legs = [
        Box((i * (width / 2 - 0.03), height / 2, j * (depth / 2 - 0.03)), (0.04, height, 0.04))
        for i in (-1, 1)
        for j in (-1, 1)
    ]
    return [Box((0, height - 0.025, 0), (width, 0.05, depth)), *legs]


def chair(x: float, z: float, yaw: float = 0.0) -> tuple[Box, ...]:
    """A chair with the middle of its seat over (x, z). It faces the camera when `yaw` is 0."""
    back = Box((0, SEAT_HEIGHT + 0.25, 0.21), (0.44, 0.42, 0.04))
    return _placed([*_on_legs(0.44, SEAT_HEIGHT, 0.44), back], x, z, yaw)


def sofa(x: float, z: float, yaw: float = 0.0, width: float = 1.9, height: float = 0.9) -> tuple[Box, ...]:
    """A sofa or armchair, against whose back somebody with their hips over (x, z) leans."""
    seat = Box((0, SEAT_HEIGHT / 2, 0), (width, SEAT_HEIGHT, 0.7))
    back = Box((0, height / 2, 0.27), (width, height, 0.22))
    arms = [Box((side * width / 2, 0.32, 0), (0.18, 0.64, 0.7)) for side in (-1, 1)]
    return _placed([seat, back, *arms], x, z, yaw)


def furniture(rng: np.random.Generator, x: float, z: float) -> tuple[Box, ...]:
    """A table, sofa, cupboard, standing lamp or chair, reaching at most 0.9 m from (x, z). Some are black."""
    width, height, depth = rng.uniform((0.7, 0.9, 0.35), (1.5, 2.0, 0.8))
    yaw, loss = rng.uniform(-180, 180), rng.choice((0, 0, 0, 0.4, 0.7))
    kinds = (
        _on_legs(width, 0.74, depth),
        sofa(0, 0, width=width),
        [Box((0, height / 2, 0), (width * 0.7, height, depth * 0.7))],
        [Box((0, height / 2, 0), (0.04, height, 0.04)), Box((0, height, 0), (0.3, 0.28, 0.3))],
        chair(0, 0),
    )
    return _placed([replace(part, loss=loss) for part in kinds[rng.integers(len(kinds))]], x, z, yaw)


def likeness(rng: np.random.Generator, x: float, z: float) -> tuple[Box, ...]:
    """Something with a head and shoulders: a vase on a cupboard, a coat stand, a plant or an office chair."""
    width, height, depth, head, crown = rng.uniform(
        (0.3, 0.8, 0.2, 0.12, 0.18), (0.7, 1.55, 0.45, 0.26, 0.34)
    )
    top = Box(
        (rng.normal(0, 0.04), height + crown * 0.45, 0), (head, crown, head), rounded=rng.random() < 0.6
    )
    pole, yaw = Box((0, height / 2, 0), (0.04, height, 0.04)), rng.normal(0, 35)
    match rng.integers(5):
        case 0 | 1:
            parts = [Box((0, height / 2, 0), (width, height, depth)), top]
        case 2:
            coats = rng.uniform((-0.15, 0.6, -0.1, 0.2), (0.15, 1.1, 0.1, 0.45), (rng.integers(1, 4), 4))
            parts = [pole, top]
            parts += [
                Box((a, height - long / 2, b), (wide, long, 0.2), rounded=True) for a, long, b, wide in coats
            ]
        case 3:
            leaves = rng.normal((0, height * 0.85, 0), (width / 3, height / 5, width / 3), (25, 3))
            parts = [Box((0, 0.17, 0), (0.3, 0.34, 0.3)), pole]
            parts += [
                Box((x, y, z), (a, b, c), rounded=True, loss=0.3)
                for (x, y, z), (a, b, c) in zip(leaves, rng.uniform(0.06, 0.28, leaves.shape), strict=True)
            ]
        case _:
            back = min(height, 1.15)
            parts = [
                Box((0, 0.22, 0), (0.06, 0.44, 0.06)),
                Box((0, SEAT_HEIGHT, 0), (0.5, 0.1, 0.5), rounded=top.rounded),
                Box((0, back - 0.3, 0.24), (0.48, 0.66, 0.1), rounded=top.rounded),
                Box((0, back + 0.1, 0.24), (0.26, 0.2, 0.08), rounded=top.rounded),
                *(Box((side * 0.29, 0.66, 0), (0.05, 0.05, 0.34)) for side in (-1, 1)),
            ]
    return _placed(parts, x, z, yaw)


def blind(rng: np.random.Generator, x: float, z: float) -> tuple[Box, ...]:
    """A window blind, whose readings come and go."""
    width, height, loss = rng.uniform((0.8, 1.0, 0.4), (1.8, 1.5, 0.65))
    return (Box((x, 0.9 + height / 2, z), (width, height, 0.03), rng.uniform(-10, 10), loss=loss),)
