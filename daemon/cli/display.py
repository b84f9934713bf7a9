"""Printing messages, for people or as JSON."""

import json
import logging
from collections.abc import Callable, Collection

import msgspec

from kinact.client import Action, Message, Posture, Presence, Progress, Skeleton, State, Status, Subscriber
from kinact.client.subscriber import WAKE

log = logging.getLogger(__name__)


class Display:
    """Prints messages to stdout and notices to the log. People are shown a status only when it changes.

    `expected` are the labels that the user waits for: a model that lacks one is pointed out.
    """

    def __init__(
        self, json: bool = False, status: bool = True, daemons: int = 1, expected: Collection[str] = ()
    ) -> None:
        self._json, self._status, self._daemons, self._expected = json, status, daemons, expected
        self._latest: dict[str, Status] = {}

    @property
    def ended(self) -> bool:
        """Whether every daemon has announced its end."""
        return sum(status.state == "ended" for status in self._latest.values()) >= self._daemons

    def follow(self, subscriber: Subscriber, done: Callable[[], bool]) -> None:
        while not done():
            item = subscriber.receive(WAKE)
            if isinstance(item, Status):
                changed = self._note(item)
                if self._status and (changed or self._json):
                    self._print(item)
            elif isinstance(item, Message):
                self._print(item)
            elif item is not None:
                log.warning("%s", item)

    def _note(self, status: Status) -> bool:
        before, self._latest[status.run] = self._latest.get(status.run), status
        if before is None and (missing := [label for label in self._expected if label not in status.labels]):
            log.warning("The model has no label %s. It has %s.", ", ".join(missing), ", ".join(status.labels))
        return before is None or _gist(before) != _gist(status)

    def _print(self, message: Message) -> None:
        name = f"{message.sensor}  " if self._daemons > 1 else ""
        print(as_json(message) if self._json else name + describe(message), flush=True)


def as_json(message: Message, **more: str) -> str:
    """One line of ASCII, which survives any terminal's or pipe's encoding."""
    return json.dumps(msgspec.to_builtins(message) | more)


def describe(message: Message) -> str:
    return f"{message.time:8.2f} s  {_gist(message)}"


def _gist(message: Message) -> str:
    match message:
        case Action(person=person, label=label, score=score, side=side, count=count):
            repeated = f"repetition {count}" if count > 1 else ""
            return f"person {person}  {label:<12} {score:4.2f}  {side or '':<5}  {repeated}".rstrip()
        case Progress(person=person, label=label, stage=stage, progress=progress, start=start, end=end):
            took = f"  from {start:.2f} s to {end:.2f} s" if stage == "end" and end is not None else ""
            return f"person {person}  {label:<12} #{message.id} {stage:<6} {progress:4.0%}{took}"
        case Posture(person=person, posture=posture, height=height):
            return f"person {person}  is {posture}" + ("" if height is None else f", head at {height:.2f} m")
        case Presence(person=person, event=event):
            return f"person {person}  ({event}s)"
        case State(person=person, label=label, since=since):
            return f"person {person}  state: {label or 'none'} since {since:.2f} s"
        case Skeleton(person=person, joints=joints):
            return "person {}  skeleton at {:.2f} {:.2f} {:.2f}".format(person, *joints[0])
        case Status(state=state, source=source, labels=labels):
            return f"{state} ({source}); labels: {', '.join(labels)}"
