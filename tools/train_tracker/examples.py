"""Training examples: rendered bodies, real people seen anew, and things that are not bodies."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics, Mask
from kinact.drivers.simulator.furniture import SEAT_HEIGHT, chair, furniture
from kinact.drivers.simulator.render_body import Build, flesh
from kinact.drivers.simulator.room import Box
from kinact.drivers.simulator.solids import rotation
from kinact.models.perception.pose.points import PROBES, person_points
from tools.train_tracker.footage import cloud, takes
from tools.train_tracker.poses import Poses, grounded
from tools.train_tracker.shots import Shot

#: Points stored for each example. A training step sees only some of them.
STORED_POINTS = 144
#: `joints` are metres from the points' centre. `trust` weighs each joint's error, and is 0 without a body.
EXAMPLE = np.dtype(
    [
        ("positions", np.float16, (STORED_POINTS, 3)),
        ("probes", np.int8, (STORED_POINTS, len(PROBES))),
        ("joints", np.float32, (sk.JOINTS, 3)),
        ("seen", np.bool_, sk.JOINTS),
        ("trust", np.float32, sk.JOINTS),
    ]
)
#: A joint is in view if there is a surface this many metres beside it, and from this far behind to this far
#: in front of it. Trunk and thighs are thicker than arms.
BESIDE, BEHIND = 0.04, 0.08
IN_FRONT = np.array([0.28] * 4 + [0.18, 0.14, 0.12, 0.12] * 2 + [0.28, 0.18, 0.15, 0.15] * 2)
#: The weight of a joint that has to be guessed.
HIDDEN_TRUST = 0.3

_AROUND = BESIDE * np.array([(x, y, 0) for x in (-1, 0, 1) for y in (-1, 0, 1)])


def _example(depth: NDArray[np.uint16], lens: Intrinsics, joints: NDArray | None) -> Iterator[tuple]:
    """The example in a depth image that is zero outside the mask, unless too little is left of it."""
    mask = Mask.from_image(depth > 0)
    if mask is None or (points := person_points(depth, lens, mask, STORED_POINTS)) is None:
        return
    if joints is None:
        yield points.positions, points.probes, 0, False, 0
    elif (seen := _seen(depth, lens, joints)).sum() >= 5:
        yield points.positions, points.probes, joints - points.centre, seen, np.where(seen, 1, HIDDEN_TRUST)


def _seen(depth: NDArray[np.uint16], lens: Intrinsics, joints: NDArray) -> NDArray[np.bool_]:
    pixels = np.rint(lens.project(joints[:, None] + _AROUND)).astype(int)
    inside = pixels.clip(0, np.array(depth.shape[::-1]) - 1)
    cover = joints[:, 2:] - depth[inside[..., 1], inside[..., 0]] / 1000
    return ((cover > -BEHIND) & (cover < IN_FRONT[:, None]) & (pixels == inside).all(axis=-1)).any(axis=1)


def _stature(rng: np.random.Generator) -> NDArray:
    """Factors (3,) for width, height and thickness. One body in eight is a child's."""
    size = rng.uniform(0.62, 0.9) if rng.random() < 0.125 else rng.uniform(0.9, 1.12)
    return size * rng.uniform((0.92, 0.97, 0.92), (1.1, 1.03, 1.1))


def _rendered_body(poses: Poses, rng: np.random.Generator) -> Iterator[tuple]:
    seated, stature = rng.random() < 0.13, _stature(rng)
    yaw = rng.normal(0, 22) if rng.random() < 0.7 else rng.uniform(-1, 1) * rng.choice((90, 180))
    turn = rotation(1, yaw)
    if not seated and rng.random() < 0.07:  # falling, or lying
        turn = (
            turn
            @ rotation(1, rng.uniform(0, 360))
            @ rotation(rng.choice((0, 2)), rng.choice((-1, 1)) * min(90, rng.uniform(20, 130)))
        )
    pose = grounded((poses.draw(rng, seated) * stature) @ turn.T)
    shot = Shot(pose, rng)
    joints = shot.locate(pose)
    capsules = flesh(joints / stature[1], Build.random(rng)) * stature[1]
    # Skeletons lie a little differently in every body.
    capsules[:, :6] += rng.normal(0, 0.005, (len(capsules), 6))
    shot.add_capsules(capsules)
    if seated and pose[sk.HIP_CENTER, 1] > SEAT_HEIGHT + 0.1:
        shot.add_boxes(chair(0, 0, yaw), in_mask=rng.random() < 0.5)
    shot.add_clutter()
    if rng.random() < 0.3:
        shot.add_dark_hair(joints[sk.HEAD])
    shot.add_dark_patches(rng.integers(1, 6) if rng.random() < 0.2 else 0)
    yield from _example(shot.develop(), shot.intrinsics, _facing_camera(joints))


def _facing_camera(joints: NDArray) -> NDArray:
    """Like the SDK, take everyone to face the sensor: depth tells front from back too poorly to do better."""
    right = joints[[sk.SHOULDER_RIGHT, sk.HIP_RIGHT]].sum(0) - joints[[sk.SHOULDER_LEFT, sk.HIP_LEFT]].sum(0)
    up = joints[sk.HEAD] - joints[[sk.KNEE_LEFT, sk.KNEE_RIGHT]].mean(0)
    return joints if np.linalg.det([right, up, joints[sk.HIP_CENTER]]) > 0 else joints[list(sk.MIRRORED)]


def _rendered_thing(rng: np.random.Generator) -> Iterator[tuple]:
    """Furniture, slabs such as doors, soft heaps such as bags, or a jumble of them, often partly black."""
    shot = Shot(np.array([(-0.7, 0, 0), (0.7, 1.8, 0)]), rng)
    for _ in range(rng.integers(1, 4)):
        luck, (x, z) = rng.random(), rng.normal(0, 0.25, 2)
        if luck < 0.45:
            shot.add_boxes(
                chair(x, z, rng.uniform(0, 360)) if luck < 0.2 else furniture(rng, x, z), in_mask=True
            )
        elif luck < 0.7:
            size = rng.uniform((0.1, 0.2, 0.03), (0.7, 1.0, 0.5)) * (1, rng.choice((1, 1, 2)), 1)
            shot.add_boxes(
                (Box((x, rng.uniform(0.2, 0.9), z), tuple(size), rng.normal(0, 30)),), in_mask=True
            )
        else:
            count = rng.integers(1, 9)
            ends = rng.normal((x, rng.uniform(0.2, 0.8), z), rng.uniform(0.05, 0.3, 3), (count, 2, 3))
            radii = rng.uniform(0.02, 0.3 / count**0.5, count)
            shot.add_capsules(np.column_stack([shot.locate(ends).reshape(-1, 6), radii]))
    shot.add_clutter()
    shot.add_dark_patches(rng.choice((0, 10, 40)))
    yield from _example(shot.develop(), shot.intrinsics, None)


def rendered(poses: Poses, count: int, seed: int) -> NDArray:
    """About `count` examples, of which one in eight is no body."""
    rng = np.random.default_rng(seed)
    makers = (
        _rendered_thing(rng) if rng.random() < 0.125 else _rendered_body(poses, rng) for _ in range(count)
    )
    return np.fromiter((example for maker in makers for example in maker), EXAMPLE)


def _restaged(surface: NDArray, joints: NDArray, rng: np.random.Generator) -> Iterator[tuple]:
    """A real person with another build, before another camera. Only the front was filmed, so turns are small."""
    pose = grounded(joints)
    change = _stature(rng)[:, None] * rotation(1, rng.normal(0, 12))
    shot = Shot(pose @ change, rng, steepest=20)
    shot.add_cloud((surface + pose[0] - joints[0]) @ change)
    shot.add_clutter()
    yield from _example(shot.develop(), shot.intrinsics, shot.locate(pose @ change))


def filmed(subject: int, restagings: int = 2) -> NDArray:
    """Each of a subject's frames as it was filmed, and `restagings` times anew."""
    rng = np.random.default_rng(subject)

    def examples() -> Iterator[tuple]:
        for take in takes([subject]):
            for frame, joints in take.pairs(take.best_lag()):
                yield from _example(frame.depth, frame.intrinsics, joints)
                surface = cloud(frame)
                for _ in range(restagings):
                    yield from _restaged(surface, joints, rng)

    return np.fromiter(examples(), EXAMPLE)
