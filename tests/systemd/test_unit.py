"""The files in systemd/, checked by systemd's own tools."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kinact.daemon.config import load_config
from kinact.drivers.sensors.usb import PRODUCTS, VENDOR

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
    assert "char-usb_device:rw" in report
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
    assert set("|".join(re.findall(r'idProduct}=="(.*?)"', rules)).split("|")) == set(PRODUCTS)
    assert f'"{VENDOR}"' in rules
    assert set(re.findall(r'GOTO="(.*?)"', rules)) == set(re.findall(r'LABEL="(.*?)"', rules))


def test_the_example_is_valid_as_it_is_and_with_every_suggestion_taken(tmp_path):
    assert load_config(SYSTEMD / "example.toml") == load_config()
    text = re.sub(r"^#(?=\S)", "", (SYSTEMD / "example.toml").read_text(), flags=re.M)
    (tmp_path / "hall.toml").write_text(text)
    assert load_config(tmp_path / "hall.toml").security.allow == (tmp_path / "stage.key",)
