"""`kinact doctor` on made-up machines."""

import json
import os
import socket

import pytest

from kinact.daemon.cli.diagnosis.checks import diagnose
from kinact.daemon.cli.diagnosis.hardware import check_usb
from kinact.daemon.config import load_config
from kinact.drivers.sensors.usb import kinect_parts
from tests.drivers.live import FakeKinect
from tests.support import free_endpoint, kinact


def plug(root, product, speed=5000, control="on", controller="0x8086", vendor="045e", usbfs=64):
    """Lay a device out as Linux does: under its controller, with a link from the bus."""
    number = len(list(root.glob("sys/bus/usb/devices/*"))) + 2
    device = f"sys/devices/pci0000:00/0000:00:14.0/usb2/2-{number}"
    attributes = {"idVendor": vendor, "idProduct": product, "busnum": 2, "devnum": number, "speed": speed}
    attributes |= {"serial": f"00{number}", "power/control": control, "../../vendor": controller}
    files = {f"{device}/{name}": value for name, value in attributes.items()}
    files |= {f"dev/bus/usb/002/{number:03}": "", "sys/module/usbcore/parameters/usbfs_memory_mb": usbfs}
    for name, value in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{value}\n")
    (root / "sys/bus/usb/devices").mkdir(parents=True, exist_ok=True)
    (root / f"sys/bus/usb/devices/2-{number}").symlink_to(root / device)


def troubles(root):
    return [finding for finding in check_usb(kinect_parts(root), root) if finding.result != "ok"]


def doctor(root, *args):
    result = kinact("doctor", "--json", "--root", root, "--bind", free_endpoint(), *args, check=False)
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    assert bool(result.returncode) == any(finding["result"] == "failed" for finding in findings)
    return {finding["check"]: (finding["result"], finding["text"]) for finding in findings}


@pytest.mark.parametrize(
    ("devices", "check", "result", "remedy"),
    [
        ([{"product": "02b0"}], "power", "failed", "power supply"),
        ([{"product": "02c2"}], "power", "failed", "Kinect v1"),
        ([{"product": "02d9"}], "power", "failed", "Kinect v2"),
        ([{"product": "02c4", "speed": 480}], "link speed", "failed", "USB 3"),
        ([{"product": "02ae", "speed": 12}], "link speed", "failed", "USB 2"),
        ([{"product": "02d8", "controller": "0x1b21"}], "link speed", "warning", "ASMedia"),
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


def test_healthy_sensors_and_other_devices_raise_no_alarm(tmp_path):
    plug(tmp_path, "02c4", vendor="046d", speed=1.5)
    plug(tmp_path, "02b0", speed=12)
    plug(tmp_path, "02ae", speed=480)
    plug(tmp_path, "02c4", usbfs=0)
    assert [part.serial for part in kinect_parts(tmp_path)] == ["003", "004", "005"]
    assert not troubles(tmp_path)


def test_a_closed_or_missing_device_file_is_named(tmp_path, monkeypatch):
    plug(tmp_path, "02ae")
    node = tmp_path / "dev/bus/usb/002/002"
    monkeypatch.setattr(os, "access", lambda path, mode: path != node)  # No mode keeps root out.
    assert f"may not open {node}. Install 70-kinact.rules" in troubles(tmp_path)[0].text
    node.unlink()
    assert "does not exist" in troubles(tmp_path)[0].text


@pytest.mark.parametrize(("behaviour", "result", "text"), [("on", "ok", "30"), ("slow", "warning", "GPU")])
def test_a_working_sensor_is_opened_and_measured(tmp_path, monkeypatch, behaviour, result, text):
    FakeKinect(tmp_path, monkeypatch).behave(behaviour)
    plug(tmp_path, "02c4")
    findings = doctor(tmp_path, "kinect2")
    assert findings["sensor"][0] == result
    assert text in findings["sensor"][1] and "cpu decoder" in findings.pop("sensor")[1]
    assert {result for result, _ in findings.values()} == {"ok"}
    assert {"configuration", "model", "port", "library", "usb", "permission", "link speed"} <= set(findings)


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
    assert next(diagnose(load_config(config), tmp_path)).result == "ok"
    assert "'kik', 'wav' have no effect" in caplog.text


def test_settings_that_do_not_suit_the_model_fail(tmp_path):
    (config := tmp_path / "hall.toml").write_text("track = false")
    finding = next(diagnose(load_config(config), tmp_path))
    assert (finding.check, finding.result) == ("model", "failed")
    assert "depth" in finding.text


def test_no_sensor_is_a_failure_and_a_recording_is_tried(tmp_path, monkeypatch):
    FakeKinect(tmp_path, monkeypatch).behave("off")
    assert doctor(tmp_path, "kinect2")["sensor"] == (
        "failed",
        "No Kinect was found. Check its USB cable and its power supply.",
    )
    assert doctor(tmp_path, "demo")["source"][0] == "ok"
    assert doctor(tmp_path, tmp_path / "gone.mcap")["source"][0] == "failed"
