"""What a subscriber can tell about a daemon from its messages, and from their absence."""

import math
from time import monotonic

import msgspec

from kinact.client.messages import Message, Status

#: Person ids never stop growing, so only this many of the most recent topics are checked for gaps.
REMEMBERED_TOPICS = 4096


class Gap(msgspec.Struct, frozen=True):
    """`lost` messages of one topic never arrived, because the reader was too slow or the link was down."""

    endpoint: str
    topic: str
    lost: int

    def __str__(self) -> str:
        return f"{self.endpoint}: lost {self.lost} of the messages on {self.topic}"


class Restart(msgspec.Struct, frozen=True):
    """The daemon has started again, as `run`. Its clock and its person ids start afresh."""

    endpoint: str
    run: str

    def __str__(self) -> str:
        return f"{self.endpoint}: the daemon has restarted"


class Silence(msgspec.Struct, frozen=True):
    """Not even a status has come for `seconds`: the daemon is dead, out of reach, or refuses our key."""

    endpoint: str
    seconds: float

    def __str__(self) -> str:
        return f"{self.endpoint}: no sign of a daemon for {self.seconds:g} s; still trying"


Notice = Gap | Restart | Silence


class Continuity:
    """Follows the messages of one endpoint, and reports each break in them once."""

    def __init__(self, endpoint: str, silence: float) -> None:
        self.endpoint = endpoint
        self._silence = silence
        self._deadline = monotonic() + silence
        self._run: str | None = None
        self._seq: dict[str, int] = {}

    def hear(self, message: Message) -> Gap | Restart | None:
        """The break that comes before this message, if there is one."""
        ended = isinstance(message, Status) and message.state == "ended"
        self._deadline = math.inf if ended else monotonic() + self._silence

        topic = message.topic
        if message.run != self._run:
            first, self._run, self._seq = self._run is None, message.run, {topic: message.seq}
            return None if first else Restart(self.endpoint, message.run)
        lost = message.seq - self._seq.pop(topic, message.seq) - 1
        self._seq[topic] = message.seq
        if len(self._seq) > REMEMBERED_TOPICS:
            del self._seq[next(iter(self._seq))]
        return Gap(self.endpoint, topic, lost) if lost > 0 else None

    def overdue(self) -> Silence | None:
        """To be asked when no message is waiting. A daemon that announced its end is not missed."""
        if monotonic() < self._deadline:
            return None
        self._deadline = math.inf
        return Silence(self.endpoint, self._silence)
