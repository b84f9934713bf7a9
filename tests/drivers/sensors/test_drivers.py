"""Each driver, in its own process, against its library's simulator or a fake with the library's traps."""

import ctypes
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.sensors import sdk1
from kinact.drivers.sensors.driver import TickClock
from kinact.drivers.sensors.freenect import Freenect, FreenectConfig
from kinact.drivers.sensors.freenect2 import Freenect2, Freenect2Config
from kinact.drivers.sensors.optics import KINECT1, TYPICAL, Calibration
from kinact.drivers.sensors.registry import SensorConfig, open_sensor
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.skeleton import SHOULDER_CENTER
from tests.drivers.fakenect import FAKENECT, needs_fakenect, write_dump
from tests.drivers.fakes.stage import WALL, photograph
from tests.drivers.live import (
    CRASH,
    assert_right_hand_at_larger_x,
    assert_sdk_person,
    faked_sdk1,
    problem_of,
    read_until,
    take,
    until_state,
)


def supervised(driver, first_frame=30):
    return Supervisor([driver], first_frame, stall=30)


@pytest.fixture
def dump(tmp_path, monkeypatch):
    """Four frames across a wrap of the sensor's clock, their pixels written by hand."""
    blank = [Frame(n / 30, (), np.zeros((480, 640), np.uint16), KINECT1) for n in range(4)]
    folder = write_dump(tmp_path / "dump", blank, first_tick=2**32 - 3_000_000)
    raw = TYPICAL.to_raw(photograph(480, 640))
    raw[0, :4] = 800, 1000, 1060, 2047
    for file in folder.glob("*.pgm"):
        file.write_bytes(b"P5 640 480 65535\n" + raw.astype("<u2").tobytes())
    monkeypatch.setenv("FAKENECT_PATH", str(folder))


@needs_fakenect
def test_libfreenect_is_mirrored_and_its_clock_unwrapped(dump, capfd):
    with supervised(Freenect(FreenectConfig(library=FAKENECT))) as source:
        frames = until_state(source, "lost")
        assert source.inputs == {"depth"}
    assert_right_hand_at_larger_x(frames[0])
    assert frames[0].depth[0, :-5:-1].tolist() == [1193, 3864, 0, 0]
    assert [frame.time for frame in frames[:4]] == pytest.approx(np.arange(4) / 30)
    assert capfd.readouterr().out == ""


#: What the simulator leaves out, compiled against the real headers.
UNIT = r"""
#include <stdlib.h>
#include <libfreenect_registration.h>
freenect_registration freenect_copy_registration(freenect_device *device) {
    return (freenect_registration){.zero_plane_info = {7.25, 2.3, 118, 0.125}, .const_shift = 190};
}
int freenect_destroy_registration(freenect_registration *registration) { return 0; }
int freenect_list_device_attributes(freenect_context *context, struct freenect_device_attributes **list) {
    static struct freenect_device_attributes second = {0, "B" SERIAL}, first = {&second, "A" SERIAL};
    *list = &first;
    return 2;
}
int freenect_num_devices(freenect_context *context) { return 2; }
int freenect_process_events_timeout(freenect_context *context, struct timeval *timeout) {
    static int calls;
    const int LIBUSB_ERROR_INTERRUPTED = -10;
    return calls++ % 2 ? freenect_process_events(context) : LIBUSB_ERROR_INTERRUPTED;
}
void freenect_free_device_attributes(struct freenect_device_attributes *list) {}
void freenect_select_subdevices(freenect_context *context, freenect_device_flags parts) {
    if (parts != FREENECT_DEVICE_CAMERA) abort();
}
int freenect_set_led(freenect_device *device, freenect_led_options option) { abort(); }
int freenect_open_device(freenect_context *context, freenect_device **device, int index) { return -3; }
int freenect_open_device_by_camera_serial(freenect_context *c, freenect_device **d, const char *serial) {
    return serial[0] == 'B' ? 0 : -1;
}
"""


@pytest.fixture
def unit(dump, kinect, tmp_path):
    if not (FAKENECT and shutil.which("gcc") and Path("/usr/include/libfreenect.h").exists()):
        pytest.skip("needs gcc and libfreenect-dev")
    library = tmp_path / "unit.so"
    link = ["-Wl,--no-as-needed", FAKENECT, f"-Wl,-rpath,{FAKENECT.parent}"]
    command = [
        "gcc",
        "-shared",
        "-fPIC",
        f'-DSERIAL="{kinect.serials[0]}"',
        "-o",
        library,
        "-xc",
        "-",
        "-xnone",
        *link,
    ]
    subprocess.run(command, input=UNIT, text=True, check=True)
    return library


def test_libfreenect_opens_only_the_chosen_camera_and_uses_its_calibration(unit, kinect):
    with supervised(Freenect(FreenectConfig(f"B{kinect.serials[0]}", unit))) as source:
        frames = until_state(source, "lost")
    assert len(frames) == 4, "a wait that a signal interrupts is no unplugging"
    frame = frames[0]
    calibration = Calibration(190, 0.125, 118, 7.25)
    assert frame.intrinsics == calibration.intrinsics
    assert frame.depth[0, -1] == calibration.table[800] != TYPICAL.table[800]
    with supervised(Freenect(FreenectConfig("C3", unit))) as source:
        assert f"none has the serial number C3. Attached: A{kinect.serials[0]}, B" in problem_of(source)


def test_libfreenect_refusing_to_open_points_to_doctor(unit):
    with supervised(Freenect(FreenectConfig(library=unit))) as source:
        assert "error -3" in problem_of(source)
        assert "kinact doctor" in source.problem


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has the SDK in libfreenect's place")
def test_a_named_sensor_without_its_library_is_refused_at_once(tmp_path):
    with pytest.raises(KinactError, match="Correct `library`"):
        open_sensor("kinect1", SensorConfig(freenect=FreenectConfig(library=tmp_path / "none.so")))


def test_libfreenect2_frames_are_copied_released_and_cleaned(kinect):
    with supervised(Freenect2(Freenect2Config(serial=kinect.serials[1]))) as source:
        frames = take(source, 12)
        assert source.name == f"Kinect v2 {kinect.serials[1]} (libfreenect2, cpu decoder)"
    assert_right_hand_at_larger_x(frames[0])
    assert frames[0].depth[0, :5].tolist() == [0, 0, 0, 0, WALL]
    assert (frames[0].intrinsics.fx, frames[0].intrinsics.cy) == (365, 209)
    assert 0.03 < np.diff([frame.time for frame in frames]).min() < 0.04
    assert kinect.closed.exists()


def test_a_slow_decoder_is_named_with_its_real_rate(kinect, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setenv("DISPLAY", ":0")
    kinect.behave("slow")
    with supervised(Freenect2(Freenect2Config())) as source:
        read_until(source, lambda _: source.rate)
        assert source.rate == pytest.approx(7.5, abs=0.01)
    assert "opengl decoder) delivers" in caplog.text


@pytest.mark.parametrize(
    ("config", "behaviour", "message"),
    [
        (Freenect2Config(decoder="cuda"), "on", "one of: opengl, cpu"),
        (Freenect2Config(serial="1"), "on", "none has the serial number 1"),
        (Freenect2Config(), "unstartable", "does not start"),
        (
            Freenect2Config(),
            "busy",
            rf"Another program may be using it.*{re.escape(CRASH)}.*LIBUSB_ERROR_BUSY",
        ),
    ],
)
def test_libfreenect2_failures_are_explained(kinect, config, behaviour, message):
    kinect.behave(behaviour)
    with supervised(Freenect2(config)) as source:
        assert re.search(message, problem_of(source))


@pytest.mark.parametrize(
    ("environment", "decoder", "passed_over"),
    [
        ({"FAKE_DECODERS": json.dumps({"OpenCL": False})}, "cpu", ["opencl"]),
        ({"FAKE_DECODERS": json.dumps({"OpenCL": True}), "DISPLAY": ":9"}, "opencl", ["opengl"]),
        ({"DISPLAY": ":0", "SUDO_USER": "ann", "USER": "kinact"}, "cpu", []),
    ],
)
def test_auto_goes_on_to_a_decoder_that_works_and_keeps_it(
    kinect, monkeypatch, caplog, environment, decoder, passed_over
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with supervised(Freenect2(Freenect2Config()), first_frame=3) as source:
        read_until(source, lambda frames: frames or source.problem)
        assert source.problem is None and f"{decoder} decoder" in source.name
        assert re.findall(r"the (\w+) decoder[^.]*\. Trying", caplog.text) == passed_over
        kinect.behave("exit")
        read_until(source, lambda _: source.problem)
        kinect.behave("on")
        read_until(source, lambda frames: frames and frames[-1].cut)
        assert f"{decoder} decoder" in source.name


def test_a_decoder_that_was_asked_for_is_not_replaced(kinect, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":9")
    with supervised(Freenect2(Freenect2Config(decoder="opengl"))) as source:
        assert re.search("opengl decoder does not start.*code 255.*open display", problem_of(source))


def test_sdk2_is_given_time_to_see_its_sensor_but_not_for_ever(kinect, caplog):
    with supervised(Sdk2()) as source:
        take(source)
    assert "No Kinect" not in caplog.text
    kinect.behave("off")
    with supervised(Sdk2(), first_frame=1) as source:
        assert "No Kinect was found" in problem_of(source)


def test_sdk2_gives_six_skeletons_that_keep_their_ids(kinect):
    with supervised(Sdk2()) as source:
        frames = read_until(source, lambda frames: frames and len(frames[-1].people) == 6)
        frames += take(source, 3)
        assert source.inputs == {"skeleton", "depth"}
    last = frames[-1]
    # The first to arrive sits in the fifth slot, and keeps that id when others take the slots before it.
    assert [person.id for person in last.people] == [2, 3, 4, 5, 1, 6]
    assert_sdk_person(last, last.people[4])
    assert last.people[4].joints[SHOULDER_CENTER, 1] == pytest.approx(0.20)
    assert last.intrinsics.fx == 364
    assert np.diff([frame.time for frame in frames]).min() > 0.03


def test_sdk1_gives_skeletons_and_bystanders(kinect):
    with supervised(faked_sdk1()) as source:
        frame = take(source, 5)[-1]
        kinect.behave("off")
        until_state(source, "lost")
    performer, bystander = frame.people
    assert_sdk_person(frame, performer)
    assert bystander.joints is None
    assert bystander.centre.tolist() == [-1.5, 0, 3.5]
    assert (bystander.mask.cut(frame.depth) == 3500).all()


def test_sdk1_structures_have_the_sizes_in_the_header():
    sizes = [ctypes.sizeof(kind) for kind in (sdk1._Skeleton, sdk1._SkeletonFrame, sdk1._ImageFrame)]
    assert sizes == [436, 2664, 48]


@pytest.mark.parametrize("driver", [Sdk2, faked_sdk1])
@pytest.mark.parametrize(("behaviour", "message"), [("no bodies", "but no bodies"), ("silent", "no depth")])
def test_a_stream_that_never_starts_is_named(kinect, driver, behaviour, message):
    kinect.behave(behaviour)
    with supervised(driver(), first_frame=1) as source:
        read_until(source, lambda _: message in (source.problem or ""))
        assert source.state == "waiting"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("0x83010009", "another program"),
        ("0x83010006", "genuine"),
        ("0x83010007", "bandwidth"),
        ("0x83010008", "does not support this model"),
        ("0x830100AA", "skeleton tracker is busy"),
    ],
)
def test_sdk1_refusals_are_explained(kinect, code, cause):
    kinect.behave(code)
    with supervised(faked_sdk1()) as source:
        assert cause in problem_of(source)


@given(st.integers(0, 2**32 - 1), st.lists(st.integers(-(2**30), 2**31 - 1), min_size=1))
def test_the_clock_follows_any_steps_across_wraps(start, steps):
    ticks = np.cumsum([start, *steps]).tolist()
    clock = TickClock(1)
    assert [clock.seconds(tick % 2**32) for tick in ticks] == ticks
