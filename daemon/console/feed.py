"""What the console knows of the stream."""

import threading
from collections import deque
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

import msgspec

from kinact.client.messages import Status
from kinact.daemon.console.link import Event, Facts, News, Scene
from kinact.daemon.console.palette import Palette
from kinact.daemon.console.pictures import depth_picture, figure
from kinact.models.engine import Snapshot
from kinact.models.recognition.recogniser import Decision

#: The events that a browser is told of when it connects.
EVENTS = 1000
#: Seconds for which a decision is shown, unless another follows.
HOLD = 0.5
#: A status comes every second. After this many without one, the daemon is not responding.
SILENCE = 3.5


@dataclass(frozen=True)
class ColouredScene:
    scene: Scene
    colours: dict[int, str]

    def describe(self) -> dict[str, Any]:
        """The scene as the browser draws it."""
        scene, (frame, decisions, labels) = self.scene, self.scene.snapshot
        people = [
            figure(person, self.colours)
            | _describe_decision(decisions.get(person.id))
            | {"progress": scene.progress.get(person.id), "posture": scene.postures.get(person.id)}
            for person in frame.people
        ]
        return {
            "time": float(frame.time),
            "position": scene.position,
            "labels": labels,
            "people": people,
            "depth": depth_picture(frame, self.colours),
        }


class Feed:
    """The latest of everything, and the last events. One thread writes, and any reads."""

    def __init__(self) -> None:
        self.status: Status | None = None
        self.facts: Facts | None = None
        self.scene: ColouredScene | None = None
        self._heard = monotonic()
        self._events: deque[dict[str, Any]] = deque(maxlen=EVENTS)
        self._palette = Palette()
        self._held: dict[int, tuple[float, Decision]] = {}
        self._lock = threading.Lock()

    @property
    def silent(self) -> bool:
        return monotonic() - self._heard > SILENCE

    def hear(self, news: News) -> None:
        self._heard = monotonic()
        with self._lock:
            match news:
                case Scene():
                    colours = self._palette.assign(person.id for person in news.snapshot.frame.people)
                    held = self._with_held_decisions(news.snapshot)
                    self.scene = ColouredScene(replace(news, snapshot=held), colours)
                case Facts():
                    self.facts = news
                case Status():
                    self.status = news
                    self.scene = self.scene if news.state == "streaming" else None
                case Event(number, message, position):
                    colours = self._palette.assign(
                        [*(self.scene.colours if self.scene else ()), message.person]
                    )
                    more = {"number": number, "at": position, "colour": colours[message.person]}
                    self._events.append(msgspec.to_builtins(message) | more)

    def forget_scene(self) -> None:
        with self._lock:
            self.scene = None

    def events_after(self, number: int) -> list[dict[str, Any]]:
        with self._lock:
            if not self._events or self._events[-1]["number"] <= number:
                return []
            return [event for event in self._events if event["number"] > number]

    def _with_held_decisions(self, snapshot: Snapshot) -> Snapshot:
        """Not every frame brings a decision, and the scores must not flicker."""
        frame, decisions, labels = snapshot
        if self.scene is None or self.scene.scene.snapshot.labels != labels:
            self._held = {}
        self._held = {id: held for id, held in self._held.items() if frame.time - held[0] < HOLD}
        self._held |= {id: (frame.time, decision) for id, decision in decisions.items()}
        return Snapshot(frame, {id: decision for id, (_, decision) in self._held.items()}, labels)


def _describe_decision(decision: Decision | None) -> dict[str, Any]:
    return {
        "label": decision and decision.label,
        "scores": decision and [round(score, 3) for score in decision.scores],
    }
