"""Driving the daemon: in this process with a scripted source, or as a command with plain sockets."""

import json
from contextlib import contextmanager
from functools import cache

import numpy as np
import zmq

from kinact.client import Action, Presence, Status
from kinact.daemon.config import Config
from kinact.daemon.outputs.base import Output
from kinact.daemon.service import Service
from kinact.drivers.formats import write_recording
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.source import Source
from kinact.models.recognition.store import load_model

#: Seconds after which something that must happen has failed to, even on a loaded machine.
PATIENCE = 60
ANY_PORT = "tcp://127.0.0.1:*"

starter = cache(load_model)


@cache
def performance(*script, people=1):
    return tuple(Performance(script or None, people=people).frames())


def recording(path, *script, people=1):
    write_recording(path, performance(*script, people=people))
    return path


def standing(id, x=0.0, z=2.5):
    joints = performance("stand")[0].people[0].joints
    return Person(id, joints - joints[0] + np.float32([x, 0, z]))


def scene(*stretches):
    """Frames at 10 Hz, from pairs of a duration and the people in view."""
    casts = [tuple(people) for seconds, people in stretches for _ in range(round(seconds * 10))]
    return [Frame(index / 10, people) for index, people in enumerate(casts)]


class Script(Source):
    """Delivers each frame of its steps, sets the attributes in each dict, and calls each function."""

    name, kind, inputs = "the script", "live", frozenset(["skeleton"])

    def __init__(self, *steps):
        self._steps = iter(steps)

    def read(self, timeout):
        step = next(self._steps, {"state": "ended"})
        if isinstance(step, Frame):
            self.state = "streaming"
            return step
        if isinstance(step, dict):
            vars(self).update(step)
        else:
            step()
        return None


class Collector(Output, list):
    def __init__(self, *prefixes):
        self._prefixes = prefixes

    def wants(self, topic):
        return topic.startswith(self._prefixes) if self._prefixes else super().wants(topic)

    def send(self, message):
        self.append(message)


def serve(source, *prefixes, model=None, **settings):
    """The messages of a whole run."""
    messages = Collector(*prefixes)
    with Service(Config(bind=ANY_PORT, **settings), source, model or starter()) as service:
        service.add_output(messages)
        source.service = service
        service.run()
    return list(messages)


def actions(messages):
    return [(m.time, m.person, m.label, m.score, m.start, m.side) for m in messages if isinstance(m, Action)]


def visits(messages):
    return [(m.time, m.person, m.event) for m in messages if isinstance(m, Presence)]


def states(messages):
    """Each change of state or of the kind of source."""
    seen = [(m.state, m.source) for m in messages if isinstance(m, Status)]
    return [now for before, now in zip([None, *seen], seen, strict=False) if now != before]


def events(messages):
    """What must be equal between two runs, of action messages as plain JSON."""
    same = ("time", "person", "label", "score", "start", "side", "position", "seq")
    return [[message[key] for key in same] for message in messages if message["type"] == "action"]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def plain_subscriber(endpoint, *prefixes, **options):
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        for name, value in ({"linger": 0, "rcvtimeo": PATIENCE * 1000} | options).items():
            setattr(socket, name, value)
        socket.connect(endpoint)
        for prefix in prefixes or [""]:
            socket.subscribe(prefix)
        yield socket


def read_until(socket, **fields):
    """The messages up to the first that has these fields, each with its topic added."""
    messages = []
    while not messages or not fields.items() <= messages[-1].items():
        topic, body = socket.recv_multipart()
        messages.append(json.loads(body) | {"topic": topic.decode()})
    return messages


def wait_for_log(process, words):
    for line in process.stderr:
        if words in line:
            return line
    raise AssertionError(f"the command ended without saying {words!r}")
