"""A real MQTT broker on a free loopback port, and a client that listens to all of it."""

import getpass
import os
import queue
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from tests.daemon.harness import PATIENCE
from tests.support import free_port

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
needs_mosquitto = pytest.mark.skipif(MOSQUITTO is None, reason="mosquitto is not installed")


class Mosquitto:
    """Runs within its `with` block, and keeps its port across `stop` and `start`."""

    def __init__(self, folder, settings="allow_anonymous true"):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._config = folder / "mosquitto.conf"
        self._config.write_text(f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n")

    def start(self):
        self.process = subprocess.Popen([MOSQUITTO, "-c", self._config], stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.02)
        raise AssertionError("mosquitto did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def listening(self, prepare=lambda client: None):
        """Yields an `Inbox`, once it is subscribed to everything."""
        inbox, client = Inbox(), Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_subscribe = lambda *_: inbox.arrivals.put(None)
        client.on_message = lambda _, __, message: inbox.arrivals.put(message)
        prepare(client)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            inbox.arrivals.get(timeout=PATIENCE)
            yield inbox
        finally:
            client.disconnect()
            client.loop_stop()
            client.on_connect = None  # Or the client, and its sockets, would wait for the garbage collector.

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Inbox:
    def __init__(self):
        self.arrivals = queue.Queue()
        #: The topic and text of all that `until` has gone through.
        self.seen = []

    def until(self, topic, text=None):
        """The text of the next message on this topic, or of the next with this text."""
        deadline = time.monotonic() + PATIENCE
        while True:
            message = self.arrivals.get(timeout=max(deadline - time.monotonic(), 0))
            self.seen.append((message.topic, message.payload.decode()))
            if message.topic == topic and text in (None, self.seen[-1][1]):
                return self.seen[-1][1]

    def topics(self, part):
        return [topic for topic, _ in self.seen if part in topic]
