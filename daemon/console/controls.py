"""What the console may do to the service, and what it is shown of it. This runs in the daemon."""

import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from kinact.client.messages import Action, Message, Status
from kinact.daemon.console.history import History
from kinact.daemon.console.link import Facts, News, Request, Scene
from kinact.daemon.console.rehearsal import Rehearsal, tour
from kinact.daemon.console.state import model_name
from kinact.daemon.service import Service
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.replay import Replay
from kinact.models.engine import Snapshot
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)


class Controls:
    def __init__(self, service: Service, post: Callable[[News], None]) -> None:
        self._service, self._post = service, post
        self._history = History()
        self._watched = False
        self._facts: Facts | None = None
        self._model_name = model_name(service.config.console.data, service.model_path)
        self._seeds = count(1)
        self._replay = service.source if isinstance(service.source, Replay) else None
        self._rehearses = service.config.source == "demo"
        if self._replay:
            self._replay.waits_at_end = True
            if self._rehearses:
                self._replay.play(tour())
            if not service.config.loop:
                log.info("With the console on, the replay waits at its end. Ctrl+C stops the daemon.")
        # Finding it may read the whole recording, which must not happen beside the frame loop.
        self._duration = self._replay.duration if self._replay else None

    def hear(self, message: Message) -> None:
        if isinstance(message, Status):
            self._post(message)
            self._post_facts(always=True)
        elif event := self._history.hear(message, self._position()):
            self._post(event)

    def see(self, snapshot: Snapshot) -> None:
        self._history.see(snapshot.frame)
        self._show(snapshot)

    def do(self, request: Request, arguments: tuple[Any, ...]) -> Any:
        """Carry out a request. Returns its answer, or the KinactError that says why not."""
        try:
            answer = getattr(self, request)(*arguments)
        except (KinactError, OSError) as error:
            return KinactError(str(error))
        self._post_facts()
        return answer

    def watch(self, watched: bool) -> None:
        self._watched = watched
        if (latest := self._service.latest) is not None:
            self._show(latest)

    def pause(self, paused: bool) -> None:
        if not paused and self._is_over():
            self.seek(0.0)
        self._playing().pause(paused)

    def seek(self, seconds: float) -> None:
        self._playing().seek(seconds)

    def use_model(self, path: Path | None) -> None:
        model = load_model(path)
        self._service.swap_model(model)
        self._service.model_path = path
        self._model_name = model_name(self._service.config.console.data, path)
        log.info("Now using %s. Labels: %s.", path or "the starter model", ", ".join(model.labels))

    def excerpt(self, number: int) -> tuple[Action, list[Frame]]:
        return self._history.excerpt(number)

    def cue(self, label: str | None, countdown: float = 0.0) -> bool:
        """Say that a take's countdown begins, or with None that no more do. True if the stream is cut for it."""
        if self._rehearses:
            self._playing().play(tour() if label is None else Rehearsal(label, countdown, next(self._seeds)))
        return self._rehearses

    def _show(self, snapshot: Snapshot) -> None:
        if self._watched:
            self._post(Scene(snapshot, self._position(), self._history.progress, self._history.postures))
            self._post_facts()

    def _post_facts(self, always: bool = False) -> None:
        source = self._service.source
        paused = self._replay is not None and (self._replay.paused or self._is_over())
        facts = Facts(
            source.name, self._model_name, self._duration, paused, source.leading_in, self._rehearses
        )
        if always or facts != self._facts:
            self._facts = facts
            self._post(facts)

    def _position(self) -> float | None:
        return float(self._replay.position) if self._replay else None

    def _playing(self) -> Replay:
        if self._replay is None:
            raise KinactError("Only a replay can be paused and scrubbed.")
        return self._replay

    def _is_over(self) -> bool:
        replay, duration = self._replay, self._duration or 0.0
        return replay is not None and not self._service.config.loop and replay.position >= duration
