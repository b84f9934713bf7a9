"""From frames to messages, without sockets, threads or a clock: the one loop of `run`, `detect` and `evaluate`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from kinact.client.messages import Message, Origin
from kinact.drivers.errors import InputError, KinactError
from kinact.drivers.frame import Frame, Input, Person
from kinact.drivers.joint_arrays import AxesCheck
from kinact.models.messages import MessageFactory
from kinact.models.perception.pipeline import Perception
from kinact.models.perception.posture import PostureChange, PostureTracker, Vertical
from kinact.models.perception.selection import Follow, Selection, Zone
from kinact.models.recognition.model import Model
from kinact.models.recognition.recogniser import Decision, Event, Observation, Recogniser, weigh
from kinact.models.recognition.settings import LabelSettings, rules_for
from kinact.models.recognition.store import load_model

if TYPE_CHECKING:
    from kinact.models.pushing import PushedFrames

#: The frames that are recognised together when they are at hand: skeletons, and depth images.
BLOCK, DEPTH_BLOCK = 256, 8
#: Seconds in which a new model recognises an action that the old one has already announced.
RECOGNISED_WITHIN = 2.0


class Snapshot(NamedTuple):
    """A frame with its people complete, and the decision on each watched person for whom there was one."""

    frame: Frame
    decisions: dict[int, Decision]
    labels: tuple[str, ...]


@dataclass(slots=True)
class _Watched:
    person: Person
    recogniser: Recogniser
    posture: PostureTracker
    #: The action that was under way when the model changed, and the time until which it is not news.
    announced: tuple[str | None, float] = None, 0.0


#: A frame whose decisions are yet to be made, who has left, and for the others whether they are new.
_Observed = tuple[
    Frame, list[_Watched], list[tuple[_Watched, Person, bool, Observation | None, PostureChange | None]]
]


def _events_only(topic: str) -> bool:
    return not topic.startswith(("state/", "skeleton/"))


class Engine:
    """Recognises the actions of each person in the frames of one source.

    `model` is a `Model` or the path of one, by default the starter model. `sensitivity` runs from 0 to 1,
    and it and `labels` may be given for each label, with `*` for the others. `action/` and `person/` messages
    are always built, and the rest for the topics that `wants` accepts: by default all but those of every frame.
    """

    def __init__(
        self,
        model: Model | str | PathLike[str] | None = None,
        *,
        sensitivity: Mapping[str, float] | float = 0.5,
        labels: Mapping[str, LabelSettings] | None = None,
        follow: Follow = "everyone",
        zone: Zone | None = None,
        track: bool = True,
        sensor: str = "kinact",
        source: Origin = "live",
        wants: Callable[[str], bool] = _events_only,
    ) -> None:
        model = load_model(model) if model is None or isinstance(model, str | PathLike) else model
        if not isinstance(model, Model):
            raise InputError(
                f"model must be a Model or its path, not {type(model).__name__}. "
                "An ActionClassifier gives one with to_model()."
            )
        self._sensitivity = dict(sensitivity) if isinstance(sensitivity, Mapping) else {"*": sensitivity}
        self._settings = labels or {}
        self.model = model
        self._rules = rules_for(model, self._sensitivity, self._settings)
        self._ids = count(1)
        #: The ends of the actions that a change of model cut short. They go out with the next messages.
        self._overdue: list[Message] = []
        #: Replaced as a whole after each frame, so that other threads may read it.
        self.latest: Snapshot | None = None
        self.factory = MessageFactory(sensor, source)
        self._wants = wants
        self._new_perception = partial(Perception, track=track)
        self._perception = self._new_perception()
        self._axes = AxesCheck()
        self._selection = Selection(follow, zone)
        self._vertical = Vertical()
        self._watched: dict[int, _Watched] = {}

    def process(self, raw: Frame) -> list[Message]:
        """The messages that a frame causes. One that repeats an earlier time is skipped, and `latest` stays."""
        return self._recognise([self._perceive(raw)])

    def process_all(self, frames: Iterable[Frame]) -> Iterator[Message]:
        """The messages that `process` gives for each frame, several times as fast, a block at a time."""
        for block in blocks(frames):
            yield from self._recognise(map(self._perceive, block))

    def push(self, time: float, joints: ArrayLike | None, person: int = 1) -> list[Message]:
        """The messages that one person's skeleton causes, at `time` in seconds.

        `joints` is (J, 3) in metres with y up, for J of 15, 20, 25, 32 or 33; NaN marks a missing joint. Push
        everyone in a frame with the same `time`, and None for a frame with nobody, so that people can leave.
        """
        if "skeleton" not in self.model.inputs:
            raise InputError("This model needs depth, and push gives skeletons. Give Frames to process.")
        return self._recognise([self._pushed.frame(time, joints, person)])

    @cached_property
    def _pushed(self) -> PushedFrames:
        from kinact.models.pushing import PushedFrames

        return PushedFrames(self._perception.process)

    def reset(self) -> list[Message]:
        """Forget everyone, as when the stream breaks or ends. Returns the messages of their leaving."""
        self.latest = None
        messages, self._overdue = self._overdue, []
        return messages + self._farewells(self._forget())

    def restart(self) -> list[Message]:
        """`reset`, and forget the time, the room and the ids given out too, as when a replay is rewound."""
        self._perception = self._new_perception()
        vars(self).pop("_pushed", None)
        return self.reset()

    def use(self, model: Model) -> None:
        """Go on with another model. People stay, and settings hold for the labels that it shares."""
        self.model, self._rules = model, rules_for(model, self._sensitivity, self._settings)
        decisions, time = self.latest.decisions if self.latest else {}, self.factory.time
        for id, watched in self._watched.items():
            self._overdue += self._told(watched, watched.recogniser.close(time))
            watched.recogniser = Recogniser(model, self._rules, time)
            if id in decisions and decisions[id].label is not None:
                watched.announced = decisions[id].label, time + RECOGNISED_WITHIN

    def _perceive(self, raw: Frame) -> Frame | None:
        if not isinstance(raw, Frame):
            raise InputError(f"process takes a Frame, not {type(raw).__name__}. For an array, call push.")
        for person in () if self._axes.done else raw.people:
            self._axes.add(person.joints, doubts=False)
        return self._perception.process(raw)

    def _recognise(self, frames: Iterable[Frame | None]) -> list[Message]:
        """Observe every frame, weigh all observations in one go, and then decide frame by frame."""
        observations: list[Observation] = []
        postures = self._wants("posture/")
        block = [self._observe(frame, observations, postures) for frame in frames if frame is not None]
        if not block:
            return []
        evidence = iter(weigh(self.model, observations) if observations else ())
        factory, wanted = self.factory, {}
        messages, self._overdue = self._overdue, []
        for frame, left, people in block:
            factory.time, decisions = float(frame.time), {}
            if left:
                messages += self._farewells(left)
            for watched, person, new, observation, change in people:
                watched.person = person
                if person.id not in wanted:
                    wanted[person.id] = (
                        self._wants(f"state/{person.id}/"),
                        self._wants(f"skeleton/{person.id}/"),
                    )
                states, skeletons = wanted[person.id]
                if new:
                    messages.append(factory.presence(person, "enter"))
                if change is not None:
                    messages.append(factory.posture(person, change))
                if observation is not None:
                    decision = decisions[person.id] = watched.recogniser.decide(observation, next(evidence))
                    if decision.events:
                        messages += self._told(watched, decision.events)
                    if states:
                        messages.append(factory.state(person, decision, self.model.labels))
                if skeletons and person.joints is not None:
                    messages.append(factory.skeleton(person, person.joints))
        self.latest = Snapshot(frame, decisions, self.model.labels)
        return messages

    def _observe(self, frame: Frame, observations: list[Observation], postures: bool) -> _Observed:
        left = self._forget() if frame.cut else []
        people, ids = self._selection.update(frame)
        if self._watched.keys() != ids:
            left += self._keep_only(ids)
        observed, floor = [], self._perception.floor if postures else None
        for person in people:
            if new := person.id not in self._watched:
                recogniser = Recogniser(self.model, self._rules, frame.time)
                self._watched[person.id] = _Watched(person, recogniser, PostureTracker(self._vertical))
            watched = self._watched[person.id]
            if (observation := watched.recogniser.observe(frame, person)) is not None:
                observations.append(observation)
            change = watched.posture.update(frame, person, floor) if postures else None
            observed.append((watched, person, new, observation, change))
        return frame, left, observed

    def _told(self, watched: _Watched, events: Sequence[Event]) -> list[Message]:
        """The messages of those events that are news, and wanted."""
        messages: list[Message] = []
        for event in events:
            step, action, _ = event
            label, until = watched.announced
            if step == "begin" and (action.label != label or self.factory.time > until):
                action.id = next(self._ids)
            if action.id and (step == "fire" or self._wants(f"progress/{action.label}/")):
                messages.append(self.factory.event(watched.person, event))
        return messages

    def _farewells(self, left: Iterable[_Watched]) -> list[Message]:
        messages = []
        for watched in left:
            messages += self._told(watched, watched.recogniser.close(self.factory.time))
            messages.append(self.factory.presence(watched.person, "leave"))
        return messages

    def _forget(self) -> list[_Watched]:
        self._selection.reset()
        self._vertical = Vertical()
        return self._keep_only(())

    def _keep_only(self, ids: Collection[int]) -> list[_Watched]:
        return [self._watched.pop(id) for id in list(self._watched) if id not in ids]


def blocks(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Frames in lists of a bounded size. If they end in an error, those before it are given first."""
    block: list[Frame] = []
    try:
        for frame in frames:
            block.append(frame)
            if len(block) >= (BLOCK if getattr(frame, "depth", None) is None else DEPTH_BLOCK):
                yield block
                block = []
    except KinactError:
        yield block
        raise
    yield block


def check_feed(
    name: str, inputs: frozenset[Input], model: Model, track: bool, sample: Frame | None = None
) -> None:
    """Refuse a source that cannot feed a model. Until its inputs and a `sample` are known, it may pass."""
    if not inputs or inputs & model.inputs:
        return
    if "depth" not in inputs:
        raise KinactError(
            f"{name} delivers only skeletons, and the model needs depth."
            " Use a source with depth, or train a model on skeletons with `kinact train`."
        )
    if not track:
        problem = "tracking is turned off. Turn `track` on"
    elif sample and sample.intrinsics and not sample.intrinsics.metric:
        problem = "they cannot be tracked in depth whose unit is unknown. Give it with --read depth_scale=MM"
    else:
        return
    raise KinactError(
        f"{name} delivers only depth, the model needs skeletons, and {problem},"
        " or use a model that was trained on depth."
    )
