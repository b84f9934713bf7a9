from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kinact.client import Posture
from kinact.drivers import skeleton as sk
from kinact.drivers.formats import open_recording
from kinact.drivers.frame import Frame, Mask, Person
from kinact.drivers.simulator.performer import SENSOR_HEIGHT, Performance
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import rotation
from kinact.models.engine import Engine
from kinact.models.perception.posture import PostureTracker, Vertical
from kinact.models.perception.segmentation.floor import Floor

FEET = [sk.ANKLE_LEFT, sk.FOOT_LEFT, sk.ANKLE_RIGHT, sk.FOOT_RIGHT]
LEGS = [*FEET, sk.KNEE_LEFT, sk.KNEE_RIGHT]
DAY = ["standing", "sitting", "standing", "lying"]


@cache
def acted(*script, seed=0):
    """Joints (T, 20, 3) in the room."""
    frames = Performance(script, seed).frames()
    return Camera(SENSOR_HEIGHT).to_room(np.array([frame.people[0].joints for frame in frames]))


def day(seed=0):
    """Someone walks, squats, bows, kicks, sits for a while, gets up and topples over sideways."""
    joints = acted("walk", "squat", "bow", "kick", "sit_down", "sit", "stand_up", seed=seed)
    feet = joints[-1, FEET].mean(axis=0)
    angles = np.minimum(np.arange(100) * 5, 90) * np.sign(feet[0])
    fall = [(joints[-1] - feet) @ rotation(2, angle).T + feet + (0, abs(angle) / 900, 0) for angle in angles]
    return np.concatenate([joints, fall])


def floor_of(camera):
    return Floor(camera.axes[1].astype(np.float32), camera.height)


def changes(frames, floor=None):
    tracker = PostureTracker(Vertical())
    return list(filter(None, (tracker.update(frame, frame.people[0], floor) for frame in frames)))


def postures(joints, camera=None, hidden=(), floor=False, fps=30):
    camera, confidence = camera or Camera(), np.ones(sk.JOINTS, np.float32)
    seen = camera.from_room(joints)
    confidence[list(hidden)], seen[:, list(hidden)] = 0, seen[:, :1]
    frames = [Frame(n / 30, (Person(1, pose, confidence),)) for n, pose in enumerate(seen)][:: 30 // fps]
    return [change.posture for change in changes(frames, floor_of(camera) if floor else None)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("camera", [Camera(), Camera(2.5, 35), Camera(0.4, -15), Camera(1.5, 10, 12)])
def test_only_the_seat_and_the_fall_change_the_posture_however_the_sensor_is_tilted(camera, seed):
    assert postures(day(seed), camera) == DAY


@pytest.mark.parametrize("fps", [5, 15])
def test_the_frame_rate_and_the_bodys_size_do_not_matter(fps):
    assert postures(day() * 0.6, fps=fps) == DAY


@pytest.mark.parametrize(
    ("hidden", "floor"), [(FEET, False), (LEGS, True), (LEGS, False), (LEGS[2:4], False)]
)
def test_hidden_legs_are_done_without(hidden, floor):
    assert postures(day(), Camera(1.5, 10), hidden, floor) == DAY


def test_with_hidden_legs_neither_a_jump_nor_a_staircase_ends_in_sitting():
    walk = acted("walk")
    jump, stairs = (
        np.repeat(walk[-1:], 120, axis=0),
        walk[-1] + np.linspace(0, 2, 150)[:, None, None] * (0, -1, 1.8),
    )
    jump[10:22] += (0, 0.35, 0)
    joints = np.concatenate([walk, jump, stairs, np.repeat(stairs[-1:], 10, axis=0)])
    assert postures(joints, hidden=LEGS) == ["standing"]


def test_with_nothing_to_go_by_there_is_no_posture():
    assert postures(acted("wave"), hidden=LEGS) == []


@pytest.mark.parametrize("action", ["squat", "bow"])
def test_a_held_squat_or_bow_is_not_sitting(action):
    joints = acted(action)
    lowest = joints[:, sk.HEAD, 1].argmin()
    assert postures(np.insert(joints, [lowest] * 300, joints[lowest], axis=0)) == ["standing"]


def test_a_trackers_glitches_cause_no_flicker():
    joints, seated = acted("stand", "stand").copy(), acted("sit")[-1]
    for start in range(10, len(joints), 20):
        joints[start : start + 4] = seated
    assert postures(joints) == ["standing"]


def test_the_floor_overrules_legs_that_are_astray():
    standing, seated = acted("stand"), acted("sit")
    lift = standing[0, sk.HEAD] - seated[0, sk.HEAD]
    assert postures(seated + lift, floor=True) == ["standing"]
    assert postures(standing - 1.3 * lift, floor=True) == ["sitting"]


def test_someone_without_a_skeleton_has_a_posture_and_a_height():
    camera = Camera(1.5, 15)
    renderer, build = (
        Renderer(SENSORS["kinect2"], Room.random(0), camera),
        Build.random(np.random.default_rng(0)),
    )
    joints = day()
    shots = (
        (n / 30, *renderer.render([(camera.from_room(joints[n]), build)])) for n in range(0, len(joints), 6)
    )
    frames = (
        Frame(time, (Person(1, mask=Mask.from_image(owners == 1)),), depth, renderer.sensor.intrinsics)
        for time, depth, owners in shots
    )
    found = changes(frames, floor_of(camera))
    assert [change.posture for change in found] == DAY
    assert found[0].height == pytest.approx(joints[0, sk.HEAD, 1], abs=0.1)
    assert found[-1].height < 0.6


def test_the_engine_gives_the_heads_height_only_where_it_sees_the_floor():
    def first(performance):
        return next(m for m in Engine().process_all(performance.frames()) if isinstance(m, Posture))

    assert first(Performance(["stand"])).height is None
    seen = first(Performance(["enter"], depth="kinect2", fps=10))
    assert (seen.posture, seen.height) == ("standing", pytest.approx(1.6, abs=0.25))


@given(arrays(np.float32, (12, sk.JOINTS, 3), elements=st.floats(-99, 99, width=32)), st.booleans())
def test_any_joints_give_a_posture_or_none(joints, floor):
    assert set(postures(joints, floor=floor, fps=10)) <= set(DAY)


@pytest.mark.parametrize(
    ("clips", "expected"),
    [
        ("kard/stand_up/s02_*.csv", ["sitting", "standing"]),
        ("kard/bend/s02_*.csv", ["standing"]),
        ("ui-prmd/deep_squat/s02_1.csv", ["standing"]),
        ("msr-daily/sit_still/s0[246]_1.csv", ["sitting"]),
    ],
)
def test_real_people(data, clips, expected):
    paths = list(data.glob(clips))
    assert paths
    for path in paths:
        messages = Engine().process_all(open_recording(path).frames())
        assert [message.posture for message in messages if isinstance(message, Posture)] == expected
