"""What the outputs to other people's systems have in common."""

from importlib.util import find_spec
from urllib.parse import SplitResult, urlsplit

from kinact.client.messages import Message, Posture, Presence, Status
from kinact.drivers.errors import KinactError, install_command

#: The module that each output needs, by the name of its table and its extra.
LIBRARIES = {"metrics": "prometheus_client", "mqtt": "paho", "osc": "pythonosc"}
#: All topics but those of every frame.
EVENTS = ("action/", "progress/", "posture/", "person/", "status/")
#: From the highest to the lowest.
POSTURES = ("standing", "sitting", "lying")


class Occupancy:
    """Who is being watched, and in what posture. One thread may follow messages while another reads."""

    def __init__(self) -> None:
        self._postures: dict[int, str | None] = {}

    def __len__(self) -> int:
        return len(self._postures)

    def follow(self, message: Message) -> None:
        match message:
            case Presence(event="enter"):
                self._postures[message.person] = None
            case Presence():
                self._postures.pop(message.person, None)
            case Posture():
                self._postures[message.person] = message.posture

    def count(self, posture: str) -> int:
        return list(self._postures.values()).count(posture)

    @property
    def lowest(self) -> str:
        """The lowest of everyone's postures, so that one who lies shows among others, or `none`."""
        return next(filter(self.count, reversed(POSTURES)), "none")


def require(extra: str) -> None:
    """Refuse to go on without the library of an extra."""
    if find_spec(LIBRARIES[extra]) is None:
        raise KinactError(f"The {extra} output needs an extra library. Run: {install_command(extra)}")


def is_stand_in(message: Message) -> bool:
    """Whether a message tells of the people in a fallback replay, who must not switch anything on."""
    return message.source == "fallback" and not isinstance(message, Status)


def condition(status: Status) -> str:
    """A status in one word, which is `streaming` only while actions are passed on."""
    return "fallback" if (status.state, status.source) == ("streaming", "fallback") else status.state


def split_address(url: str) -> SplitResult | None:
    """The parts of `scheme://host:port`, where only the host must be present. None if it is anything else."""
    try:
        parts = urlsplit(url)
        extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
        return parts if (parts.hostname or "").encode("idna") and parts.port != 0 and not extras else None
    except ValueError:
        return None
