"""What the console knows of the stream."""

import threading
from collections import deque
from dataclasses import replace
from itertools import count
from typing import Any

from kinact.client.messages import Action, Presence, Status
from kinact.daemon.console.link import Facts, News, Scene
from kinact.daemon.console.pictures import depth_picture, millimetres
from kinact.daemon.recorder import without_depth
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, Person
from kinact.models.spotter import Decision

#: The events that a browser is told of when it connects.
EVENTS = 100
#: Seconds of skeletons kept for "That was wrong", which is time enough to walk to the keyboard.
MEMORY = 20.0
#: Seconds around a wrong action that are kept with it.
MARGIN = 1.5
#: Without an action in memory, this many of the last seconds are kept.
LAST_SECONDS = 5.0


class Feed:
    """The latest of everything, the last events and the last seconds. One thread writes, and any reads."""

    def __init__(self) -> None:
        self.status: Status | None = None
        self.facts: Facts | None = None
        self.scene: Scene | None = None
        self._events: deque[tuple[int, Action | Presence]] = deque(maxlen=EVENTS)
        self._numbers = count(1)
        self._recent: deque[Frame] = deque(maxlen=round(MEMORY * 120))
        self._lock = threading.Lock()

    def hear(self, news: News) -> None:
        with self._lock:
            match news:
                case Scene():
                    self.scene = news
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

    def last_mistake(self) -> list[Frame]:
        """Whoever caused the last action, around it. Earlier actions were right, so they are left out."""
        with self._lock:
            frames, actions = list(self._recent), [e for _, e in self._events if isinstance(e, Action)]
        if not frames:
            raise KinactError("Nothing has been seen since this page was opened.")
        if not actions or actions[-1].time < frames[0].time:
            after = frames[-1].time - LAST_SECONDS
            return [frame for frame in frames if frame.time >= after]
        *earlier, wrong = (action for action in actions if action.person == actions[-1].person)
        start = min(wrong.start, max([wrong.start - MARGIN, *(right.time + MARGIN for right in earlier)]))
        around = [frame for frame in frames if start <= frame.time <= wrong.time + MARGIN]
        cuts = [frame.time for frame in around if frame.cut]
        start = max((time for time in cuts if time <= wrong.time), default=start)
        end = min((time for time in cuts if time > wrong.time), default=float("inf"))
        return [
            replace(frame, people=tuple(person for person in frame.people if person.id == wrong.person))
            for frame in around
            if start <= frame.time < end
        ]

    def _remember(self, frame: Frame) -> None:
        if not self._recent or frame.time > self._recent[-1].time:
            self._recent.append(frame)
        while self._recent[0].time < frame.time - MEMORY:
            self._recent.popleft()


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
        "scores": decision and [round(score, 3) for score in decision.scores.tolist()],
    }
