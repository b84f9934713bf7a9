"""What the daemon publishes. docs/messages.md describes the wire format."""

from typing import Literal

import msgspec

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5556"

#: x, y and z in metres from the sensor: y is up, z is away, and x is the right of someone who faces it.
Point = tuple[float, float, float]
Origin = Literal["live", "replay", "fallback", "simulated"]


class Envelope(msgspec.Struct, kw_only=True, tag_field="type"):
    """The fields of every message.

    `run` is new at each start of the daemon, and `seq` counts from 1 in each topic. `time` is in seconds
    since the source's first frame, and `wall` is Unix time.
    """

    v: int
    sensor: str
    source: Origin
    run: str
    seq: int
    time: float
    wall: float


class Action(Envelope, kw_only=True, tag="action"):
    """Someone performed an action. Sent once, as soon as it is sure, which may be before it ends.

    `id` is unique in the run, and `count` is n for the nth repetition in a row.
    """

    person: int
    label: str
    score: float
    start: float
    side: Literal["left", "right", "both"] | None
    position: Point | None
    id: int = 0
    count: int = 1

    @property
    def topic(self) -> str:
        return f"action/{self.label}/"


class Progress(Envelope, kw_only=True, tag="progress"):
    """An action seems to be under way, and is `progress` (0 to 1) of the way along.

    Each `begin` is followed, under the same `id`, by `end` if the action fired and by `cancel` if not.
    """

    person: int
    label: str
    id: int
    stage: Literal["begin", "update", "end", "cancel"]
    progress: float
    start: float
    end: float | None = None

    @property
    def topic(self) -> str:
        return f"progress/{self.label}/"


class Posture(Envelope, kw_only=True, tag="posture"):
    """Someone's posture changed. `height` is their head's above the floor, in metres, if the floor is known."""

    person: int
    posture: Literal["standing", "sitting", "lying"]
    height: float | None

    @property
    def topic(self) -> str:
        return "posture/"


class State(Envelope, kw_only=True, tag="state"):
    """What someone is doing at this moment, if anything, and since what `time`."""

    person: int
    label: str | None
    since: float
    scores: dict[str, float]

    @property
    def topic(self) -> str:
        return f"state/{self.person}/"


class Presence(Envelope, kw_only=True, tag="person"):
    """Someone came or went."""

    person: int
    event: Literal["enter", "leave"]
    position: Point | None

    @property
    def topic(self) -> str:
        return "person/"


class Skeleton(Envelope, kw_only=True, tag="skeleton"):
    """Someone's 20 joints, in the Kinect v1 order, with a confidence from 0 to 1 for each."""

    person: int
    joints: list[Point]
    confidence: list[float]

    @property
    def topic(self) -> str:
        return f"skeleton/{self.person}/"


class Status(Envelope, kw_only=True, tag="status"):
    """The daemon's health. `fps` and `latency_ms` are means over the last second; `dropped` is a total."""

    state: Literal["waiting", "streaming", "lost", "ended"]
    labels: tuple[str, ...]
    fps: float
    dropped: int
    latency_ms: float

    @property
    def topic(self) -> str:
        return "status/"


Message = Action | Progress | Posture | State | Presence | Skeleton | Status

#: A message as JSON bytes.
encode = msgspec.json.Encoder().encode
#: The message in JSON bytes. Fields that a later release adds are ignored.
decode = msgspec.json.Decoder(Message).decode
