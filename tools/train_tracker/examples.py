"""Training examples: rendered bodies, real people seen anew, and things that are not bodies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics, Mask
from kinact.drivers.simulator.furniture import SEAT_HEIGHT, chair, furniture, likeness, sofa
from kinact.drivers.simulator.render_body import Build, flesh
from kinact.drivers.simulator.room import Box
from kinact.drivers.simulator.solids import rotation
from kinact.models.perception.pose.points import PROBES, people_points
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


def example(
    depth: NDArray[np.uint16], lens: Intrinsics, joints: NDArray | None, mask: Mask | None = None
) -> Iterator[tuple]:
    """The example under a mask, by default all of the readings, unless too little is left of it."""
    mask = mask or Mask.from_image(depth > 0)
    if mask is None or (points := people_points(depth, lens, [mask], STORED_POINTS)) is None:
        return
    _, (centre,), (positions,), (probes,) = points
    if joints is None:
        yield positions, probes, 0, False, 0
    elif (seen := _seen(depth, lens, joints)).sum() >= (3 if seen[sk.HEAD] else 5):
        yield positions, probes, joints - centre, seen, np.where(seen, 1, HIDDEN_TRUST)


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
    luck, stature = rng.random(), _stature(rng)
    seated, fallen = luck < 0.13, luck > 0.8
    yaw = rng.normal(0, 22) if rng.random() < 0.65 else rng.uniform(-1, 1) * rng.choice((90, 180))
    pose = poses.fallen(rng) if fallen else poses.draw(rng, seated)
    pose = grounded((pose * stature) @ rotation(1, rng.uniform(0, 360) if fallen else yaw).T)
    pose[:, 1] += fallen * rng.uniform(0, 0.08)
    shot = Shot(pose, rng)
    joints = shot.locate(pose)
    build = Build.random(rng)
    if rng.random() < 0.4:  # a winter coat, which hides the neck and joins the arms to the trunk
        build = replace(
            build, trunk=rng.uniform(1.2, 1.55), arms=rng.uniform(1.2, 1.6), skirt=rng.uniform(0.1, 0.45)
        )
    capsules = flesh(joints / stature[1], build) * stature[1]
    # Skeletons lie a little differently in every body.
    capsules[:, :6] += rng.normal(0, 0.005, (len(capsules), 6))
    shot.add_capsules(capsules)
    if seated and pose[sk.HIP_CENTER, 1] > SEAT_HEIGHT + 0.1:
        if rng.random() < 0.5:
            shot.add_slice(sofa(0, 0, yaw, height=rng.uniform(0.75, 1.1)))
        else:
            shot.add_boxes(chair(0, 0, yaw), in_mask=rng.random() < 0.5)
    if not fallen or rng.random() < 0.3:
        shot.add_clutter()
    if rng.random() < 0.3:
        shot.add_dark_hair(joints[sk.HEAD])
    shot.add_dark_patches(rng.integers(1, 6) if rng.random() < 0.2 else 0)
    yield from example(shot.develop(), shot.intrinsics, facing_camera(joints))


def facing_camera(joints: NDArray) -> NDArray:
    """Like the SDK, take everyone to face the sensor: depth tells front from back too poorly to do better."""
    right = joints[[sk.SHOULDER_RIGHT, sk.HIP_RIGHT]].sum(0) - joints[[sk.SHOULDER_LEFT, sk.HIP_LEFT]].sum(0)
    up = joints[sk.HEAD] - joints[[sk.KNEE_LEFT, sk.KNEE_RIGHT]].mean(0)
    return joints if np.linalg.det([right, up, joints[sk.HIP_CENTER]]) > 0 else joints[list(sk.MIRRORED)]


def _rendered_thing(rng: np.random.Generator) -> Iterator[tuple]:
    """Furniture, likenesses of people, doors, pets, soft heaps such as bags, or a jumble, often partly black."""
    shot = Shot(np.array([(-0.7, 0, 0), (0.7, rng.choice((0.7, 1.8, 1.8, 1.8)), 0)]), rng)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        luck, (x, z) = rng.random(), rng.normal(0, 0.2, 2)
        if luck < 0.3:
            boxes = chair(x, z, rng.uniform(0, 360)) if luck < 0.12 else furniture(rng, x, z)
            shot.add_slice(boxes) if rng.random() < 0.3 else shot.add_boxes(boxes, in_mask=True)
        elif luck < 0.5:
            shot.add_boxes(likeness(rng, x, z), in_mask=True)
        elif luck < 0.62:  # a door, its edge, or a strip of wall
            size = (rng.uniform(0.08, 0.9), rng.uniform(0.7, 2.1), rng.uniform(0.02, 0.1))
            shot.add_boxes((Box((x, 1, z), size, rng.uniform(0, 180)),), in_mask=True)
        elif luck < 0.72:
            size = rng.uniform((0.1, 0.2, 0.03), (0.7, 1.0, 0.5))
            shot.add_boxes(
                (Box((x, rng.uniform(0.2, 0.9), z), tuple(size), rng.normal(0, 30)),), in_mask=True
            )
        else:
            ends, radii = _pet(rng) if luck < 0.78 else _specks(rng) if luck < 0.86 else _heap(rng)
            shot.add_capsules(
                np.column_stack([shot.locate(ends + np.array([x, 0, z])).reshape(-1, 6), radii])
            )
    shot.add_clutter()
    shot.add_dark_patches(rng.choice((0, 0, 10, 40, 120)))
    yield from example(shot.develop(), shot.intrinsics, None)


def _heap(rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The ends (N, 2, 3) and the radii of its capsules."""
    count = rng.integers(1, 9)
    ends = rng.normal((0, rng.uniform(0.1, 0.8), 0), rng.uniform(0.05, 0.3, 3), (count, 2, 3))
    return ends, rng.uniform(0.02, 0.3 / count**0.5, count)


def _specks(rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """What flickers on a blind or a far wall."""
    count = rng.integers(8, 60)
    places = rng.normal((0, 1.1, 0), rng.uniform((0.1, 0.15, 0), (0.4, 0.5, 0.1)), (count, 1, 3))
    ends = (places + rng.normal(0, 0.04, (count, 2, 3))) @ rotation(1, rng.normal(0, 35))
    return ends, rng.uniform(0.015, 0.07, count)


def _pet(rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """A dog: trunk, neck, muzzle and four legs."""
    ends = [
        ((-0.4, 0.8, 0), (0.4, 0.8, 0)),
        ((0.4, 0.8, 0), (0.65, 1.15, 0)),
        ((0.65, 1.15, 0), (0.92, 1.08, 0)),
    ]
    ends += [((x, 0.75, z), (x + rng.normal(0, 0.15), 0.05, z)) for x in (-0.45, 0.4) for z in (-0.12, 0.12)]
    size = rng.uniform(0.35, 0.7)
    return size * np.array(ends) @ rotation(1, rng.uniform(0, 360)), size * np.array(
        [0.22, 0.15, 0.11] + [0.06] * 4
    )


def rendered(poses: Poses, count: int, seed: int) -> NDArray:
    """About `count` examples, of which one in five is no body."""
    rng = np.random.default_rng(seed)
    makers = (
        _rendered_thing(rng) if rng.random() < 0.2 else _rendered_body(poses, rng) for _ in range(count)
    )
    return np.fromiter((example for maker in makers for example in maker), EXAMPLE)


def _restaged(surface: NDArray, joints: NDArray, rng: np.random.Generator) -> Iterator[tuple]:
    """A real person with another build, before another camera. Only the front was filmed, so turns are small."""
    pose = grounded(joints)
    change = _stature(rng)[:, None] * rotation(1, rng.normal(0, 12))
    shot = Shot(pose @ change, rng, steepest=20)
    shot.add_cloud((surface + pose[0] - joints[0]) @ change)
    shot.add_clutter()
    yield from example(shot.develop(), shot.intrinsics, shot.locate(pose @ change))


def filmed(subject: int, every: int = 1) -> NDArray:
    """One in `every` of a subject's frames as it was filmed, and twice anew."""
    rng = np.random.default_rng(subject)

    def examples() -> Iterator[tuple]:
        for take in takes([subject]):
            for frame, joints in take.pairs(take.best_lag())[::every]:
                yield from example(frame.depth, frame.intrinsics, joints)
                surface = cloud(frame)
                for _ in range(2):
                    yield from _restaged(surface, joints, rng)

    return np.fromiter(examples(), EXAMPLE)
