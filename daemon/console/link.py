"""What the daemon and its console tell each other, through two pipes: one for news, one for requests."""

import threading
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Literal

from kinact.client.messages import Message
from kinact.drivers.errors import KinactError
from kinact.models.engine import Snapshot

#: The methods of `output.Controls`.
Request = Literal["watch", "pause", "seek", "use_model"]


@dataclass(frozen=True, slots=True)
class Scene:
    """One frame. `position` is its time in the recording, if it is from a replay."""

    snapshot: Snapshot
    position: float | None


@dataclass(frozen=True, slots=True)
class Facts:
    """What a status does not say."""

    source: str
    #: None for the starter model. It is `taught` if it is not the one that the settings name.
    model: str | None
    taught: bool
    #: None unless the source is a replay.
    duration: float | None
    paused: bool


News = Message | Scene | Facts


class Remote:
    """The daemon, as any thread of the console sees it."""

    def __init__(self, requests: Connection) -> None:
        self._requests = requests
        self._turn = threading.Lock()

    def ask(self, request: Request, argument: object) -> None:
        """Have the daemon do something, and wait until it has. Raises KinactError if it refuses."""
        with self._turn:
            try:
                self._requests.send((request, argument))
                refusal = self._requests.recv()
            except (EOFError, OSError):
                refusal = "The daemon has stopped."
        if refusal is not None:
            raise KinactError(refusal)
