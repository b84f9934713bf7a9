"""Examples with the person finder's own masks: whatever it proposes in the first image of a cluttered room."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.scenes import halved
from kinact.drivers import skeleton as sk
from kinact.drivers.simulator.furniture import SEAT_HEIGHT, blind, chair, furniture, likeness, sofa
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import CEILING, Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import rotation
from kinact.models.perception.segmentation import detection
from kinact.models.perception.segmentation.floor import Floor
from kinact.models.perception.segmentation.grid import FAR, Grid, Refiner
from kinact.models.perception.segmentation.view import Stage, View
from tools.train_tracker.examples import EXAMPLE, example, facing_camera
from tools.train_tracker.poses import Poses

#: A mask is a person's if they are this share of it, and a thing's if they are under this share.
PERSON, THING = 0.4, 0.03


def proposed(poses: Poses, count: int, seed: int) -> NDArray:
    """`count` examples, of which most are no body."""
    rng = np.random.default_rng([seed, 1])

    def examples() -> Iterator[tuple]:
        while True:
            yield from _room(poses, rng)

    return np.fromiter(examples(), EXAMPLE, count)


def _room(poses: Poses, rng: np.random.Generator) -> Iterator[tuple]:
    sensor = halved(SENSORS[rng.choice(("kinect1", "kinect2", "realsense"), p=(0.6, 0.2, 0.2))])
    lens, height, far = sensor.intrinsics, rng.uniform(0.6, 2.4), rng.uniform(2.8, 6)
    camera = Camera(height, 18 * (height - 1) + rng.normal(0, 4), rng.normal(0, 3))
    distances = rng.uniform(1.4, far, 9)
    places = np.column_stack([rng.uniform(-0.5, 0.5, 9) * distances, distances])

    # The first two places hold people, mostly seated, and the others things that keep clear of them.
    boxes, cast = list(blind(rng, rng.normal(0, 1), far + 0.2)), []
    for x, z in places[: rng.integers(1, 3)]:
        seated, yaw = rng.random() < 0.75, rng.normal(0, 25)
        pose = poses.draw(rng, seated) @ rotation(1, yaw).T + (x, 0, z)
        if seated:
            pose[:, 1] += SEAT_HEIGHT + rng.uniform(0.08, 0.22) - pose[sk.HIP_CENTER, 1]
            width, back = rng.uniform((0.7, 0.75), (2.2, 1.1))
            boxes += sofa(x, z, yaw, width, back) if rng.random() < 0.75 else chair(x, z, yaw)
        cast.append((camera.from_room(pose), Build.random(rng)))
    for x, z in places[2:]:
        if np.linalg.norm(places[: len(cast)] - (x, z), axis=1).min() > 0.7:
            boxes += rng.choice((likeness, likeness, furniture, _desk))(rng, x, z)
    shell = Box((0, CEILING / 2, far / 2), (rng.uniform(3, 9), CEILING, far + 0.8), rng.normal(0, 8))
    image, owners = Renderer(sensor, Room(shell, tuple(boxes)), camera, rng.integers(2**32)).render(cast)

    grid = Grid(image.shape, lens)
    view = View(Stage(grid, Floor(camera.axes[1].astype(np.float32), height)), 0.0, grid.sample(image))
    free = view.depth < np.minimum(view.stage.floor_depth, FAR)
    refiner, still = Refiner(grid, view.depth, view.stage.floor_depth, image), np.zeros_like(free)
    for candidate in (
        *detection.with_heads(view, free, free, still),
        *detection.too_close(view, free, still, opening=True),
    ):
        if mask := refiner.mask(candidate.cells, ~candidate.cells):
            shares = np.bincount(mask.cut(owners)[mask.pixels], minlength=3) / mask.pixels.sum()
            if shares[1:].max() > PERSON:
                yield from example(image, lens, facing_camera(cast[shares[1:].argmax()][0]), mask)
            elif shares[1:].sum() < THING:
                yield from example(image, lens, None, mask)


def _desk(rng: np.random.Generator, x: float, z: float) -> tuple[Box, ...]:
    """A desk or shelf with a jumble on it: screens, lamps, bags and books."""
    height = rng.uniform(0.6, 1.1)
    jumble = [
        Box(
            tuple(rng.normal((x, height + 0.2, z), (0.25, 0.18, 0.12))),
            tuple(rng.uniform(0.04, 0.5, 3)),
            rng.uniform(0, 90),
            rounded=rng.random() < 0.4,
            loss=rng.choice((0, 0, 0.4, 0.6)),
        )
        for _ in range(rng.integers(3, 9))
    ]
    return (Box((x, height - 0.2, z), (rng.uniform(0.5, 1.5), rng.choice((0.05, 0.4, 1)), 0.6)), *jumble)
