import asyncio
import subprocess
import sys
from contextlib import ExitStack

import pytest
import zmq
from msgspec.structs import replace

from kinact.client import (
    Action,
    Gap,
    Posture,
    Presence,
    Progress,
    Restart,
    Silence,
    State,
    Status,
    Subscriber,
)
from kinact.client.messages import decode, encode
from kinact.client.notices import REMEMBERED_TOPICS, Continuity
from tests.support import free_endpoint

PATIENCE = 30
ENVELOPE = {"v": 1, "sensor": "hall", "source": "live", "run": "9f2c41d0", "seq": 1, "time": 2.0, "wall": 3.0}
WAVE = Action(**ENVELOPE, person=3, label="wave", score=0.97, start=1.0, side="right", position=(0, 0, 2))
STATE = State(**ENVELOPE, person=3, label=None, since=0.0, scores={"wave": 0.1})
ENTER = Presence(**ENVELOPE, person=3, event="enter", position=None)
STATUS = Status(**ENVELOPE, state="streaming", labels=("wave",), fps=30.0, dropped=0, latency_ms=0.2)


class Stage:
    """A bare socket that publishes whatever a test tells it to."""

    def __init__(self, socket):
        self.socket = socket
        self.socket.rcvtimeo = PATIENCE * 1000
        self.socket.bind("tcp://127.0.0.1:*")
        self.endpoint = self.socket.last_endpoint.decode()

    def greet(self):
        while self.socket.recv() != b"\1status/":
            pass

    def send(self, *messages):
        for message in messages:
            self.socket.send_multipart([message.topic.encode(), encode(message)])


@pytest.fixture
def new_stage():
    with zmq.Context() as context, ExitStack() as sockets:
        context.linger = 0
        yield lambda: Stage(sockets.enter_context(context.socket(zmq.XPUB)))


@pytest.fixture
def stage(new_stage):
    return new_stage()


def received(stage, messages, count, **options):
    with Subscriber(stage.endpoint, silence=PATIENCE, **options) as subscriber:
        stage.greet()
        stage.send(*messages)
        return [subscriber.receive(PATIENCE) for _ in range(count)]


def test_messages_are_typed_and_per_frame_topics_are_left_out(stage):
    assert received(stage, [ENTER, STATE, WAVE, STATUS], 3) == [ENTER, WAVE, STATUS]


def test_topics_can_be_chosen(stage):
    assert received(stage, [ENTER, STATUS, WAVE, STATE], 1, topics=["state"]) == [STATE]


def test_progress_and_posture_come_only_when_asked_for_and_obey_the_labels(stage):
    begin = Progress(**ENVELOPE, person=3, label="wave", id=1, stage="begin", progress=0.1, start=1.0)
    sent = [
        replace(begin, label="kick"),
        begin,
        Posture(**ENVELOPE, person=3, posture="lying", height=0.2),
        WAVE,
    ]
    assert received(stage, sent, 2, topics=["progress", "posture"], labels=["wave"]) == sent[1:3]
    assert received(stage, sent, 1) == [WAVE]


def test_a_label_filter_matches_whole_labels(stage):
    others = [replace(WAVE, label=label) for label in ("wave_twice", "w", "kick")]
    assert received(stage, [*others, WAVE], 1, labels="wave") == [WAVE]


def test_a_label_matches_however_its_accents_are_typed(stage):
    action = replace(WAVE, label="salu\u00e9")
    assert received(stage, [action], 1, labels=["salue\u0301"]) == [action]


def test_a_gap_is_counted_per_topic(stage):
    sent = [replace(WAVE, seq=7), STATUS, replace(WAVE, seq=8), replace(WAVE, seq=11)]
    assert received(stage, sent, 5) == [*sent[:3], Gap(stage.endpoint, "action/wave/", 2), sent[3]]


def test_a_restart_is_no_gap(stage):
    sent = [WAVE, replace(STATUS, run="new"), replace(WAVE, run="new", seq=5)]
    assert received(stage, sent, 4) == [WAVE, Restart(stage.endpoint, "new"), *sent[1:]]


def test_each_silence_is_reported_once(stage):
    with Subscriber(stage.endpoint, silence=0.05) as subscriber:
        stage.greet()
        for seq in (1, 2):
            assert subscriber.receive(PATIENCE) == Silence(stage.endpoint, 0.05)
            assert subscriber.receive(0.1) is None
            stage.send(replace(STATUS, seq=seq))
            assert subscriber.receive(PATIENCE).seq == seq


def test_a_daemon_that_ended_is_not_missed():
    continuity = Continuity("here", silence=0)
    continuity.hear(replace(STATUS, state="ended"))
    assert continuity.overdue() is None


def test_gaps_are_still_seen_after_many_people():
    continuity = Continuity("here", silence=1)
    for person in range(2 * REMEMBERED_TOPICS):
        assert continuity.hear(replace(STATE, person=person)) is None
        assert continuity.hear(replace(STATUS, seq=person)) is None
    assert continuity.hear(replace(STATUS, seq=person + 2)) == Gap("here", "status/", 1)


def test_several_daemons_are_followed_apart(new_stage):
    hall, yard = new_stage(), new_stage()
    with Subscriber(hall.endpoint, yard.endpoint, silence=PATIENCE) as subscriber:
        for stage in (hall, yard):
            stage.greet()
        for seq in (1, 2):
            for stage, name in ((hall, "hall"), (yard, "yard")):
                stage.send(message := replace(WAVE, sensor=name, run=name, seq=seq))
                assert subscriber.receive(PATIENCE) == message


def test_a_daemon_may_start_later(new_stage):
    endpoint = free_endpoint()
    with Subscriber(endpoint, silence=PATIENCE) as subscriber:
        assert subscriber.receive(0) is None
        stage = new_stage()
        stage.socket.bind(endpoint)
        stage.greet()
        stage.send(WAVE)
        assert next(subscriber) == WAVE


def test_asyncio_loses_nothing_to_a_cancelled_wait(stage):
    async def listen():
        with Subscriber(stage.endpoint, silence=PATIENCE) as subscriber:
            stage.greet()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(subscriber), 0.05)
            asyncio.get_running_loop().call_later(0.05, stage.send, WAVE, STATUS)
            items = []
            async for item in subscriber:
                items.append(item)
                if isinstance(item, Status):
                    break
            return items

    assert asyncio.run(listen()) == [WAVE, STATUS]


def test_foreign_messages_are_skipped_with_one_warning(stage, caplog):
    with Subscriber(stage.endpoint, silence=PATIENCE) as subscriber:
        stage.greet()
        for body in (b"", b"\xff", b'{"type": "\xff"}', b'{"type": "action"}', b'{"type": "news"}'):
            stage.socket.send_multipart([b"action/x/", body])
        stage.send(WAVE)
        assert subscriber.receive(PATIENCE) == WAVE
    assert len(caplog.records) == 1


def test_fields_of_a_later_release_are_ignored():
    assert decode(encode(WAVE)[:-1] + b', "mood": "fine"}') == WAVE


@pytest.mark.parametrize(
    ("endpoint", "options", "complaint"),
    [
        ("5556", {}, "not an endpoint"),
        ("inproc://unused", {"topics": ["actions"]}, "no topic 'actions'"),
        ("inproc://unused", {"server_key": "daemon.key"}, "needs both"),
        ("inproc://unused", {"server_key": "daemon.key", "key": "gone"}, "gone is no readable key file"),
    ],
)
def test_bad_arguments_are_named(endpoint, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        Subscriber(endpoint, **options)


def test_a_damaged_key_is_named(tmp_path):
    (path := tmp_path / "cut.key_secret").write_text('public-key = "abc"\nsecret-key = "def"')
    with pytest.raises(ValueError, match=r"cut\.key_secret holds a damaged key"):
        Subscriber("inproc://unused", key=path, server_key=path)


def test_the_client_loads_nothing_heavy():
    code = "import sys, kinact.client; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "kinact.daemon", "kinact.drivers", "kinact.models"} & set(modules.split())
