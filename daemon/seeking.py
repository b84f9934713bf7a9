"""Keeps the lead-in of a replay's seek from the subscribers."""

from dataclasses import replace

import msgspec

from kinact.client.messages import Action, Message, Posture, Presence, Progress
from kinact.drivers.frame import Frame
from kinact.drivers.source import Source
from kinact.models.engine import Engine, Snapshot

#: What a message is about: someone's presence, someone's posture, or an action under way.
type Subject = tuple[type, int]


class SeekFilter:
    """Runs the engine. Of a lead-in it tells only what differs in the end: people, postures, open actions."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        #: The newest frame that was no lead-in. The first after a seek is marked as a cut.
        self.latest: Snapshot | None = None
        #: What holds now as subscribers know it, and during a seek as the engine does.
        self._told: dict[Subject, Message] = {}
        self._true: dict[Subject, Message] | None = None
        #: The withheld messages that end something of which subscribers know.
        self._endings: dict[Subject, Message] = {}
        #: The open actions that fired in a lead-in. For subscribers they never did.
        self._unheard: set[int] = set()

    def process(self, frame: Frame, source: Source) -> list[Message]:
        engine, previous = self._engine, self._engine.latest
        if self._true is None and not (source.rewound or source.leading_in):
            messages = engine.process(frame)
            self.latest = self.latest if engine.latest is previous else engine.latest
            _follow(self._told, messages)
            return [self._as_heard(message) for message in messages] if self._unheard else messages
        time, engine.factory.silent = engine.factory.time, True
        messages = (engine.restart() if source.rewound else []) + engine.process(frame)
        engine.factory.silent = False
        self._withhold(messages)
        if source.leading_in or engine.latest is None:
            self._unheard |= {message.id for message in messages if isinstance(message, Action)}
            engine.factory.time = time
            return []
        self.latest = engine.latest._replace(frame=replace(engine.latest.frame, cut=True))
        return self._catch_up([message for message in messages if _subject(message) is None])

    def reset(self) -> list[Message]:
        """`Engine.reset`, which may come in the middle of a seek."""
        self.latest, self._engine.factory.silent = None, True
        self._withhold(self._engine.reset())
        self._engine.factory.silent = False
        return self._catch_up([])

    def _withhold(self, messages: list[Message]) -> None:
        self._true = dict(self._told) if self._true is None else self._true
        _follow(self._true, messages)
        self._endings |= {key: m for m in messages if _ends(m) and (key := _subject(m)) and key in self._told}

    def _catch_up(self, news: list[Message]) -> list[Message]:
        true, told = self._true or {}, self._told
        ended = [ending for key, ending in self._endings.items() if key not in true]
        begun = [m for key, m in true.items() if key not in told or _posture(m) != _posture(told[key])]
        messages = [self._engine.factory.reissue(self._as_heard(message)) for message in ended + begun + news]
        self._told, self._true, self._endings = true, None, {}
        self._unheard = {id for id in self._unheard if (Progress, id) in true}
        return messages

    def _as_heard(self, message: Message) -> Message:
        if not (isinstance(message, Progress) and message.stage == "end" and message.id in self._unheard):
            return message
        self._unheard.remove(message.id)
        return msgspec.structs.replace(message, stage="cancel", end=None)


def _subject(message: Message) -> Subject | None:
    if isinstance(message, Progress):
        return Progress, message.id
    return (type(message), message.person) if isinstance(message, Presence | Posture) else None


def _ends(message: Message) -> bool:
    if isinstance(message, Progress):
        return message.stage in ("end", "cancel")
    return isinstance(message, Presence) and message.event == "leave"


def _posture(message: Message) -> str | None:
    return message.posture if isinstance(message, Posture) else None


def _follow(state: dict[Subject, Message], messages: list[Message]) -> None:
    """Keep the `enter` of each person who is present, their posture, and the `begin` of each open action."""
    for message in messages:
        if (key := _subject(message)) is None:
            continue
        if _ends(message):
            state.pop(key, None)
            if isinstance(message, Presence):
                state.pop((Posture, message.person), None)
        elif not (isinstance(message, Progress) and key in state):
            state[key] = message
