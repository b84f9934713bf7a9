"""Scripted performances by simulated people, which read like a recording."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Input, Person
from kinact.drivers.simulator.actor import Actor, Spot
from kinact.drivers.simulator.motions import MOTIONS

if TYPE_CHECKING:
    from kinact.drivers.simulator.film import Film

#: What the performer can do that deserves a label.
ACTIONS = tuple(MOTIONS)
#: What else a script may hold. None of it is an action.
INTERLUDES = ("stand", "sit", "fidget", "walk", "enter", "leave", "lie_down", "lie", "get_up")
DEMO = ("wave", "swipe_left", "kick", "clap", "bow", "throw")
#: The sensor is level, this many metres above the floor.
SENSOR_HEIGHT = 1.0

#: The steps that start from lying.
_ON_THE_FLOOR = ("lie", "get_up")
#: Where each person performs, so that none hides another.
_SPOTS = ((0, 2.8), (-0.95, 2.9), (0.95, 2.9), (-0.62, 3.7), (0.62, 3.7), (1.72, 3.6))
#: The corners of the floor on which people walk about, and how far to the side they are out of view.
_STAGE, _WINGS = ((-1.0, 2.3), (1.0, 3.6)), 2.4
#: The jitter of each joint in metres, and the share of a frame's movement that is added to it.
_JITTER, _BLUR = 0.001 * np.array([1, 1, 1, 1.5, *[1.5, 2, 3, 4] * 2, *[1, 2, 3, 6] * 2]), 0.1


class Performed(NamedTuple):
    """Who did what, and from when to when in seconds."""

    person: int
    start: float
    end: float
    label: str


class _Stretch(NamedTuple):
    """A run of one person's true joints (T, 20, 3) in the room. `visit` counts returns; None is away."""

    joints: NDArray[np.float32]
    visit: int | None
    label: str | None = None


def motion(action: str, rng: np.random.Generator, fps: float = 30) -> NDArray[np.float32]:
    """Joints (T, 20, 3) of somebody new doing one of `ACTIONS` or `INTERLUDES`, as a sensor reports them."""
    _check([action])
    actor = Actor(rng, tuple(rng.uniform(*_STAGE)), fps)
    actor.seated = action in ("stand_up", "sit")
    if action in _ON_THE_FLOOR:
        actor.act("lie_down")
    return as_reported(_do(actor, action, rng), rng)


class Performance:
    """`people` simulated people, who each go through the script at their own pace, with short pauses.

    They sit, lie and get up by themselves where the script needs it, and `spans` lists that too. Ids count
    from 1, and whoever leaves and enters again gets a new one. With `depth`, frames hold the raw image of a
    furnished room, and skeletons only if `skeletons` is true. Equal arguments give equal frames.
    """

    name = "the simulated performer"

    def __init__(
        self,
        script: Sequence[str] | None = None,
        seed: int = 0,
        people: int = 1,
        depth: Literal["kinect1", "kinect2", "realsense"] | None = None,
        skeletons: bool | None = None,
        fps: float = 30,
    ) -> None:
        self.script = DEMO if script is None else tuple(script)
        _check(self.script)
        if not 0 < people <= len(_SPOTS):
            raise KinactError(f"The simulator has room for 1 to {len(_SPOTS)} people, not {people}.")
        self._seed, self._people, self._depth, self._fps = seed, people, depth, fps
        has: dict[Input, bool] = {"skeleton": depth is None or bool(skeletons), "depth": depth is not None}
        self.inputs = frozenset(name for name in has if has[name])

    @cached_property
    def spans(self) -> list[Performed]:
        """Every action of the performance, in the order of their starts."""
        spans = []
        for index in range(self._people):
            frame = 0
            for joints, visit, label in self._stretches(index):
                first, frame = frame, frame + len(joints)
                if label is not None and visit is not None:
                    spans.append(
                        Performed(self._id(index, visit), first / self._fps, frame / self._fps, label)
                    )
        return sorted(spans, key=lambda span: span.start)

    def frames(self) -> Iterator[Frame]:
        """The performance from its start, made as it is read."""
        film = self._film() if self._depth else None
        for count, cast in enumerate(zip_longest(*map(self._track, range(self._people)))):
            present = {index: entry for index, entry in enumerate(cast) if entry}
            people = tuple(person for person, _ in present.values()) if "skeleton" in self.inputs else ()
            frame = Frame(count / self._fps, people)
            if film:
                frame.depth = film.shoot({index: true for index, (_, true) in present.items()})
                frame.intrinsics = film.intrinsics
            yield frame

    def _film(self) -> Film:
        from kinact.drivers.simulator.film import Film

        return Film(str(self._depth), self._seed, SENSOR_HEIGHT)

    def _id(self, index: int, visit: int) -> int:
        return 1 + index + self._people * visit

    def _track(self, index: int) -> Iterator[tuple[Person, NDArray[np.float32]] | None]:
        """For each frame, one person as reported and their true joints in the room, or None if away."""
        rng = np.random.default_rng([self._seed, index, 1])
        for joints, visit, _ in self._stretches(index):
            for seen, true in zip(as_reported(joints, rng), joints, strict=True):
                yield None if visit is None else (Person(self._id(index, visit), seen), true)

    def _stretches(self, index: int) -> Iterator[_Stretch]:
        rng = np.random.default_rng([self._seed, index])
        actor = Actor(rng, tuple(_SPOTS[index] + rng.uniform(-0.08, 0.08, 2)), self._fps)
        first = self.script[0] if self.script else None
        actor.seated, away, visit = first in ("stand_up", "sit"), first == "enter", 0
        if first in _ON_THE_FLOOR:
            actor.act("lie_down")
        yield _Stretch(actor.rest(1 + 0.4 * index), None if away else visit)
        for wanted in self.script:
            for step in _steps_to(wanted, actor.seated, actor.lying is not None, away):
                yield _Stretch(_do(actor, step, rng), visit, step if step in ACTIONS else None)
                away = step == "leave"
                visit += away
                yield _Stretch(actor.rest(rng.uniform(1.0, 1.3)), None if away else visit)


def _check(script: Sequence[str]) -> None:
    if unknown := set(script).difference(ACTIONS, INTERLUDES):
        choices = ", ".join(ACTIONS + INTERLUDES)
        raise KinactError(f"The simulated performer cannot do {min(unknown)!r}. Choose from: {choices}.")


def _steps_to(wanted: str, seated: bool, lying: bool, away: bool) -> list[str]:
    """`wanted`, after whatever has to happen first."""
    sits, lies = wanted in ("stand_up", "sit"), wanted in _ON_THE_FLOOR
    needed = {
        "enter": away and wanted != "enter",
        "stand_up": seated and not sits,
        "get_up": lying and not lies,
        "sit_down": sits and not seated,
        "lie_down": lies and not lying,
        "leave": wanted == "enter" and not away,
    }
    return [*filter(needed.get, needed), wanted]


def _do(actor: Actor, step: str, rng: np.random.Generator) -> NDArray[np.float32]:
    home = actor.spot
    wing: Spot = (np.copysign(_WINGS, home[0]), home[1])
    match step:
        case "stand" | "sit" | "lie":
            return actor.rest(rng.uniform(2.5, 3.5))
        case "fidget":
            return actor.fidget()
        case "walk":
            return actor.walk([*((x, z) for x, z in rng.uniform(*_STAGE, (3, 2))), home])
        case "enter":
            actor.spot = wing
            return actor.walk([home])
        case "leave":
            joints = actor.walk([wing])
            actor.spot = home
            return joints
    return actor.act(step)


def as_reported(joints: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """True joints in the room as a tracker reports them: from the sensor, and shakier when they move fast."""
    white = rng.standard_normal((len(joints) + 2, *joints.shape[1:]), np.float32)
    shake = (white[:-2] + white[1:-1] + white[2:]) / 3**0.5
    size = _JITTER + _BLUR * np.linalg.norm(np.gradient(joints, axis=0), axis=2)
    return (joints + shake * size[..., None] - (0, SENSOR_HEIGHT, 0)).astype(np.float32)
