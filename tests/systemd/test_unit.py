"""The files in systemd/, checked by systemd's own tools."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from kinact.daemon.config import load_config
from kinact.drivers.sensors.registry import DRIVERS
from tests.support import free_endpoint, kinact

SYSTEMD = Path(__file__).parents[2] / "systemd"

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@pytest.fixture(params=["plain", "with gpu.conf"])
def unit(request, tmp_path):
    """An instance of the template. Its program must exist, so it is this Python."""
    text = (SYSTEMD / "kinact@.service").read_text()
    (tmp_path / "kinact@.service").write_text(text.replace("/opt/kinact/bin/kinact", sys.executable))
    if request.param != "plain":
        (drop_ins := tmp_path / "kinact@.service.d").mkdir()
        shutil.copy(SYSTEMD / "gpu.conf", drop_ins)
    return tmp_path / "kinact@.service"


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@needs_systemd
def test_systemd_accepts_every_line(unit):
    result = run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    assert (result.returncode, result.stdout) == (0, "")
    unit.write_text(unit.read_text().replace("WatchdogSec", "WatchdogSecs"))
    assert run("systemd-analyze", "verify", "--recursive-errors=no", unit).returncode


@needs_systemd
def test_the_exposure_is_at_most_2_and_usb_stays_reachable(unit):
    report = run("systemd-analyze", "security", "--offline=true", unit).stdout
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1]) <= 2.0
    assert "char-usb_device:rw" in report and "char-video4linux:rw" in report
    assert "may allocate netlink sockets" in report
    assert "potentially has access to hardware devices" in report


@pytest.mark.skipif(not shutil.which("systemd-sysusers"), reason="systemd is not installed")
def test_sysusers_makes_the_units_user_and_group(tmp_path):
    (tmp_path / "etc").mkdir()
    result = run("systemd-sysusers", "--dry-run", f"--root={tmp_path}", SYSTEMD / "kinact.sysusers")
    assert result.returncode == 0
    unit = (SYSTEMD / "kinact@.service").read_text()
    user, group = (re.search(f"^{key}=(.*)", unit, re.M)[1] for key in ("User", "SupplementaryGroups"))
    assert re.search(f"Creating user '?{user}", result.stdout)
    assert re.search(f"Creating group '?{group}", result.stdout)
    assert f'GROUP="{group}"' in (SYSTEMD / "70-kinact.rules").read_text()


def test_the_udev_rules_cover_every_part_that_doctor_knows():
    rules = (SYSTEMD / "70-kinact.rules").read_text()
    matches = re.findall(r'idVendor}=="(\w+)", ATTRS?{idProduct}=="(.*?)", GOTO="kinact_sensor"', rules)
    covered = {(vendor, product) for vendor, products in matches for product in products.split("|")}
    models = [driver.usb for driver in DRIVERS if driver.usb]
    assert covered == {(model.vendor, product) for model in models for product in model.roles}
    assert set(re.findall(r'GOTO="(.*?)"', rules)) == set(re.findall(r'LABEL="(.*?)"', rules))


def restarts_after(config):
    """Whether the unit would start its command again, and what that printed."""
    unit = (SYSTEMD / "kinact@.service").read_text()
    final = re.search("^RestartPreventExitStatus=(.*)", unit, re.M)[1].split()
    result = kinact("run", "--config", config, check=False)
    assert result.returncode
    return str(result.returncode) not in final, result.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('folow = "first"', "folow"),
        ('model = "gone.kinact"', "gone.kinact"),
        ('source = "kinect2"', "is not installed"),
        ('source = "demo"\n[mqtt]\nbroker = "mqtt://127.0.0.1"', "kinact[mqtt]"),
    ],
)
def test_a_fault_in_the_settings_stops_the_unit_with_its_message(tmp_path, monkeypatch, setting, cause):
    missing = "import sys; sys.modules.update(paho=None, pylibfreenect2=None, pykinect2024=None)"
    (tmp_path / "sitecustomize.py").write_text(missing)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    (config := tmp_path / "hall.toml").write_text(f'bind = "{free_endpoint()}"\n{setting}')
    restarts, message = restarts_after(config)
    assert not restarts and cause in message


def test_a_port_that_is_still_taken_is_tried_again(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        (config := tmp_path / "hall.toml").write_text(f'bind = "tcp://127.0.0.1:{taken.getsockname()[1]}"')
        restarts, message = restarts_after(config)
    assert restarts and "in use" in message


def test_the_example_is_valid_as_it_is_and_with_every_suggestion_taken(tmp_path):
    assert load_config(SYSTEMD / "example.toml") == load_config()
    text = re.sub(r"^#(?=\S)", "", (SYSTEMD / "example.toml").read_text(), flags=re.M)
    (tmp_path / "hall.toml").write_text(text)
    assert load_config(tmp_path / "hall.toml").security.allow == (tmp_path / "stage.key",)
