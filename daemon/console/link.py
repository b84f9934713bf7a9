"""What the daemon and its console tell each other, through two pipes: one for news, one for requests."""

import threading
from dataclasses import dataclass, field
from itertools import count
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any, Literal

from kinact.client.messages import Action, Posture, Presence, Progress, Status
from kinact.drivers.errors import KinactError
from kinact.models.engine import Snapshot

#: The methods of `controls.Controls`.
Request = Literal["watch", "pause", "seek", "use_model", "excerpt", "cue"]
#: Seconds after which a request is given up.
PATIENCE = 30.0


@dataclass(frozen=True, slots=True)
class Scene:
    """One frame. `position` is its time in the recording, if it is from a replay."""

    snapshot: Snapshot
    position: float | None
    #: By person, the action that is under way, and the posture.
    progress: dict[int, Progress] = field(default_factory=dict)
    postures: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    """A message that the console lists or draws. They are numbered from 1, so that a lost one shows."""

    number: int
    message: Action | Presence | Posture | Progress
    position: float | None


@dataclass(frozen=True, slots=True)
class Facts:
    """What a status does not say."""

    source: str
    #: The `state.model_name` of the one in use.
    model: str
    #: None unless the source is a replay.
    duration: float | None
    paused: bool
    seeking: bool
    #: Whether a simulated performer does the takes.
    rehearses: bool


News = Status | Event | Scene | Facts


class Remote:
    """The daemon, as any thread of the console sees it."""

    def __init__(self, requests: Connection) -> None:
        self._requests = requests
        self._numbers = count()
        self._turn = threading.Lock()

    def ask(self, request: Request, *arguments: object) -> Any:
        """Have the daemon do something, and return its answer. Raises KinactError if it refuses or hangs."""
        deadline = monotonic() + PATIENCE
        with self._turn:
            try:
                self._requests.send((number := next(self._numbers), request, arguments))
                while self._requests.poll(max(deadline - monotonic(), 0)):
                    answered, answer = self._requests.recv()
                    if answered != number:  # The answer to a request that was given up.
                        continue
                    if isinstance(answer, KinactError):
                        raise answer
                    return answer
            except EOFError, OSError:
                raise KinactError("The daemon has stopped.") from None
        raise KinactError("The daemon is not responding.")
