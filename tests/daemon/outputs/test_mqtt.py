import json
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from kinact.daemon.config import load_config
from kinact.daemon.outputs import mqtt, mqtt_link
from kinact.daemon.outputs.home_assistant import discovery
from kinact.daemon.outputs.mqtt import MqttConfig, MqttOutput
from kinact.drivers.errors import KinactError
from tests.daemon.harness import ANY_PORT, recording, wait_for_log
from tests.daemon.mosquitto import Mosquitto, needs_mosquitto
from tests.daemon.outputs.samples import action, posture, presence, progress, status
from tests.daemon.waiting import wait_until
from tests.support import running

pytestmark = needs_mosquitto


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Messages age only when a test says so, however loaded the machine is."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(mqtt, "monotonic", lambda: clock.now)
    return clock


def test_events_and_facts_reach_the_broker(broker):
    with broker.listening() as inbox:
        with MqttOutput(MqttConfig(broker.url), "hall") as output:
            for message in (status(), presence("enter"), action("große Welle")):
                output.send(message)
            assert json.loads(inbox.until("kinact/hall/action/große Welle"))["label"] == "große Welle"
            with broker.listening() as late:
                late.until("kinact/hall/people", "1")
                output.send(status())
                late.until("kinact/hall/status")
                assert ("kinact/hall/availability", "online") in late.seen
                assert len(late.topics("homeassistant/")) == 5
                assert not late.topics("kinact/hall/action")
            output.send(action("last"))
        inbox.until("kinact/hall/availability", "offline")
    assert inbox.topics("kinact/hall/action") == ["kinact/hall/action/große Welle", "kinact/hall/action/last"]


def test_whoever_lies_shows_in_the_posture_sensor_until_they_leave(broker):
    sensor = json.loads(discovery("ha", "kinact/hall", "hall", ())["ha/sensor/kinact_hall/posture/config"])
    with broker.listening() as inbox, MqttOutput(MqttConfig(broker.url), "hall") as output:
        for messages, lowest in [
            ([presence("enter"), presence("enter", person=4)], "none"),
            ([posture("lying"), posture("standing", 4), progress("begin")], "lying"),
            ([presence("leave")], "standing"),
        ]:
            for message in messages:
                output.send(message)
            inbox.until(sensor["state_topic"], lowest)
        output.send(status())
        inbox.until("kinact/hall/status")
    assert {"kinact/hall/progress/wave", "kinact/hall/posture"} <= set(inbox.topics("kinact"))


def test_a_fallback_replay_switches_nothing(broker):
    with broker.listening() as inbox:
        with MqttOutput(MqttConfig(broker.url, discovery=False), "hall") as output:
            for message in (status("fallback"), presence("enter", "fallback"), action("wave", "fallback")):
                output.send(message)
        inbox.until("kinact/hall/availability", "offline")
    assert ("kinact/hall/state", "fallback") in inbox.seen
    assert {text for topic, text in inbox.seen if topic.endswith("people")} == {"0"}
    assert not inbox.topics("action") + inbox.topics("person") + inbox.topics("homeassistant")


def test_after_a_restart_the_facts_return_and_old_actions_do_not(broker, monkeypatch, clock):
    with MqttOutput(MqttConfig(broker.url), "hall") as output:
        output.send(status())
        with broker.listening() as inbox:
            inbox.until("kinact/hall/state", "streaming")
        broker.stop()
        for _ in range(3 * mqtt.QUEUE):
            output.send(action("old"))
        output.send(presence("enter"))
        assert len(output._queue) <= mqtt.QUEUE
        clock.now += 3
        # The daemon is held back, so that the listener is there to hear whatever it sends.
        with monkeypatch.context() as held:
            held.setattr(output._broker, "connect", refuse)
            broker.start()
            with broker.listening() as inbox:
                held.undo()
                output.send(action("new"))
                inbox.until("kinact/hall/action/new")
    assert {("kinact/hall/availability", "online"), ("kinact/hall/people", "1")} <= set(inbox.seen)
    assert len(inbox.topics("homeassistant/")) == 5
    assert not inbox.topics("action/old")


def refuse():
    raise ConnectionRefusedError


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX")
def test_a_frozen_broker_is_left_and_gets_no_backlog(broker, monkeypatch, caplog, clock):
    monkeypatch.setattr(mqtt_link, "ANSWER_TIMEOUT", 1.0)
    with broker.listening() as inbox, MqttOutput(MqttConfig(broker.url), "hall") as output:
        inbox.until("kinact/hall/availability", "online")
        broker.process.send_signal(signal.SIGSTOP)
        caplog.clear()
        output.send(status())
        output.send(action("old"))
        wait_until(lambda: "does not answer" in caplog.text)
        clock.now += 3
        broker.process.send_signal(signal.SIGCONT)
        inbox.until("kinact/hall/availability", "online")
        output.send(action("new"))
        inbox.until("kinact/hall/action/new")
    assert not inbox.topics("action/old")


def test_many_sensors_gather_at_one_broker_and_a_killed_one_leaves_its_will(broker, tmp_path):
    gestures = {"hall": "wave", "stage left": "kick"}
    with broker.listening() as inbox, ExitStack() as stack:
        daemons = {}
        for name, label in gestures.items():
            source = recording(tmp_path / f"{label}.csv", label)
            flags = "--sensor", name, "--mqtt", broker.url, "--bind", ANY_PORT, "--loop", "--speed", 2
            daemons[name] = stack.enter_context(running("run", source, *flags))
        for name, label in gestures.items():
            wait_for_log(daemons[name], "MQTT: publishing")
            assert json.loads(inbox.until(f"kinact/{name}/action/{label}"))["sensor"] == name
        daemons["hall"].kill()
        inbox.until("kinact/hall/availability", "offline")
        inbox.until("kinact/stage left/action/kick")
    assert len(set(inbox.topics("homeassistant/event/"))) == 2


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_password_and_certificates(tmp_path, caplog):
    pem, key, users, secret = (tmp_path / name for name in ("own.pem", "own.key", "users", "secret"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    made = [*request.split(), "subjectAltName=IP:127.0.0.1", "-out", pem, "-keyout", key]
    subprocess.run(made, check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, "ana", "sé cret"], check=True)
    secret.write_bytes("\ufeffsé cret\r\n".encode())
    settings = f"password_file {users}\ncafile {pem}\ncertfile {pem}\nkeyfile {key}\nrequire_certificate true"

    def log_in(client):
        client.tls_set(pem, pem, key)
        client.username_pw_set("ana", "sé cret")

    with Mosquitto(tmp_path, settings) as broker, broker.listening(log_in) as inbox:
        url, tls = broker.url.replace("mqtt", "mqtts"), {"ca": pem, "certificate": pem, "key": key}
        for config, complaint in [
            (MqttConfig(url, "ana", "wrong", **tls), "refused the login"),
            (MqttConfig(url, "ana", "sé cret"), "certificate verify failed"),
            (MqttConfig(broker.url), "mqtt:// against mqtts://"),
        ]:
            with MqttOutput(config, "stranger"):
                wait_until(lambda complaint=complaint: complaint in caplog.text)
        with MqttOutput(MqttConfig(url, "ana", password_file=secret, **tls), "hall"):
            inbox.until("kinact/hall/availability", "online")
    assert not inbox.topics("stranger")
    with pytest.raises(KinactError, match="PEM"):
        MqttOutput(MqttConfig(url, ca=secret), "hall")


def test_discovery_names_are_valid_and_distinct():
    names = ("hall 1", "hall_1", "hall-1", "hall.1", "Küche", "Kuche")
    found = [discovery("homeassistant", f"kinact/{name}", name, ("wave", "手")) for name in names]
    entities = {topic: json.loads(payload) for one in found for topic, payload in one.items()}
    assert len({entity["unique_id"] for entity in entities.values()}) == len(entities) == 5 * len(names)
    assert all(re.fullmatch(r"homeassistant/\w+/[\w-]+/\w+/config", topic, re.ASCII) for topic in entities)
    assert next(iter(entities.values()))["event_types"] == ["wave", "手"]


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('broker = "127.0.0.1"', "mqtt://HOST"),
        ('broker = "mqtt://ana:secret@127.0.0.1"', "`username`"),
        ('broker = "mqtt://127.0.0.1"\nca = "ca.pem"', "mqtts://"),
        ('broker = "mqtt://127.0.0.1"\npassword = "secret"', "needs a `username`"),
        ('broker = "mqtt://127.0.0.1"\nprefix = "site/#"', "mqtt.prefix"),
        ('broker = "mqtt://127.0.0.1"\nusrname = "ana"', "Did you mean `username`"),
    ],
)
def test_bad_settings_are_refused(tmp_path, table, complaint):
    (path := tmp_path / "kinact.toml").write_text(f"[mqtt]\n{table}")
    with pytest.raises(KinactError, match=complaint) as refusal:
        load_config(path)
    assert "secret" not in str(refusal.value).removeprefix(str(path))
