"""The MQTT output. docs/outputs.md lists the topics."""

import logging
import threading
from collections import deque
from time import monotonic
from typing import Annotated, Literal

import msgspec

from kinact.client.messages import Message, Status, encode
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.external import EVENTS, Occupancy, condition, is_stand_in, require
from kinact.daemon.outputs.home_assistant import discovery
from kinact.daemon.outputs.mqtt_link import Broker, Link, Login

log = logging.getLogger(__name__)

#: Seconds after which a message is dropped rather than delivered: a light must not answer an old wave.
MAX_AGE = 2.0
#: Messages that may wait for the broker.
QUEUE = 1000
#: The first and the longest pause between attempts to connect, in seconds.
RETRY, MAX_RETRY = 0.25, 4.0
#: Seconds that a silent broker may delay the exit.
CLOSE_TIMEOUT = 3.0

Prefix = Annotated[str, msgspec.Meta(pattern=r"^[\w. -]+(/[\w. -]+)*\Z", max_length=200)]


class MqttConfig(Login, frozen=True, forbid_unknown_fields=True):
    """The table `[mqtt]`."""

    #: Topics begin with this and the sensor's name.
    prefix: Prefix = "kinact"
    #: Home Assistant's discovery prefix, or false to announce nothing.
    discovery: Prefix | Literal[False] = "homeassistant"


class MqttOutput(Output):
    """Publishes from a thread of its own, which reconnects for ever. An event goes out once, soon, or never."""

    def __init__(self, config: MqttConfig, sensor: str) -> None:
        require("mqtt")
        self._config, self._sensor = config, sensor
        self._root = f"{config.prefix}/{sensor}"
        self._broker = Broker(config, will=(f"{self._root}/availability", b"offline"))
        self._queue: deque[tuple[float, Message]] = deque(maxlen=QUEUE)
        self._people = Occupancy()
        self._status: Status | None = None
        self._news, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="mqtt", daemon=True)
        self._thread.start()

    def wants(self, topic: str) -> bool:
        return topic.startswith(EVENTS)

    def send(self, message: Message) -> None:
        if is_stand_in(message):
            return
        self._people.follow(message)
        if isinstance(message, Status):
            self._status = message
        self._queue.append((monotonic(), message))
        self._news.set()

    def close(self) -> None:
        self._closing.set()
        self._news.set()
        self._thread.join(CLOSE_TIMEOUT)

    def _work(self) -> None:
        pause, complaint = RETRY, None
        while True:
            try:
                with self._broker.connect() as link:
                    log.info("MQTT: publishing to %s under %s/.", self._config.broker, self._root)
                    pause, complaint = RETRY, None
                    return self._serve(link)
            except OSError as error:
                if complaint != (complaint := error.strerror or str(error)):
                    log.warning("MQTT: %s: %s. Trying again.", self._config.broker, complaint.rstrip("."))
            if self._closing.wait(pause):
                return None
            pause = min(2 * pause, MAX_RETRY)

    def _serve(self, link: Link) -> None:
        """Publish until the output is closed. Raises OSError if the connection fails first."""
        closing = False
        while not closing:
            self._news.clear()
            closing = self._closing.is_set()
            link.retain(self._facts("online"))
            while self._queue:
                queued, message = self._queue.popleft()
                if monotonic() - queued <= MAX_AGE:
                    # Waiting for each status to be confirmed keeps events from piling up in a dead connection.
                    topic = f"{self._root}/{message.topic.rstrip('/')}"
                    link.publish(topic, encode(message), confirm=isinstance(message, Status))
            if not closing and not self._news.wait(MAX_AGE):
                link.keep_alive()
        link.retain(self._facts("offline"))

    def _facts(self, availability: str) -> dict[str, bytes]:
        """All that the broker is to retain, by topic."""
        status, facts = self._status, {}
        if status is not None and self._config.discovery:
            facts = discovery(self._config.discovery, self._root, self._sensor, status.labels)
        return facts | {
            f"{self._root}/state": (condition(status) if status else "waiting").encode(),
            f"{self._root}/people": str(len(self._people)).encode(),
            f"{self._root}/lowest_posture": self._people.lowest.encode(),
            f"{self._root}/availability": availability.encode(),
        }
