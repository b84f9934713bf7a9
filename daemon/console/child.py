"""The console's process. It ends when the daemon closes the pipe, or dies."""

import logging
import socket
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from kinact.daemon.config import Config
from kinact.daemon.console.app import Console
from kinact.daemon.console.link import Remote
from kinact.daemon.console.priority import lower_priority
from kinact.daemon.outputs.loopback import Server
from kinact.daemon.signals import RELOAD, STOP, on_signals

NICENESS = 5


def serve(config: Config, listener: socket.socket, news: Connection, requests: Connection) -> None:
    lower_priority(0, NICENESS)
    logging.basicConfig(format="console: %(message)s")
    console = Console(config, Remote(requests))
    with (
        on_signals(STOP + RELOAD, lambda: None),  # A terminal sends them to all; they are for the daemon.
        closing(Server(console.app(), listener, websockets=True)),
        closing(console),
        suppress(EOFError, OSError),
    ):
        while True:
            console.hear(news.recv())
