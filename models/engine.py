"""From frames to messages, without sockets, threads or a clock: the part that `run` and `detect` share."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from numpy.typing import ArrayLike

from kinact.client.messages import Message, Origin
from kinact.drivers.errors import InputError, KinactError
from kinact.drivers.frame import Frame, Input, Person
from kinact.models.messages import MessageFactory
from kinact.models.perception.pipeline import Perception
from kinact.models.perception.selection import Follow, Selection, Zone
from kinact.models.recognition.model import Model
from kinact.models.recognition.recogniser import Recogniser
from kinact.models.recognition.spotter import Decision
from kinact.models.recognition.store import load_model

if TYPE_CHECKING:
    from kinact.models.pushing import PushedFrames

#: Seconds in which a new model recognises an action that the old one has already announced.
RECOGNISED_WITHIN = 2.0


class Snapshot(NamedTuple):
    """A frame with its people complete, and the decision on each watched person for whom there was one."""

    frame: Frame
    decisions: dict[int, Decision]
    labels: tuple[str, ...]


@dataclass(slots=True)
class _Track:
    person: Person
    recogniser: Recogniser
    #: The action that was under way when the model changed, and the time until which it is not news.
    announced: tuple[str | None, float] = None, 0.0

    def is_news(self, label: str, time: float) -> bool:
        return label != self.announced[0] or time > self.announced[1]


class Engine:
    """Recognises the actions of each person in the frames of one source.

    `model` is a `Model` or the path of one, by default the starter model.
    `state/` and `skeleton/` messages are built only for the topics that `wants` accepts.
    """

    def __init__(
        self,
        model: Model | str | PathLike[str] | None = None,
        *,
        sensitivity: Mapping[str, float] | float = 0.5,
        follow: Follow = "everyone",
        zone: Zone | None = None,
        track: bool = True,
        sensor: str = "kinact",
        source: Origin = "live",
        wants: Callable[[str], bool] = lambda _: False,
    ) -> None:
        model = load_model(model) if model is None or isinstance(model, str | PathLike) else model
        self._sensitivity = dict(sensitivity) if isinstance(sensitivity, Mapping) else {"*": sensitivity}
        model.recogniser(self._sensitivity)  # Refuses an unknown label now, not when someone walks in.
        self.model = model
        #: Replaced as a whole after each frame, so that other threads may read it.
        self.latest: Snapshot | None = None
        self.factory = MessageFactory(sensor, source)
        self._wants = wants
        self._new_perception = partial(Perception, track=track)
        self._perception = self._new_perception()
        self._selection = Selection(follow, zone)
        self._tracks: dict[int, _Track] = {}

    def process(self, raw: Frame) -> list[Message]:
        """The messages that a frame causes. One that repeats an earlier time is skipped, and `latest` stays."""
        if not isinstance(raw, Frame):
            raise InputError(f"process takes a Frame, not {type(raw).__name__}. For an array, call push.")
        return self._recognise(self._perception.process(raw))

    def push(self, time: float, joints: ArrayLike | None, person: int = 1) -> list[Message]:
        """The messages that one person's skeleton causes, at `time` in seconds.

        `joints` is (J, 3) in metres with y up, for J of 15, 20, 25, 32 or 33; NaN marks a missing joint. Push
        everyone in a frame with the same `time`, and None for a frame with nobody, so that people can leave.
        """
        return self._recognise(self._pushed.frame(time, joints, person))

    @cached_property
    def _pushed(self) -> "PushedFrames":
        from kinact.models.pushing import PushedFrames

        return PushedFrames(self._perception.process)

    def _recognise(self, frame: Frame | None) -> list[Message]:
        if frame is None:
            return []
        self.factory.time = float(frame.time)
        messages = self.reset() if frame.cut else []
        people, watched = self._selection.update(frame)
        messages += self._keep_only(watched)
        decisions = {}
        for person in people:
            if (decision := self._watch(frame, person, messages)) is not None:
                decisions[person.id] = decision
        self.latest = Snapshot(frame, decisions, self.model.labels)
        return messages

    def reset(self) -> list[Message]:
        """Forget everyone, as when the stream breaks or ends. Returns the messages of their leaving."""
        self._selection.reset()
        self.latest = None
        return self._keep_only(())

    def restart(self) -> list[Message]:
        """`reset`, and forget the time, the room and the ids given out too, as when a replay is rewound."""
        self._perception = self._new_perception()
        return self.reset()

    def use(self, model: Model) -> None:
        """Go on with another model. People stay, and sensitivities hold for the labels that it shares."""
        self.model = model
        decisions = self.latest.decisions if self.latest else {}
        for id, track in self._tracks.items():
            track.recogniser = self._recogniser()
            if id in decisions and decisions[id].label is not None:
                track.announced = decisions[id].label, self.factory.time + RECOGNISED_WITHIN

    def _watch(self, frame: Frame, person: Person, messages: list[Message]) -> Decision | None:
        factory, track = self.factory, self._tracks.get(person.id)
        if track is None:
            track = self._tracks[person.id] = _Track(person, self._recogniser())
            messages.append(factory.presence(person, "enter"))
        track.person = person
        decision = track.recogniser.update(frame, person)
        if decision and decision.action and track.is_news(decision.action.label, frame.time):
            messages.append(factory.action(person, decision.action))
        if decision is not None and self._wants(f"state/{person.id}/"):
            messages.append(factory.state(person, decision, self.model.labels))
        if person.joints is not None and self._wants(f"skeleton/{person.id}/"):
            messages.append(factory.skeleton(person, person.joints))
        return decision

    def _keep_only(self, watched: Collection[int]) -> list[Message]:
        gone = [id for id in self._tracks if id not in watched]
        return [self.factory.presence(self._tracks.pop(id).person, "leave") for id in gone]

    def _recogniser(self) -> Recogniser:
        known = {"*", *self.model.labels}
        return self.model.recogniser({key: value for key, value in self._sensitivity.items() if key in known})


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
