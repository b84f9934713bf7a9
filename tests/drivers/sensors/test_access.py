"""Sensors that are plugged in but cannot be had: in use, forbidden, or without power."""

import os
import sys

import pytest

from kinact.drivers.sensors import lock
from kinact.drivers.sensors.freenect2 import Freenect2, Freenect2Config
from kinact.drivers.sensors.supervisor import Supervisor
from tests.drivers.live import problem_of, read_until, take
from tests.drivers.sysfs import forbid, needs_sysfs, plug


def kinect2(root, serial=None):
    return Supervisor([Freenect2(Freenect2Config(serial))], 30, 30, root=root)


def test_a_second_kinact_names_the_first_and_waits_for_it_through_outages(kinect, tmp_path):
    with kinect2(tmp_path) as first:
        take(first)
        with kinect2(tmp_path) as second:
            assert f"process {os.getpid()}" in problem_of(second)
            assert len(kinect.resets.read_text().split()) == 1
            kinect.behave("exit")
            read_until(first, lambda _: first.problem)
            kinect.behave("on")
            read_until(first, lambda frames: frames and frames[-1].cut)
            assert second.read(0) is None and second.state == "waiting"
            with kinect2(tmp_path, kinect.serials[1]) as other:
                take(other)
            first.close()
            take(second)


@pytest.mark.parametrize("acquire", [lock.acquire, lock._lock_file], ids=["this system's", "a file"])
def test_a_lock_names_its_holder_without_its_options(kinect, monkeypatch, tmp_path, acquire):
    monkeypatch.setattr(lock, "FOLDER", tmp_path)
    monkeypatch.setattr(sys, "argv", ["kinact", "run", "--mqtt", "mqtt://ann:secret@localhost"])
    for _ in range(2):
        release = acquire(kinect.serials[0])
        for _ in range(200):  # More than a socket queues.
            with pytest.raises(lock.Held, match=rf"^`kinact run` \(process {os.getpid()}[^:]*\)$"):
                acquire(kinect.serials[0])
        release()


@needs_sysfs
def test_a_sensor_that_another_program_has_claimed_is_not_reset(kinect, tmp_path):
    node = plug(tmp_path, "02c4", serial=kinect.serials[0], claimed=True)
    (process := tmp_path / "proc/77/fd").mkdir(parents=True)
    (process / "5").symlink_to(node)
    (process.parent / "comm").write_text("Protonect\n")
    with kinect2(tmp_path) as source:
        assert "in use by 'Protonect' (process 77)" in problem_of(source)
        (process / "5").unlink()
        read_until(source, lambda _: f"sudo fuser -v {node}" in source.problem)
        assert not kinect.resets.exists()
        next(tmp_path.glob("sys/bus/usb/devices/*/*/driver")).unlink()
        take(source)


@needs_sysfs
@pytest.mark.parametrize("behaviour", ["forbidden", "busy"])
def test_a_missing_permission_is_not_blamed_on_the_cable(kinect, tmp_path, monkeypatch, behaviour):
    kinect.behave(behaviour)
    forbid(node := plug(tmp_path, "02c4"), monkeypatch)
    with kinect2(tmp_path) as source:
        assert f"may not open {node}. Install 70-kinact.rules" in problem_of(source)
        assert "cable" not in source.problem


@needs_sysfs
def test_a_missing_power_supply_is_named(kinect, tmp_path):
    kinect.behave("off")
    plug(tmp_path, "02d9")
    with kinect2(tmp_path) as source:
        assert problem_of(source).startswith("Kinect v2: It is plugged in, but its camera does not show")
