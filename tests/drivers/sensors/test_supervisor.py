"""Whatever a library does, the source outlives it and leaves nothing behind."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.live import BACKLOG
from kinact.drivers.replay import Replay
from kinact.drivers.sensors import supervisor
from kinact.drivers.sensors.freenect2 import Freenect2
from kinact.drivers.sensors.registry import SensorConfig, open_sensor, supervise
from kinact.drivers.simulator.performer import Performance
from tests.drivers.live import CRASH, driver_processes, problem_of, read_until, take, until_state, wait_until
from tests.support import open_handles

PATIENT = SensorConfig(first_frame=30, stall=30)


def freenect2(config):
    """The fake with the most faults, which runs on every system."""
    return supervise([Freenect2(config.freenect2)], config)


def until_cut(source):
    return read_until(source, lambda frames: frames and frames[-1].cut)


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("off", "no depth arrives"),
        ("crash", CRASH),
        ("exit", "exited with code 3"),
        ("frozen", "hangs"),
        ("deaf", "hangs"),
        ("repeat", "repeats an old frame"),
    ],
)
def test_a_fault_is_an_outage_followed_by_a_cut(kinect, caplog, capfd, fault, report):
    with freenect2(SensorConfig(first_frame=2)) as source:
        frames = take(source, 3)
        kinect.behave(fault)
        frames += until_state(source, "lost")
        after = read_until(source, lambda _: report in caplog.text)
        kinect.behave("on")
        after += take(source, 5)
        assert source.state == "streaming"
    assert frames[0].time == 0 and not frames[0].cut
    assert after[0].cut and not after[-1].cut
    assert (np.diff([frame.time for frame in frames + after]) > 0).all()
    assert capfd.readouterr() == ("", "")
    assert not driver_processes()


def test_a_sensor_that_lights_up_but_never_delivers_is_reported(kinect):
    kinect.behave("silent")
    with freenect2(SensorConfig(first_frame=1)) as source:
        read_until(source, lambda _: "no depth arrives from the cpu decoder" in (source.problem or ""))
        assert source.state == "waiting"


def test_waiting_takes_one_process_and_one_line_of_log(kinect, caplog):
    kinect.behave("off")
    with freenect2(PATIENT) as source:
        problem_of(source)
        waiting = driver_processes()
        assert source.read(1.2) is None
        kinect.behave("on")
        take(source)
        assert driver_processes() == waiting
    assert caplog.text.count("No Kinect was found") == 1


def test_replugging_skips_the_back_off(kinect, monkeypatch):
    monkeypatch.setattr(supervisor, "BACKOFF", (0, 1000))
    kinect.behave("busy")
    with freenect2(PATIENT) as source:
        assert "crashed" in problem_of(source)
        kinect.behave("off")
        read_until(source, lambda _: "No Kinect" in source.problem)
        kinect.behave("on")
        take(source)


def test_a_slow_reader_gets_the_newest_frames_and_a_count_of_the_rest(kinect, monkeypatch):
    monkeypatch.setattr("kinact.drivers.live.BACKLOG", BACKLOG)
    with freenect2(PATIENT) as source:
        frames = take(source)
        wait_until(lambda: source.rate)
        frames += take(source)
        assert frames[1].time > 1
        kinect.behave("exit")
        frames += until_state(source, "lost")
        assert source.dropped + len(frames) == round(frames[-1].time * 30) + 1


def test_memory_and_handles_stay_flat_through_frames_and_restarts(kinect):
    me = psutil.Process()
    idle = open_handles(), me.num_threads()
    with freenect2(PATIENT) as source:
        for _ in range(3):
            take(source, 10)
            driver_processes()[0].kill()
            until_cut(source)
        take(source, 20)
        (driver,) = driver_processes()
        resident = driver.memory_info().rss
        for _ in range(150):
            take(source)
        assert driver.memory_info().rss - resident < 10e6  # Keeping the frames would take 65 MB.
    wait_until(lambda: open_handles() <= idle[0] and me.num_threads() <= idle[1])
    assert sys.platform != "linux" or not any("kinact-frames" in region.path for region in me.memory_maps())


@pytest.mark.parametrize("behaviour", ["on", "frozen"])
def test_no_process_outlives_a_killed_daemon(kinect, behaviour):
    script = (
        "from kinact.drivers.sensors.registry import Freenect2, SensorConfig, supervise;"
        "print(bool(supervise([Freenect2(SensorConfig().freenect2)], SensorConfig()).read(60)))"
    )
    command = [sys.executable, "-u", "-c", f"{script}; input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as daemon:
        assert daemon.stdout.readline() == "True\n"
        (driver,) = driver_processes(daemon.pid)
        kinect.behave(behaviour)
        with suppress(psutil.TimeoutExpired):
            driver.wait(0.2)
        daemon.kill()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: driver.status() == psutil.STATUS_ZOMBIE)


def rehearsal():
    return Replay(Performance(["wave"], seed=0), loop=True, kind="fallback")


def test_auto_plays_the_fallback_only_while_there_is_no_sensor(kinect):
    with open_sensor("auto", SensorConfig(first_frame=3), rehearsal) as source:
        frames = take(source)
        assert source.kind == "live"
        live = source.inputs
        kinect.behave("off")
        frames += until_state(source, "lost")
        assert source.kind == "live"
        for kind, inputs in [("fallback", {"skeleton"}), ("live", live)]:
            frames += until_cut(source)
            assert (source.kind, source.state, source.inputs) == (kind, "streaming", inputs)
            kinect.behave("on")
    assert (np.diff([frame.time for frame in frames]) > 0).all()


def test_a_fallback_that_breaks_leaves_the_daemon_waiting(kinect, caplog):
    class Vanishing:
        inputs = frozenset({"skeleton"})

        def frames(self):
            yield next(Performance(["wave"], seed=0).frames())
            raise KinactError("rehearsal.mcap is damaged")

    kinect.behave("off")
    with open_sensor(
        "auto", SensorConfig(first_frame=3, stall=30), lambda: Replay(Vanishing(), kind="fallback")
    ) as source:
        assert take(source)[0].time == 0
        until_state(source, "waiting")
        kinect.behave("on")
        assert take(source)[0].cut
    assert caplog.text.count("rehearsal.mcap is damaged") == 1
