"""The daemon's end of the console: it starts the console's process, feeds it, and does what it asks."""

import logging
import multiprocessing
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from time import sleep
from typing import Any

from kinact.client.messages import Message, Status
from kinact.daemon.config import Config
from kinact.daemon.console.link import Facts, News, Scene
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.loopback import address_of, listen
from kinact.daemon.service import Service
from kinact.drivers.errors import KinactError
from kinact.drivers.replay import Replay
from kinact.models.engine import Snapshot
from kinact.models.recognition.model import Model
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)

#: News that may wait for the console, which loses the oldest if it falls further behind: 2 s of frames.
BACKLOG = 64
#: Seconds that news is held back, so that a frame's subscribers get the cores first.
COURTESY = 0.004
#: Seconds that the console may delay the exit.
CLOSE_TIMEOUT = 3.0


class ConsoleOutput(Output):
    """Passes on the rare messages, and frames only while a browser is connected."""

    def __init__(self, service: Service) -> None:
        self._backlog: deque[News] = deque(maxlen=BACKLOG)
        self._waiting = threading.Event()
        self._closing = False
        with listen(service.config.console.port, "--web-port, or `port` under [console]") as listener:
            self.url = address_of(listener)
            self._controls = Controls(service, self._post)
            self._process, news, requests = _start(service.config, listener)
        self._feeder = threading.Thread(target=self._feed, args=(news,), name="console news", daemon=True)
        self._feeder.start()
        threading.Thread(target=self._obey, args=(requests,), name="console requests", daemon=True).start()
        log.info("Console: %s", self.url)

    def send(self, message: Message) -> None:
        self._post(message)
        if isinstance(message, Status):
            self._post(self._controls.facts())

    def see(self, snapshot: Snapshot) -> None:
        self._controls.show(snapshot)

    def close(self) -> None:
        self._closing = True
        self._waiting.set()
        self._process.join(CLOSE_TIMEOUT)
        self._process.kill()
        self._process.join()
        self._feeder.join()

    def _post(self, news: News) -> None:
        self._backlog.append(news)
        self._waiting.set()

    def _feed(self, pipe: Connection) -> None:
        with pipe, suppress(OSError):
            while not self._closing or self._backlog:
                self._waiting.wait()
                sleep(COURTESY)
                if not self._closing:
                    self._waiting.clear()
                while self._backlog:
                    pipe.send(self._backlog.popleft())

    def _obey(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                request, argument = pipe.recv()
                pipe.send(self._controls.do(request, argument))
        self._controls.watch(False)
        if not self._closing:
            log.error("The console has stopped. Recognition goes on; restart kinact to get it back.")


class Controls:
    """What the console may do to the service, and what it is shown of it."""

    def __init__(self, service: Service, post: Callable[[News], None]) -> None:
        self._service, self._post = service, post
        self._replay = service.source if isinstance(service.source, Replay) else None
        # Finding it may read the whole recording, which must not happen beside the frame loop.
        self._duration = self._replay.duration if self._replay else None
        self._watched = False
        self._chosen: tuple[Model, Path | None] = service.model, service.config.model

    def facts(self) -> Facts:
        service, (model, path) = self._service, self._chosen
        path = path if model is service.model else service.config.model  # A SIGHUP has come since.
        taught = path != service.config.model
        return Facts(
            service.source.name, str(path) if path else None, taught, self._duration, self._is_paused()
        )

    def show(self, snapshot: Snapshot) -> None:
        if not self._watched:
            return
        self._post(Scene(snapshot, self._replay.position if self._replay else None))
        if self._is_over() and not self._is_paused():  # Its end would end the daemon, under the user's hands.
            self.do("pause", True)

    def do(self, request: str, argument: object) -> str | None:
        """Carry out a `link.Request`. Returns why not, or None."""
        try:
            getattr(self, request)(argument)
        except (KinactError, OSError) as error:
            return str(error)
        self._post(self.facts())
        return None

    def watch(self, watched: bool) -> None:
        self._watched = watched
        if (latest := self._service.latest) is not None:
            self.show(latest)

    def pause(self, paused: bool) -> None:
        if not paused and self._is_over():
            self.seek(0.0)
        self._playing().pause(paused)

    def seek(self, seconds: float) -> None:
        self._playing().seek(seconds)

    def use_model(self, path: Path | None) -> None:
        model = load_model(path)
        self._service.swap_model(model)
        self._chosen, self._service.model_path = (model, path), path
        log.info("Now using %s. Labels: %s.", path or "the starter model", ", ".join(model.labels))

    def _playing(self) -> Replay:
        if self._replay is None:
            raise KinactError("Only a replay can be paused and scrubbed.")
        return self._replay

    def _is_paused(self) -> bool:
        return self._replay is not None and self._replay.paused

    def _is_over(self) -> bool:
        replay = self._replay
        return replay is not None and not self._service.config.loop and replay.position >= replay.duration


def _start(config: Config, listener: socket.socket) -> tuple[Any, Connection, Connection]:
    """The console's process, and our ends of the pipes for news and requests."""
    context = multiprocessing.get_context("spawn")
    (their_news, news), (their_requests, requests) = context.Pipe(duplex=False), context.Pipe()
    process = context.Process(target=_run, args=(config, listener, their_news, their_requests), daemon=True)
    # The child inherits this, so Ctrl+C cannot break into it even while it starts.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with their_news, their_requests:
            process.start()
    finally:
        signal.signal(signal.SIGINT, handler)
    return process, news, requests


def _run(*arguments: Any) -> None:
    from kinact.daemon.console.child import serve

    serve(*arguments)
