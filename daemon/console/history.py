"""What the daemon remembers for its console. It is kept here, so that it needs no browser and no console."""

import math
import threading
from collections import deque
from dataclasses import replace

from kinact.client.messages import Action, Message, Posture, Presence, Progress
from kinact.daemon.console.link import Event
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame, without_depth

#: The latest actions whose skeletons are kept for "That was wrong".
ACTIONS = 200
#: Seconds of an action that are kept at most, and seconds around it.
LONGEST, MARGIN = 10.0, 1.5


class History:
    """Numbers the events, follows what each person is doing, and keeps the skeletons around each action."""

    def __init__(self) -> None:
        #: By person. Both are replaced as a whole, so that a scene may hold them.
        self.progress: dict[int, Progress] = {}
        self.postures: dict[int, str] = {}
        self._count = 0
        self._recent: deque[Frame] = deque()
        self._actions: dict[int, Action] = {}
        #: The numbers of the actions whose margin has yet to pass, and the frames of the others.
        self._pending: deque[int] = deque()
        self._frames: dict[int, list[Frame]] = {}
        self._lock = threading.Lock()

    def hear(self, message: Message, position: float | None) -> Event | None:
        """The event that a message is, if any."""
        if not isinstance(message, Action | Presence | Posture | Progress) or not self._follow(message):
            return None
        self._count += 1
        if isinstance(message, Action):
            with self._lock:
                self._actions[self._count] = message
                self._pending.append(self._count)
                if len(self._actions) > ACTIONS:
                    del self._actions[oldest := next(iter(self._actions))]
                    self._frames.pop(oldest, None)
        return Event(self._count, message, position)

    def see(self, frame: Frame) -> None:
        with self._lock:
            self._recent.append(without_depth(frame))
            while self._pending:
                if action := self._actions.get(self._pending[0]):
                    if frame.time <= action.time + MARGIN:
                        break
                    self._frames[self._pending[0]] = _around(list(self._recent), action)
                self._pending.popleft()
            while self._recent[0].time < frame.time - LONGEST - 2 * MARGIN:
                self._recent.popleft()

    def excerpt(self, number: int) -> tuple[Action, list[Frame]]:
        """The action with this event's number, and its performer alone around it."""
        with self._lock:
            if (action := self._actions.get(number)) is None:
                raise KinactError(f"That action is too long ago: only the last {ACTIONS} are remembered.")
            frames = self._frames.get(number) or _around(list(self._recent), action)
            own = [other for other in self._actions.values() if other.person == action.person]
        # The person's other actions may have been right, so the margins keep clear of them.
        before = max((other.time + MARGIN for other in own if other.time < action.time), default=-math.inf)
        after = min((other.start for other in own if other.time > action.time), default=math.inf)
        return action, [
            replace(frame, people=tuple(person for person in frame.people if person.id == action.person))
            for frame in frames
            if min(before, action.start) <= frame.time <= max(after, action.time)
        ]

    def _follow(self, message: Action | Presence | Posture | Progress) -> bool:
        """Note what a person is doing. False if that is all there is to the message."""
        person = message.person
        match message:
            case Progress(stage="begin" | "update"):
                self.progress = self.progress | {person: message}
                return False
            case Progress():
                self.progress = {id: other for id, other in self.progress.items() if other.id != message.id}
                return message.stage == "end"
            case Posture():
                known, self.postures = person in self.postures, self.postures | {person: message.posture}
                return known
            case Presence(event="leave"):
                self.postures = {id: posture for id, posture in self.postures.items() if id != person}
        return True


def _around(frames: list[Frame], action: Action) -> list[Frame]:
    """The frames of an action and its margins, as far as the stream is unbroken."""
    cuts = [frame.time for frame in frames if frame.cut]
    start = max([action.start - MARGIN, *(cut for cut in cuts if cut <= action.time)])
    cut = min((cut for cut in cuts if cut > action.time), default=math.inf)
    return [frame for frame in frames if start <= frame.time <= action.time + MARGIN and frame.time < cut]
