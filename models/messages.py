"""Building messages: their envelope, their numbering and their rounding."""

import secrets
import time
from collections import deque
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.client.messages import (
    Action,
    Message,
    Origin,
    Point,
    Posture,
    Presence,
    Progress,
    Skeleton,
    State,
    Status,
)
from kinact.drivers.frame import Person
from kinact.drivers.skeleton import JOINTS
from kinact.drivers.source import SourceState
from kinact.models.perception.posture import PostureChange
from kinact.models.recognition.recogniser import Decision, Event

VERSION = 1
#: Scores, and metres, keep four decimals: a tenth of a millimetre is finer than any sensor.
DECIMALS = 4
#: An event's score and progress are estimates. More digits would also differ between a block and single frames.
ROUGH_DECIMALS = 2
#: Ids never stop growing, so `seq` is kept for only this many people who have left and might return.
REMEMBERED_PEOPLE = 256


class MessageFactory:
    """Makes the messages of one run. Each carries the current `source` and `time`."""

    def __init__(self, sensor: str, source: Origin) -> None:
        self.sensor = sensor
        self.source = source
        self.run = secrets.token_hex(4)
        self.time = 0.0
        #: Set while messages are made that may never be sent. They are left unnumbered.
        self.silent = False
        self._seq: dict[str, int] = {}
        self._departed: deque[int] = deque()

    def event(self, person: Person, event: Event) -> Action | Progress:
        """The message of one step in an action."""
        step, action, progress = event
        if step == "fire":
            return Action(
                **self._envelope(f"action/{action.label}/"),
                person=person.id,
                label=action.label,
                score=round(action.score, ROUGH_DECIMALS),
                start=float(action.start),
                side=action.side,
                position=_position(person),
                id=action.id,
                count=action.count,
            )
        return Progress(
            **self._envelope(f"progress/{action.label}/"),
            person=person.id,
            label=action.label,
            id=action.id,
            stage=step,
            progress=round(progress, ROUGH_DECIMALS),
            start=float(action.start),
            end=action.end if step == "end" else None,
        )

    def posture(self, person: Person, change: PostureChange) -> Posture:
        height = None if change.height is None else round(change.height, ROUGH_DECIMALS)
        return Posture(**self._envelope("posture/"), person=person.id, posture=change.posture, height=height)

    def state(self, person: Person, decision: Decision, labels: tuple[str, ...]) -> State:
        return State(
            **self._envelope(f"state/{person.id}/"),
            person=person.id,
            label=decision.label,
            since=float(decision.since),
            scores=dict(zip(labels, _rounded(np.array(decision.scores)), strict=True)),
        )

    def skeleton(self, person: Person, joints: NDArray[np.float32]) -> Skeleton:
        return Skeleton(
            **self._envelope(f"skeleton/{person.id}/"),
            person=person.id,
            joints=_rounded(joints),
            confidence=[1.0] * JOINTS if person.confidence is None else _rounded(person.confidence),
        )

    def presence(self, person: Person, event: Literal["enter", "leave"]) -> Presence:
        if event == "leave":
            self._depart(person.id)
        elif person.id in self._departed:
            self._departed.remove(person.id)
        return Presence(
            **self._envelope("person/"), person=person.id, event=event, position=_position(person)
        )

    def status(
        self, state: SourceState, labels: tuple[str, ...], fps: float, dropped: int, latency_ms: float
    ) -> Status:
        return Status(
            **self._envelope("status/"),
            state=state,
            labels=labels,
            fps=round(fps, 1),
            dropped=dropped,
            latency_ms=round(latency_ms, 3),
        )

    def reissue(self, message: Message) -> Message:
        """A message that was made in silence, numbered and dated as if it were made now."""
        return msgspec.structs.replace(message, **self._envelope(message.topic))

    def _envelope(self, topic: str) -> dict[str, Any]:
        seq = self._seq[topic] = self._seq.get(topic, 0) + (not self.silent)
        return {
            "v": VERSION,
            "sensor": self.sensor,
            "source": self.source,
            "run": self.run,
            "seq": seq,
            "time": self.time,
            "wall": time.time(),
        }

    def _depart(self, person: int) -> None:
        self._departed.append(person)
        if len(self._departed) > REMEMBERED_PEOPLE:
            forgotten = self._departed.popleft()
            self._seq.pop(f"state/{forgotten}/", None)
            self._seq.pop(f"skeleton/{forgotten}/", None)


def _rounded(values: NDArray) -> Any:
    return (np.rint(values.astype(np.float64) * 10**DECIMALS) / 10**DECIMALS).tolist()


def _position(person: Person) -> Point | None:
    return None if person.position is None else tuple(_rounded(person.position))
