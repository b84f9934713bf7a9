"""Staged rooms that are hard for finding people. Each yields raw frames, and whose each pixel truly is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.real_rooms import RealRoom
from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.simulator.actor import Actor
from kinact.drivers.simulator.furniture import blind, chair, furniture, likeness, sofa
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS, Sensor

type Shots = Iterator[tuple[Frame, NDArray[np.uint8]]]


def halved(sensor: Sensor) -> Sensor:
    """The sensor at half its resolution, which is still finer than the finder and the tracker work at."""
    lens = sensor.intrinsics
    return replace(
        sensor,
        shape=(sensor.shape[0] // 2, sensor.shape[1] // 2),
        intrinsics=Intrinsics(lens.fx / 2, lens.fy / 2, lens.cx / 2, lens.cy / 2),
        raggedness=sensor.raggedness / 2,
        matching_error=sensor.matching_error / 2,
        blotch=sensor.blotch / 2,
    )


class Set:
    """A room, a sensor and a cast, drawn from a seed. Odd seeds get a Kinect v2, unless a sensor is given."""

    def __init__(self, seed: int, fps: float = 15, sensor: Sensor | None = None) -> None:
        self.seed, self.fps = seed, fps
        self.rng = np.random.default_rng(seed)
        self.room = Room.random(seed)
        self.real: RealRoom | None = None
        self.sensor = sensor or SENSORS["kinect2" if seed % 2 else "kinect1"]
        height = self.rng.uniform(0.8, 1.6)
        self.camera = Camera(height, tilt=18 * (height - 1), roll=self.rng.uniform(-2, 2))

    def actor(self, x: float, z: float) -> Actor:
        return Actor(self.rng, (x, z), self.fps)

    def add(self, *boxes: Box) -> None:
        self.room = self.room.with_boxes(boxes)

    def move_to(self, room: str) -> None:
        """Film in the empty frames of a real room."""
        self.real = RealRoom(room, self.seed)
        self.sensor, self.camera = self.real.sensor, self.real.camera

    def renderer(self) -> Renderer:
        return Renderer(self.sensor, self.room, self.camera, self.seed)

    def film(
        self,
        *parts: Sequence[NDArray],
        props: Callable[[int], tuple[Box, ...]] = lambda _: (),
        start: float = 0,
    ) -> Shots:
        """Each part is one person's stretches of joints. Whoever is done first holds their last pose."""
        cast = [
            (np.concatenate(part), Build.random(np.random.default_rng([self.seed, n])))
            for n, part in enumerate(parts)
        ]
        renderer = self.real or self.renderer()
        for n in range(max((len(joints) for joints, _ in cast), default=round(4 * self.fps))):
            bodies = [
                (self.camera.from_room(joints[min(n, len(joints) - 1)]), build) for joints, build in cast
            ]
            depth, owners = renderer.render(bodies, props(n))
            yield Frame(start + n / self.fps, depth=depth, intrinsics=self.sensor.intrinsics), owners


def clutter(scene: Set) -> Shots:
    """Nobody, but furniture all over, vases on cupboards, and a chair that slides across the room."""
    for x, z in scene.rng.uniform((-1.5, 2.2), (1.5, 4), (3, 2)):
        scene.add(*furniture(scene.rng, x, z))
    for x, z, width, height, yaw in scene.rng.uniform(
        (-1.3, 2.5, 0.35, 1.1, 0), (1.3, 4, 0.7, 1.5, 90), (2, 5)
    ):
        scene.add(
            Box((x, height / 2, z), (width, height, 0.35), yaw),
            Box((x, height + 0.12, z), (0.16, 0.24, 0.16)),
        )
    return scene.film(props=lambda n: chair(-1 + 0.5 * n / scene.fps, 2.4, 40 * n / scene.fps))


def there_from_the_start(scene: Set) -> Shots:
    """Somebody stands there in the first frame, acts towards the sensor, and walks off their spot."""
    one = scene.actor(scene.rng.uniform(-0.6, 0.6), scene.rng.uniform(2.4, 3.3))
    acts = [one.rest(1), *map(one.act, ("push", "kick", "bow")), one.walk([(-0.9, 3.4)])]
    return scene.film(acts)


def visit(scene: Set) -> Shots:
    """Somebody enters an empty room, squats and leaves."""
    one = scene.actor(-3.2, 2.6)
    return scene.film([one.walk([(0, 2.8)]), one.act("squat"), one.walk([(3.2, 2.4)])])


def crossing(scene: Set) -> Shots:
    """Two people pass each other, and the nearer one then stops in front of the other."""
    near, far = scene.actor(-1, 2.4), scene.actor(1.1, 3.2)
    return scene.film(
        [
            near.rest(0.5),
            near.walk([(1, 2.5)]),
            near.walk([(-0.6, 2.4)]),
            near.rest(3),
            near.walk([(0.5, 2.4)]),
        ],
        [far.rest(0.5), far.walk([(-0.8, 3.2)]), far.fidget()],
    )


def side_by_side(scene: Set) -> Shots:
    """Two people start with their arms touching, and part."""
    left, right = scene.actor(-0.24, 2.9), scene.actor(0.24, 2.9)
    return scene.film(
        [left.rest(1), left.act("wave"), left.walk([(-1, 3.2)])],
        [right.rest(1.5), right.act("clap"), right.walk([(1, 2.6)])],
    )


def sitting(scene: Set) -> Shots:
    """Somebody walks to a chair, sits for a while and goes away."""
    one = scene.actor(1, 2.6)
    scene.add(*chair(0, 3.3))
    sits = [one.walk([(0, 2.9)]), one.act("sit_down"), one.rest(3), one.act("stand_up")]
    return scene.film([*sits, one.walk([(-1, 2.6)])])


def seated_from_the_start(scene: Set) -> Shots:
    """Somebody sits there in the first frame, then rises and goes away."""
    one = scene.actor(0, 2.7)
    one.seated = True
    scene.add(*chair(0, 3.1))
    return scene.film([one.rest(0.5), one.act("stand_up"), one.walk([(1, 2.6)]), one.rest(2)])


def moved_chair(scene: Set) -> Shots:
    """Somebody drags a chair across the room and leaves it there."""
    one = scene.actor(-0.6, 3)
    drags = np.concatenate([one.rest(0.5), one.walk([(0.8, 3)])])
    path = drags[:, 0, 0] - 0.5
    return scene.film(
        [drags, one.walk([(0.9, 2.2), (-0.8, 2.3)]), one.rest(1)],
        props=lambda n: chair(path[min(n, len(path) - 1)], 3.05),
    )


def near_a_wall(scene: Set) -> Shots:
    """Somebody stands with their back almost against a wall, and waves."""
    one = scene.actor(0.3, 3.2)
    scene.add(Box((0, 1.35, 3.55), (7, 2.7, 0.2)))
    return scene.film([one.rest(1), one.act("wave"), one.walk([(-0.8, 3.15)])])


def tilted(scene: Set) -> Shots:
    """The sensor hangs under the ceiling and looks down."""
    scene.camera = Camera(2.4, tilt=28, roll=3)
    return there_from_the_start(scene)


def cut_off(scene: Set) -> Shots:
    """Somebody is so close that neither their legs nor the floor are in view."""
    scene.camera = Camera(1.35, tilt=-3)
    scene.add(Box((0, 1.35, 2.6), (7, 2.7, 0.2)))
    one = scene.actor(0, 1.6)
    return scene.film([one.rest(1), one.act("push"), one.act("swipe_left")])


def too_close(scene: Set) -> Shots:
    """Somebody walks in with their head above the image, and then steps back."""
    scene.camera = Camera(0.8)
    one = scene.actor(-1.6, 1.5)
    return scene.film([one.walk([(0, 1.5)]), one.rest(1), one.walk([(0.3, 3)])])


def door(scene: Set) -> Shots:
    """Nobody, but a door that swings open."""

    def leaf(n: int) -> tuple[Box, ...]:
        angle = min(n / scene.fps, 2.5) * 0.8
        centre = (0.42 * np.cos(angle) - 0.4, 1, 2.4 - 0.42 * np.sin(angle))
        return (Box(centre, (0.84, 2, 0.04), np.degrees(angle)),)

    return scene.film(props=leaf)


def behind_a_table(scene: Set) -> Shots:
    """Somebody walks along behind a counter that hides their legs."""
    one = scene.actor(-0.3, 3.2)
    scene.add(Box((0, 0.42, 2.6), (1.4, 0.84, 0.5)))
    return scene.film([one.rest(1), one.act("wave"), one.walk([(1.3, 3.2), (-1.2, 3.3)])])


def six_people(scene: Set) -> Shots:
    """Six people act at once, and hide each other's arms."""
    spots = ((-1.05, 2.7), (-0.6, 3.6), (0, 2.6), (0.55, 3.5), (1, 2.7), (1.65, 3.5))
    actions = ("wave", "kick", "squat", "throw", "clap", "jump")
    cast = [scene.actor(*spot) for spot in spots]
    return scene.film(
        *([one.rest(1), one.act(act), one.act("wave")] for one, act in zip(cast, actions, strict=True))
    )


def knocked(scene: Set) -> Shots:
    """The sensor is knocked a few degrees while somebody is in view."""
    one = scene.actor(0, 2.9)
    before = one.rest(1)
    yield from scene.film([before])
    scene.camera = Camera(scene.camera.height, scene.camera.tilt - 4, scene.camera.roll + 2)
    yield from scene.film([one.fidget(), one.act("wave")], start=len(before) / scene.fps)


def likenesses(scene: Set) -> Shots:
    """Nobody, but a flickering blind, and coat stands, plants and office chairs."""
    for x in (-1.1, 0, 1.1):
        scene.add(*likeness(scene.rng, x, scene.rng.uniform(2.2, 3.6)))
    scene.add(*blind(scene.rng, 0, 4))
    return scene.film()


def on_a_sofa(scene: Set, actions: Sequence[str] = ("swipe_left",)) -> Shots:
    """Somebody sits on a sofa against the wall from the first frame, and makes a gesture every four seconds."""
    x, z = scene.rng.uniform((-0.5, 2.0), (0.5, 3.0))
    one = scene.actor(x, z)
    one.seated = True
    seated = one.rest(4 * len(actions))
    back = seated[0, sk.HIP_CENTER, 2]
    scene.add(*sofa(x + scene.rng.uniform(-0.5, 0.5), back, height=scene.rng.uniform(0.8, 1.05)))
    scene.add(Box((0, 1.35, back + 0.5), (7, 2.7, 0.2)))
    one.seated = False
    each = len(seated) // len(actions)
    swipe = np.concatenate([np.concatenate([one.rest(1), one.act(a), one.rest(3)])[:each] for a in actions])
    arms = np.s_[:, sk.SHOULDER_LEFT : sk.HIP_LEFT]
    lowered = (seated - swipe)[:, None, sk.SHOULDER_CENTER]
    # Seated, the hands hang no lower than the lap.
    seated[arms] = np.where(
        swipe[arms][..., 1:2] + lowered[..., 1:2] > seated[arms][..., 1:2],
        swipe[arms] + lowered,
        seated[arms],
    )
    return scene.film([seated])


def close_up(scene: Set) -> Shots:
    """Somebody is 0.75 to 0.9 m away from the first frame, in an image with a blank border."""
    scene.camera = Camera(scene.rng.uniform(1.25, 1.6))
    one = scene.actor(0, scene.rng.uniform(0.85, 1.0))
    for frame, owners in scene.film([one.rest(1.5), one.fidget()]):
        inside = np.zeros_like(owners)
        inside[30:-16, 40:-24] = 1
        yield replace(frame, depth=frame.depth * inside), owners * inside


def carried_box(scene: Set) -> Shots:
    """Somebody carries a large box in, puts it on a table and leaves."""
    one = scene.actor(-2.6, 2.8)
    carries = np.concatenate([one.walk([(0, 2.8)], facing=np.pi / 2), one.rest(0.5)])
    path = carries[:, sk.HIP_CENTER, 0] + 0.4
    scene.add(Box((0.6, 0.4, 2.8), (0.6, 0.8, 0.6)))
    return scene.film(
        [carries, one.walk([(-3.4, 2.6)], haste=1.4), one.rest(2)],
        props=lambda n: (Box((path[min(n, len(path) - 1)], 1.1, 2.8), (0.45, 0.6, 0.45)),),
    )


def through_a_door(scene: Set) -> Shots:
    """Somebody swings a door out into the room, and goes behind it and away."""
    one = scene.actor(0, 2.6)
    comes = one.walk([(1.0, 3.0)], facing=np.pi / 2)

    def leaf(n: int) -> tuple[Box, ...]:
        angle = np.clip((n - len(comes)) / scene.fps, 0, 1.3)
        centre = (1.35 - 0.42 * np.sin(angle), 1, 2.5 + 0.42 * np.cos(angle))
        return (Box(centre, (0.04, 2, 0.84), -np.degrees(angle)),)

    return scene.film([comes, one.rest(0.5), one.walk([(4.2, 3.0)], haste=1.4), one.rest(2)], props=leaf)


def lying(scene: Set) -> Shots:
    """Somebody falls, lies there and gets up."""
    one = scene.actor(0, 3.0)
    return scene.film([one.rest(1), one.act("fall"), one.rest(4), one.act("get_up")])


def real_laboratory(scene: Set) -> Shots:
    """Somebody walks down the aisle of a real laboratory, waves and comes back."""
    scene.move_to("lab-queue")
    one = scene.actor(-1.5, 1.0)
    return scene.film([one.walk([(-0.6, 2.4), (-0.9, 3.6)]), one.act("wave"), one.walk([(-0.6, 2.2)])])


def real_office(scene: Set) -> Shots:
    """Somebody stands behind the chairs of a real office from the first frame, and waves."""
    scene.move_to("office")
    one = scene.actor(scene.rng.uniform(0.3, 0.6), 2.3)
    return scene.film([one.rest(2), one.act("wave")])


#: These need the `rooms` data set.
REAL_SCENES = (real_laboratory, real_office)
SCENES = (
    clutter,
    door,
    there_from_the_start,
    visit,
    crossing,
    side_by_side,
    sitting,
    seated_from_the_start,
    moved_chair,
    near_a_wall,
    tilted,
    cut_off,
    too_close,
    behind_a_table,
    six_people,
    knocked,
    likenesses,
    on_a_sofa,
    close_up,
    carried_box,
    through_a_door,
    lying,
)
