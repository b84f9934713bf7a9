"""The Open Sound Control output, over UDP. docs/outputs.md lists the addresses."""

import logging
import socket
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any
from urllib.parse import quote

import msgspec

from kinact.client.messages import Action, Message, Posture, Presence, Progress, Skeleton, State, Status
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.external import (
    EVENTS,
    POSTURES,
    Occupancy,
    condition,
    is_stand_in,
    require,
    split_address,
)
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)

NOWHERE = (0.0, 0.0, 0.0)
STAGES = ("begin", "update", "end", "cancel")


class OscConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The table `[osc]`."""

    #: One `host:port`, or several.
    to: str | tuple[str, ...]
    #: Whether to send each label's score, and the joints, with every frame.
    scores: bool = False
    skeletons: bool = False

    def __post_init__(self) -> None:
        if not self.receivers:
            raise ValueError("`to` names no receiver")

    @property
    def receivers(self) -> list[tuple[str, int]]:
        return [_receiver(text) for text in ([self.to] if isinstance(self.to, str) else self.to)]


class OscOutput(Output):
    """Sends one datagram for each message, and never waits. A receiver that is off loses it."""

    def __init__(self, config: OscConfig, sensor: str) -> None:
        require("osc")
        from pythonosc.osc_message_builder import build_msg

        self._build = build_msg
        self._root = "/" + _escape(sensor)
        self._topics = EVENTS + ("state/",) * config.scores + ("skeleton/",) * config.skeletons
        self._people = Occupancy()
        self._failing: set[socket.socket] = set()
        with ExitStack() as stack:
            self._links = [
                (stack.enter_context(socket.socket(family, socket.SOCK_DGRAM)), address)
                for family, address in [_resolve(*receiver) for receiver in config.receivers]
            ]
            for link, _ in self._links:
                link.setblocking(False)
            self._closing = stack.pop_all()

    def wants(self, topic: str) -> bool:
        return topic.startswith(self._topics)

    def send(self, message: Message) -> None:
        if not is_stand_in(message):
            self._people.follow(message)
            for path, arguments in self._translate(message):
                self._transmit(self._build(self._root + path, arguments).dgram)

    def close(self) -> None:
        self._closing.close()

    def _translate(self, message: Message) -> Iterator[tuple[str, list[Any]]]:
        """Numbers come before text, because some receivers read nothing else."""
        match message:
            case Action(label=label, person=person):
                where = message.position or NOWHERE
                yield (
                    f"/action/{_escape(label)}",
                    [person, message.score, *where, label, message.side or "none"],
                )
                yield f"/count/{_escape(label)}", [person, message.id, message.count, label]
            case Progress(label=label, stage=stage):
                seconds = (message.time if message.end is None else message.end) - message.start
                numbers = (
                    message.person,
                    message.id,
                    STAGES.index(stage),
                    float(message.progress),
                    float(seconds),
                )
                yield f"/progress/{_escape(label)}", [*numbers, label, stage]
            case Posture(posture=posture):
                yield "/posture", [message.person, POSTURES.index(posture), message.height or 0.0, posture]
            case Presence(event=event, person=person):
                yield f"/person/{event}", [person, *(message.position or NOWHERE)]
                yield "/people", [len(self._people)]
            case State():
                for label, score in message.scores.items():
                    yield f"/score/{_escape(label)}", [message.person, score]
            case Skeleton():
                yield "/skeleton", [message.person, *(value for joint in message.joints for value in joint)]
            case Status():
                state = condition(message)
                yield "/status", [int(state == "streaming"), message.fps, state]
                yield "/people", [len(self._people)]

    def _transmit(self, datagram: bytes) -> None:
        for link, address in self._links:
            try:
                link.sendto(datagram, address)
                self._failing.discard(link)
            except BlockingIOError:
                pass
            except OSError as error:
                if link not in self._failing:
                    log.warning("OSC cannot reach %s: %s. Its messages are lost.", address[0], error.strerror)
                self._failing.add(link)


def _escape(name: str) -> str:
    """A name as one part of an address, which may hold only ASCII, and no space."""
    return quote(name, safe="")


def _receiver(text: str) -> tuple[str, int]:
    parts = split_address(f"//{text}")
    if parts is None or parts.hostname is None or parts.port is None:
        raise ValueError(f"{text!r} is not a receiver. Give HOST:PORT, such as 127.0.0.1:9000")
    return parts.hostname, parts.port


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """IPv4 if the host has it, as few OSC programs listen on anything else."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except OSError as error:
        raise KinactError(
            f"The OSC receiver {host} is unknown: {error.strerror}. Give its address."
        ) from error
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
