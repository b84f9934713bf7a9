"""The daemon's end of the console: it starts the console's process, feeds it, and does what it asks."""

import logging
import multiprocessing
import signal
import socket
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection
from time import sleep
from typing import Any

from kinact.client.messages import Message
from kinact.daemon.config import Config
from kinact.daemon.console.controls import Controls
from kinact.daemon.console.link import Event, News
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.loopback import address_of, listen
from kinact.daemon.service import Service
from kinact.models.engine import Snapshot

log = logging.getLogger(__name__)

#: What may wait for the console, which loses the oldest if it falls further behind: 2 s of frames, and events.
BACKLOG, EVENT_BACKLOG = 64, 1000
#: Seconds that news is held back, so that a frame's subscribers get the cores first.
COURTESY = 0.004
#: Seconds that the console may delay the exit.
CLOSE_TIMEOUT = 3.0


class ConsoleOutput(Output):
    """Passes on events and statuses, and frames only while a browser is connected."""

    def __init__(self, service: Service) -> None:
        self._backlog: deque[News] = deque(maxlen=BACKLOG)
        self._events: deque[News] = deque(maxlen=EVENT_BACKLOG)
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

    def wants(self, topic: str) -> bool:
        return super().wants(topic) or topic.startswith(("progress/", "posture/"))

    def send(self, message: Message) -> None:
        self._controls.hear(message)

    def see(self, snapshot: Snapshot) -> None:
        self._controls.see(snapshot)

    def close(self) -> None:
        self._closing = True
        self._waiting.set()
        self._process.join(CLOSE_TIMEOUT)
        self._process.kill()
        self._process.join()
        self._feeder.join()

    def _post(self, news: News) -> None:
        (self._events if isinstance(news, Event) else self._backlog).append(news)
        self._waiting.set()

    def _feed(self, pipe: Connection) -> None:
        with pipe, suppress(OSError):
            while not self._closing or self._events or self._backlog:
                self._waiting.wait()
                sleep(COURTESY)
                if not self._closing:
                    self._waiting.clear()
                while queue := self._events or self._backlog:
                    pipe.send(queue.popleft())

    def _obey(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                number, request, arguments = pipe.recv()
                pipe.send((number, self._controls.do(request, arguments)))
        self._controls.watch(False)
        if not self._closing:
            log.error("The console has stopped. Recognition goes on; restart kinact to get it back.")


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
