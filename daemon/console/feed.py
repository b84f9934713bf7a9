"""What the console knows of the stream."""

import math
import threading
from collections import deque
from dataclasses import replace
from itertools import count
from typing import Any

from kinact.client.messages import Action, Presence, Status
from kinact.daemon.console.link import Facts, News, Scene
from kinact.daemon.console.pictures import depth_picture, millimetres
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Person, without_depth
from kinact.models.engine import Snapshot
from kinact.models.recognition.recogniser import Decision

#: The events that a browser is told of when it connects.
EVENTS = 100
#: Seconds of skeletons kept for "That was wrong", which is time enough to walk to the keyboard.
MEMORY = 20.0
#: Seconds around a wrong action that are kept with it.
MARGIN = 1.5
#: Without an action in memory, this many of the last seconds are kept.
LAST_SECONDS = 5.0
#: Seconds for which a decision is shown, unless another follows.
HOLD = 0.5


class Feed:
    """The latest of everything, the last events and the last seconds. One thread writes, and any reads."""

    def __init__(self) -> None:
        self.status: Status | None = None
        self.facts: Facts | None = None
        self.scene: Scene | None = None
        self._events: deque[tuple[int, Action | Presence]] = deque(maxlen=EVENTS)
        self._numbers = count(1)
        self._recent: deque[Frame] = deque()
        self._held: dict[int, tuple[float, Decision]] = {}
        self._lock = threading.Lock()

    def hear(self, news: News) -> None:
        with self._lock:
            match news:
                case Scene():
                    self.scene = replace(news, snapshot=self._with_held_decisions(news.snapshot))
                    self._remember(without_depth(news.snapshot.frame))
                case Facts():
                    self.facts = news
                case Status():
                    self.status = news
                    self.scene = self.scene if news.state == "streaming" else None
                case Action() | Presence():
                    self._events.append((next(self._numbers), news))

    def forget_frames(self) -> None:
        with self._lock:
            self.scene = None
            self._recent.clear()

    def events_after(self, number: int) -> list[tuple[int, Action | Presence]]:
        with self._lock:
            return [entry for entry in self._events if entry[0] > number]

    def last_mistake(self) -> tuple[str | None, list[Frame]]:
        """The last action's label and its performer around it. Without one in memory, the last seconds."""
        with self._lock:
            frames, actions = list(self._recent), [e for _, e in self._events if isinstance(e, Action)]
        if not frames:
            raise KinactError("Nothing has been seen since this page was opened.")
        if not actions or actions[-1].start < frames[0].time:
            return None, _around(frames, frames[-1].time, LAST_SECONDS, 0.0)
        *earlier, wrong = (action for action in actions if action.person == actions[-1].person)
        # The earlier actions were right, so the margin keeps clear of them.
        clear = max([wrong.start - MARGIN, *(right.time + MARGIN for right in earlier)])
        return wrong.label, [
            replace(frame, people=tuple(person for person in frame.people if person.id == wrong.person))
            for frame in _around(frames, wrong.time, wrong.time - min(clear, wrong.start), MARGIN)
        ]

    def _with_held_decisions(self, snapshot: Snapshot) -> Snapshot:
        """Not every frame brings a decision, and the scores must not flicker."""
        frame, decisions, labels = snapshot
        if self.scene is None or self.scene.snapshot.labels != labels:
            self._held = {}
        self._held = {id: held for id, held in self._held.items() if frame.time - held[0] < HOLD}
        self._held |= {id: (frame.time, decision) for id, decision in decisions.items()}
        return Snapshot(frame, {id: decision for id, (_, decision) in self._held.items()}, labels)

    def _remember(self, frame: Frame) -> None:
        if not self._recent or frame.time > self._recent[-1].time:
            self._recent.append(frame)
        while self._recent[0].time < frame.time - MEMORY:
            self._recent.popleft()


def _around(frames: list[Frame], moment: float, before: float, after: float) -> list[Frame]:
    """The frames from some seconds before a moment to some after it, as far as the stream is unbroken."""
    cuts = [frame.time for frame in frames if frame.cut]
    start = max([moment - before, *(cut for cut in cuts if cut <= moment)])
    cut = min((cut for cut in cuts if cut > moment), default=math.inf)
    return [frame for frame in frames if start <= frame.time <= moment + after and frame.time < cut]


def describe(scene: Scene) -> dict[str, Any]:
    """A scene as the browser draws it."""
    frame, decisions, labels = scene.snapshot
    return {
        "time": float(frame.time),
        "position": None if scene.position is None else float(scene.position),
        "labels": labels,
        "people": [_describe_person(person, decisions.get(person.id)) for person in frame.people],
        "depth": depth_picture(frame),
    }


def _describe_person(person: Person, decision: Decision | None) -> dict[str, Any]:
    return {
        "id": int(person.id),
        "joints": millimetres(person.joints),
        "position": millimetres(person.position),
        "label": decision and decision.label,
        "scores": decision and [round(score, 3) for score in decision.scores],
    }
