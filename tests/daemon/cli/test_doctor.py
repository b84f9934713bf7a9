"""`kinact doctor` on made-up machines."""

import json
import socket
import sys
from itertools import islice

import pytest

from kinact.daemon.cli.diagnosis.checks import check_settings
from kinact.daemon.cli.diagnosis.hardware import check_usb
from kinact.daemon.cli.diagnosis.mounting import check_mounting
from kinact.daemon.config import load_config
from kinact.drivers.formats import ReadOptions, open_recording
from kinact.drivers.rotation import ROTATIONS, upright
from kinact.drivers.sensors.registry import SensorConfig, drivers_for
from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import plain_subscriber, read_until
from tests.drivers.live import FakeKinect, needs_realsense
from tests.drivers.sysfs import forbid, needs_sysfs, plug
from tests.support import free_endpoint, kinact, running


def usb_findings(root):
    return [finding for driver in drivers_for("auto", SensorConfig()) for finding in check_usb(driver, root)]


def troubles(root):
    return [finding for finding in usb_findings(root) if finding.result != "ok"]


def doctor(root, *args):
    result = kinact("doctor", "--json", "--root", root, "--bind", free_endpoint(), *args, check=False)
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    assert bool(result.returncode) == any(finding["result"] == "failed" for finding in findings)
    return {finding["check"]: (finding["result"], finding["text"]) for finding in findings}


@needs_sysfs
@pytest.mark.parametrize(
    ("devices", "check", "result", "remedy"),
    [
        ([{"product": "02b0"}], "power", "failed", "power supply"),
        ([{"product": "02c2"}], "power", "failed", "Kinect v1"),
        ([{"product": "02d9"}], "power", "failed", "Kinect v2"),
        ([{"product": "02c4", "speed": 480}], "link speed", "failed", "USB 3"),
        ([{"product": "02ae", "speed": 12}], "link speed", "failed", "USB 2"),
        ([{"product": "02d8", "controller": "0x1b21"}], "link speed", "warning", "ASMedia"),
        ([{"product": "0b07", "vendor": "8086", "speed": 480}], "link speed", "warning", "USB 3"),
        ([{"product": "02bf", "control": "auto"}], "autosuspend", "warning", "70-kinact.rules"),
        ([{"product": "02c4", "usbfs": 16}], "usbfs memory", "warning", "usbfs_memory_mb=64"),
        ([{"product": "02c4", "usbfs": 16}] * 2, "usbfs memory", "failed", "usbfs_memory_mb=128"),
    ],
)
def test_each_usb_fault_has_its_remedy(tmp_path, devices, check, result, remedy):
    for device in devices:
        plug(tmp_path, **device)
    (finding,) = troubles(tmp_path)
    assert (finding.check, finding.result) == (check, result)
    assert remedy in finding.text


@needs_sysfs
def test_healthy_sensors_and_other_devices_raise_no_alarm(tmp_path):
    plug(tmp_path, "02c4", vendor="046d", speed=1.5)
    plug(tmp_path, "02b0", speed=12)
    plug(tmp_path, "02ae", speed=480)
    plug(tmp_path, "02c4", usbfs=0)
    plug(tmp_path, "0b5c", vendor="8086", control="auto", videos=[2, 3])
    assert [finding.text for finding in usb_findings(tmp_path) if finding.check == "usb"] == [
        "Kinect v2 (045e:02c4, serial 005)",
        "Kinect v1 (045e:02ae, serial 004)",
        "RealSense (8086:0b5c)",
    ]
    assert not troubles(tmp_path)


@needs_sysfs
def test_a_newer_kinect1_goes_by_the_serial_of_its_own_audio_device(tmp_path):
    for hub, serial in ((1, "A1"), (2, "B2")):
        plug(tmp_path, "02bf", serial="0" * 16, hub=hub)
        plug(tmp_path, "02be", serial=serial, hub=hub)
    assert [f.text[-3:-1] for f in usb_findings(tmp_path) if f.check == "usb"] == ["A1", "B2"]


@needs_sysfs
@pytest.mark.parametrize("realsense", [False, True])
def test_a_closed_or_missing_device_file_is_named(tmp_path, monkeypatch, realsense):
    node = plug(tmp_path, "0b07", vendor="8086", videos=[2, 3]) if realsense else plug(tmp_path, "02ae")
    forbid(node := tmp_path / "dev/video3" if realsense else node, monkeypatch)
    assert f"may not open {node}. Install 70-kinact.rules" in troubles(tmp_path)[0].text
    node.unlink()
    assert "does not exist" in troubles(tmp_path)[0].text


@needs_sysfs
@pytest.mark.parametrize(("behaviour", "result", "text"), [("on", "ok", "30"), ("slow", "warning", "GPU")])
def test_the_attached_sensor_comes_first_and_is_opened_and_measured(
    tmp_path, monkeypatch, behaviour, result, text
):
    FakeKinect(tmp_path, monkeypatch).behave(behaviour)
    monkeypatch.setenv("FAKE_DECODERS", '{"OpenCL": false}' if behaviour == "on" else "{}")
    (config := tmp_path / "hall.toml").write_text("[driver]\nfirst_frame = 3\nstall = 30")
    plug(tmp_path, "02c4")
    findings = doctor(tmp_path, "--config", config)
    assert list(findings) == [
        *("usb", "permission", "link speed", "usbfs memory", "library", "sensor", "mounting"),
        *("configuration", "model", "port"),
    ]
    assert findings["sensor"][0] == result
    assert text in findings["sensor"][1] and "cpu decoder" in findings.pop("sensor")[1]
    assert findings["library"] == ("ok", "Kinect v2 (libfreenect2)")
    assert {result for result, _ in findings.values()} == {"ok"}


@needs_sysfs
def test_only_the_attached_sensors_library_is_asked_for(tmp_path):
    plug(tmp_path, "02c4")
    lines = kinact("doctor", "--root", tmp_path, "--bind", free_endpoint(), check=False).stdout
    assert "Kinect v2" in lines.splitlines()[0] and "pylibfreenect2 is not installed" in lines
    assert "Kinect v1" not in lines and "RealSense" not in lines


@needs_realsense
def test_a_realsense_is_found_upside_down_and_left_to_a_daemon_that_has_it(tmp_path, monkeypatch):
    camera = FakeKinect(tmp_path, monkeypatch, libraries=["software_device"])
    camera.show(
        upright(frame, 180) for frame in islice(Performance(["stand"], depth="realsense").frames(), 9)
    )
    (config := tmp_path / "hall.toml").write_text("[driver]\nstall = 30")
    findings, endpoint = doctor(tmp_path, "--config", config), free_endpoint()
    assert next(iter(findings)) == "sensor" and camera.serials[0] in findings["sensor"][1]
    assert findings["mounting"][0] == "failed" and "`rotation = 180`" in findings["mounting"][1]
    with (
        plain_subscriber(endpoint) as subscriber,
        running("run", "realsense", "--config", config, "--bind", endpoint) as daemon,
    ):
        read_until(subscriber, state="streaming")
        holder = "`kinact run`" if sys.platform == "win32" else f"`kinact run` (process {daemon.pid}"
        assert f"in use by {holder}" in doctor(tmp_path, "realsense")["sensor"][1]


def assert_mounting_is_noticed(frames):
    for mounted in ROTATIONS:
        raw = [upright(frame, -mounted % 360) for frame in frames]
        for setting in {0, mounted, (mounted + 90) % 360}:
            finding = check_mounting([upright(frame, setting) for frame in raw], setting)
            right = setting == mounted
            assert finding.result == ("ok" if right else "failed")
            assert ("upright" if right else f"`rotation = {mounted}`") in finding.text


def test_each_mounting_is_noticed():
    assert_mounting_is_noticed(list(islice(Performance(["wave"], depth="kinect2", fps=5).frames(), 6)))


def test_a_real_rooms_mounting_is_noticed_by_its_people_or_its_floor(data):
    frames = list(islice(open_recording(data / "rooms/lab-queue", ReadOptions(fps=4)).frames(), 48))
    assert_mounting_is_noticed(frames[40:])
    assert "not judged" in check_mounting(frames[:6], 0).text
    finding = check_mounting([upright(frame, 270) for frame in frames[:6]], 0)
    assert finding.result == "warning" and "at 90." in finding.text


def test_an_outputs_missing_library_fails(monkeypatch):
    monkeypatch.setitem(sys.modules, "paho", None)
    *_, finding = check_settings(load_config(bind=free_endpoint(), mqtt={"broker": "mqtt://127.0.0.1"}))
    assert (finding.check, finding.result) == ("mqtt", "failed")
    assert sys.executable in finding.text and "kinact[mqtt]" in finding.text


@needs_sysfs
def test_one_failure_hides_no_other(tmp_path):
    (config := tmp_path / "hall.toml").write_text('folow = "first"')
    (model := tmp_path / "hall.kinact").write_text("not a model")
    plug(tmp_path, "02c4", speed=480)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        endpoint = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        findings = doctor(tmp_path, "--config", config, "--model", model, "--bind", endpoint)
    failed = {check: text for check, (result, text) in findings.items() if result == "failed"}
    assert {"configuration", "model", "port", "link speed"} <= set(failed)
    assert "Did you mean `follow`" in failed["configuration"]
    assert "sensor" not in findings


def test_a_setting_for_a_label_that_the_model_lacks_is_reported_and_no_failure(tmp_path, caplog):
    (config := tmp_path / "hall.toml").write_text("sensitivity = {wav = 0.7}\nlabels = {kik = {off = true}}")
    assert next(check_settings(load_config(config))).result == "ok"
    assert "'kik', 'wav' have no effect" in caplog.text


def test_settings_that_do_not_suit_the_model_fail(tmp_path):
    (config := tmp_path / "hall.toml").write_text('track = false\nsource = "realsense"')
    finding = next(check_settings(load_config(config)))
    assert (finding.check, finding.result) == ("model", "failed")
    assert "depth" in finding.text


def test_no_sensor_is_a_failure_and_a_recording_is_tried(tmp_path, monkeypatch):
    FakeKinect(tmp_path, monkeypatch).behave("off")
    (config := tmp_path / "hall.toml").write_text("[driver]\nfirst_frame = 1")
    assert doctor(tmp_path, "kinect2", "--config", config)["sensor"] == (
        "failed",
        "No Kinect was found. Check its USB cable and its power supply.",
    )
    assert doctor(tmp_path, "demo")["source"][0] == "ok"
    assert doctor(tmp_path, tmp_path / "gone.mcap")["source"][0] == "failed"
