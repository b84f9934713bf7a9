"""Flesh on a skeleton: a body as capsules, and the depth image of capsules."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics

#: Nothing nearer to the camera than this, in metres, is drawn.
NEAR = 0.2
#: A limb tapers in this many steps, each a capsule of one radius.
TAPER_STEPS = 3

#: From a joint, to a joint, and the radius at either end in metres, for an adult of middle build.
_ARM = (
    (sk.SHOULDER_LEFT, sk.ELBOW_LEFT, 0.060, 0.044),
    (sk.ELBOW_LEFT, sk.WRIST_LEFT, 0.046, 0.028),
)
_LEG = (
    (sk.HIP_LEFT, sk.KNEE_LEFT, 0.105, 0.062),
    (sk.KNEE_LEFT, sk.ANKLE_LEFT, 0.066, 0.042),
)
_LIMBS = np.array(
    [
        (side[start], side[end], *radii, is_leg)
        for side in (range(sk.JOINTS), sk.MIRRORED)
        for is_leg, bones in enumerate((_ARM, _LEG))
        for start, end, *radii in bones
    ]
)
_LIMB_STARTS, _LIMB_ENDS, _LIMB_IS_LEG = _LIMBS[:, [0, 1, 4]].T.astype(int)


@dataclass(frozen=True, slots=True)
class Build:
    """How a body is fleshed out. The factors are 1 for an adult of middle build, the rest is in metres."""

    trunk: float = 1.0
    arms: float = 1.0
    legs: float = 1.0
    head: float = 1.0
    belly: float = 0.0
    #: Added all round: clothes, and the way that depth cameras fatten outlines.
    padding: float = 0.01
    #: How far hair, and a skirt or coat, hang below the head and the hips.
    hair: float = 0.0
    skirt: float = 0.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Build:
        """Anyone from slight to heavy, in tight or loose clothes."""
        weight = rng.uniform(0.82, 1.25)
        trunk, arms, legs = weight * rng.uniform(0.9, 1.12, 3)
        return cls(
            trunk,
            arms,
            legs,
            head=rng.uniform(0.9, 1.15),
            belly=max(0.0, weight - 1) * rng.uniform(0, 0.3),
            padding=rng.uniform(0, 0.02),
            hair=rng.uniform(0.08, 0.22) * (rng.random() < 0.25),
            skirt=rng.uniform(0.15, 0.55) * (rng.random() < 0.12),
        )


def flesh(joints: NDArray, build: Build) -> NDArray[np.float32]:
    """The capsules (N, 7) of a body with joints (20, 3): one end, the other end and the radius, in metres."""
    along = np.linspace(0, 1, TAPER_STEPS + 1)[:, None, None]
    stops = joints[_LIMB_STARTS] * (1 - along) + joints[_LIMB_ENDS] * along
    radii = np.linspace(_LIMBS[:, 2], _LIMBS[:, 3], TAPER_STEPS) * np.where(
        _LIMB_IS_LEG, build.legs, build.arms
    )
    limbs = np.concatenate([stops[:-1], stops[1:], radii[..., None]], axis=-1).reshape(-1, 7)
    starts, ends, sizes = zip(*_trunk(joints, build), *_extremities(joints, build), strict=True)
    capsules = np.vstack([limbs, np.column_stack([starts, ends, sizes])]).astype(np.float32)
    capsules[:, 6] += build.padding
    return capsules


def _unit(vector: NDArray) -> NDArray:
    return vector / (np.sqrt(vector @ vector) + 1e-9)


def _trunk(joints: NDArray, build: Build) -> list[tuple[NDArray, NDArray, float]]:
    """Trunk, neck, head and clothes."""
    neck, head, hips = joints[sk.SHOULDER_CENTER], joints[sk.HEAD], joints[sk.HIP_CENTER]
    shoulders = joints[[sk.SHOULDER_LEFT, sk.SHOULDER_RIGHT]]
    up, right = _unit(neck - hips), _unit(shoulders[1] - shoulders[0])
    back = right[[1, 2, 0]] * up[[2, 0, 1]] - right[[2, 0, 1]] * up[[1, 2, 0]]
    chest = shoulders.mean(axis=0) - 0.06 * up
    crown = _unit(head - neck)
    parts = [
        (neck - 0.04 * up, head, 0.055 * build.trunk),
        (head - 0.045 * crown - 0.01 * back, head + 0.025 * crown, 0.088 * build.head),
        (hips - build.belly * back, 0.5 * (hips + chest), 0.125 * build.trunk),
    ]
    for shoulder, hip, knee in zip(
        shoulders, joints[[sk.HIP_LEFT, sk.HIP_RIGHT]], joints[[sk.KNEE_LEFT, sk.KNEE_RIGHT]], strict=True
    ):
        side = 0.42 * (shoulder - shoulders.mean(axis=0))
        waist = joints[sk.SPINE] + 0.8 * side
        parts += [
            (chest + side, waist, 0.105 * build.trunk),
            (waist, hip - 0.06 * up, 0.105 * build.trunk),
            (neck - 0.05 * up, shoulder, 0.055 * build.trunk),
        ]
        if build.skirt:
            parts.append((hip, hip + build.skirt * _unit(knee - hip), 0.135 * build.legs))
    if build.hair:
        parts.append((head + 0.04 * back, head + 0.07 * back - build.hair * up, 0.095 * build.head))
    return parts


def _extremities(joints: NDArray, build: Build) -> list[tuple[NDArray, NDArray, float]]:
    """Hands, which reach past their joint to the fingertips, and feet."""
    parts = []
    for side in (range(sk.JOINTS), sk.MIRRORED):
        elbow, wrist, hand, ankle, foot = (
            joints[side[joint]]
            for joint in (sk.ELBOW_LEFT, sk.WRIST_LEFT, sk.HAND_LEFT, sk.ANKLE_LEFT, sk.FOOT_LEFT)
        )
        parts += [
            (wrist, hand, 0.034 * build.arms),
            (hand, hand + 0.035 * _unit(hand - elbow), 0.036 * build.head),
            (ankle, foot + 0.4 * (foot - ankle) * (1, 0, 1), 0.045),
        ]
    return parts


def draw_capsules(depth: NDArray[np.float32], capsules: NDArray, intrinsics: Intrinsics) -> None:
    """Lower `depth`, in metres and infinite where empty, wherever one of the capsules (N, 7) is nearer."""
    capsules = capsules[np.minimum(capsules[:, 2], capsules[:, 5]) - capsules[:, 6] > NEAR]
    counts, u, v = _covered_pixels(capsules, intrinsics, depth.shape)
    ax, ay, az, bx, by, bz, radius = np.repeat(capsules.T.astype(np.float32), counts, axis=1)
    x = (u.astype(np.float32) - float(intrinsics.cx)) / float(intrinsics.fx)
    y = (float(intrinsics.cy) - v.astype(np.float32)) / float(intrinsics.fy)

    # Measured across each ray, the axis runs from p to p + q; along the ray, from az to bz.
    px, py = ax - x * az, ay - y * az
    qx, qy, qz = bx - x * bz - px, by - y * bz - py, bz - az
    across = qx * qx + qy * qy + 1e-8
    closest = -(px * qx + py * qy) / across
    room = np.maximum(radius**2 - (px + closest * qx) ** 2 - (py + closest * qy) ** 2, 0)
    # A capsule is a sphere swept along the axis: find the place of the sphere that the ray meets first.
    first = np.clip(closest - qz * np.sqrt(room / (across * (across + qz * qz))), 0, 1)
    inside = radius**2 - (px + first * qx) ** 2 - (py + first * qy) ** 2
    hit = np.flatnonzero(inside > 0)
    distance = (az + first * qz)[hit] - np.sqrt(inside[hit])
    np.minimum.at(depth.reshape(-1), (v * depth.shape[1] + u)[hit], distance)


def _covered_pixels(
    capsules: NDArray, intrinsics: Intrinsics, shape: tuple[int, ...]
) -> tuple[NDArray, NDArray, NDArray]:
    """The number of pixels in each capsule's bounding box, and all their columns and rows."""
    ends = capsules[:, :6].reshape(-1, 2, 3)
    centres = intrinsics.project(ends)
    reach = capsules[:, None, 6:] / ends[..., 2:] * (intrinsics.fx, intrinsics.fy) * 1.05
    low = np.ceil((centres - reach).min(axis=1)).clip(0, shape[::-1]).astype(np.int32)
    high = np.ceil((centres + reach).max(axis=1)).clip(0, shape[::-1]).astype(np.int32)
    widths, heights = (high - low).T
    counts = widths * heights
    place = np.arange(counts.sum(), dtype=np.int32) - np.repeat(
        counts.cumsum(dtype=np.int32) - counts, counts
    )
    rows, columns = np.divmod(place, np.repeat(widths, counts))
    return counts, columns + np.repeat(low[:, 0], counts), rows + np.repeat(low[:, 1], counts)
