"""The body tracker with its shipped weights."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tracker import compare, msr_takes
from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics, Mask
from kinact.drivers.simulator.furniture import chair, furniture
from kinact.drivers.simulator.performer import motion
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.perception.pose import BodyTracker
from kinact.models.perception.pose.smoothing import smooth

HANDS = [sk.HAND_LEFT, sk.HAND_RIGHT]
LEVEL = Camera()


def poses(action, x=0.0, z=2.8):
    """Room coordinates of one performance, from a performer that the tracker never trained on."""
    joints = LEVEL.to_room(motion(action, np.random.default_rng(1)))
    return joints - joints[0, 0] * (1, 0, 1) + (x, 0, z)


def look(renderer, pose, boxes=(), tracker=None, time=0.0):
    """The tracker's joints in room coordinates, and its confidences."""
    depth, owners = renderer.render([(renderer.camera.from_room(pose), Build())], boxes)
    masks = {1: Mask.from_image(owners > 0)}
    body = (tracker or BodyTracker()).update(depth, renderer.sensor.intrinsics, masks, time)[1]
    return renderer.camera.to_room(body[0]), body[1]


def distances(joints, truth):
    return np.linalg.norm(joints - truth, axis=-1)


@pytest.fixture
def renderer():
    return Renderer(SENSORS["kinect1"], Room(), LEVEL)


@pytest.mark.parametrize(
    ("sensor", "camera", "x", "z"),
    [
        ("kinect1", LEVEL, 0, 2.8),
        ("kinect1", Camera(2.2, 20, 3), -0.8, 3.9),
        ("kinect2", Camera(0.6, -10), 0.4, 2.0),
        ("realsense", LEVEL, -0.5, 2.0),
    ],
)
def test_joints_are_found_for_any_sensor_and_place(sensor, camera, x, z):
    renderer = Renderer(SENSORS[sensor], Room(), camera)
    for action in ("wave", "push", "kick", "squat", "arms_out"):
        performance = poses(action, x, z)
        pose = performance[len(performance) // 2]
        errors = distances(look(renderer, pose)[0], pose)
        assert errors.mean() < 0.08 and errors[HANDS].max() < 0.13, action


def test_people_tracked_together_get_the_skeletons_that_they_get_alone(renderer):
    cast = [poses("wave", -0.9)[30], poses("kick", 0, 3.6)[20], poses("squat", 0.7, 2.2)[25]]
    depth, owners = renderer.render((LEVEL.from_room(pose), Build()) for pose in cast)
    masks = {7: Mask(0, 0, np.ones((2, 2), bool))} | {n: Mask.from_image(owners == n) for n in (3, 1, 2)}
    together = BodyTracker().update(depth, renderer.sensor.intrinsics, masks, 0.0)
    assert list(together) == [3, 1, 2]
    for id, (joints, _) in together.items():
        alone = BodyTracker().update(depth, renderer.sensor.intrinsics, {id: masks[id]}, 0.0)[id]
        assert distances(joints, alone.joints).mean() < 0.01
        assert distances(LEVEL.to_room(joints), cast[id - 1]).mean() < 0.08


@pytest.mark.parametrize("seed", range(4))
def test_someone_on_the_floor_is_lying(seed):
    pose = LEVEL.to_room(motion("lie", np.random.default_rng(seed)))[0]
    pose += (0, 0, 3.2) - pose[0] * (1, 0, 1)
    joints, _ = look(Renderer(SENSORS["kinect1"], Room(), Camera(1.6, 15)), pose)
    assert distances(joints, pose)[: sk.HEAD + 1].mean() < 0.15
    assert joints[: sk.HEAD + 1, 1].max() < 0.5


def test_someone_sitting_on_a_chair_is_seated(renderer):
    pose = poses("sit_down")[-1]
    joints, _ = look(renderer, pose, chair(pose[0, 0], pose[0, 2]))
    assert distances(joints, pose).mean() < 0.09


def test_legs_behind_a_desk_have_no_confidence(renderer):
    pose = poses("stand")[0]
    joints, confidence = look(renderer, pose, (Box((0, 0.4, 2.2), (1.5, 0.8, 0.3)),))
    assert confidence[[sk.KNEE_LEFT, sk.ANKLE_LEFT, sk.KNEE_RIGHT, sk.FOOT_RIGHT]].tolist() == [0] * 4
    assert confidence[: sk.WRIST_LEFT].min() > 0.8
    assert distances(joints, pose).mean() < 0.1


def test_an_arm_outside_the_picture_has_no_confidence(renderer):
    _, confidence = look(renderer, poses("stand", x=1.5)[0])
    assert not confidence[sk.ELBOW_RIGHT : sk.HAND_RIGHT + 1].any()
    assert confidence[sk.SHOULDER_LEFT : sk.HAND_LEFT + 1].min() > 0.5


def test_furniture_gets_no_skeleton(renderer):
    rng = np.random.default_rng(0)
    for boxes in (chair(0, 2.5), *(furniture(rng, 0, 3) for _ in range(10))):
        depth, _ = renderer.render(boxes=boxes)
        mask = Mask.from_image((depth > 0) & (depth / 1000 < renderer.background - 0.15))
        assert not BodyTracker().update(depth, renderer.sensor.intrinsics, {1: mask} if mask else {}, 0.0)


def test_someone_standing_still_hardly_trembles(renderer):
    pose, tracker = poses("stand")[0], BodyTracker()
    joints = np.array([look(renderer, pose, (), tracker, tick / 30)[0] for tick in range(20)])
    assert distances(joints[6:], joints[5:-1]).mean() < 0.005


def test_a_pose_from_before_a_gap_is_forgotten(renderer):
    tracker, pose = BodyTracker(), poses("stand", x=0.8)[0]
    look(renderer, poses("stand", x=-0.8)[0], (), tracker)
    assert distances(look(renderer, pose, (), tracker, 5.0)[0], pose).mean() < 0.07


@pytest.mark.parametrize("rate", [8, 30])
def test_smoothing_follows_a_punch_within_20_ms(rate):
    speed, start = 2.0, np.zeros((sk.JOINTS, 3), np.float32)
    joints = drift = start
    for tick in range(1, rate // 4 + 1):
        truth = start + np.float32([0, 0, speed * tick / rate])
        joints, drift = smooth(joints, drift, truth, np.full(sk.JOINTS, 0.04, np.float32), 1 / rate)
    assert distances(joints, truth).max() < speed * 0.02


def test_depth_of_unknown_unit_gets_no_skeleton(renderer):
    depth, owners = renderer.render([(LEVEL.from_room(poses("stand")[0]), Build())])
    lens = replace(renderer.sensor.intrinsics, metric=False)
    assert not BodyTracker().update(depth, lens, {1: Mask.from_image(owners > 0)}, 0.0)


@given(
    st.integers(1, 200), st.integers(1, 200), st.integers(0, 65535), st.integers(1, 65535), st.floats(1, 1e5)
)
def test_any_pixels_give_nothing_or_a_finite_skeleton(rows, columns, nearest, spread, focal):
    rng = np.random.default_rng(spread)
    depth = (nearest + rng.integers(spread, size=(rows, columns))).astype(np.uint16)
    mask = Mask(0, 0, rng.random(depth.shape) < rng.random())
    body = BodyTracker().update(depth, Intrinsics(focal, focal, columns / 2, rows / 2), {1: mask}, 0.0).get(1)
    assert body is None or (np.isfinite(body[0]).all() and 0 <= body[1].min() <= body[1].max() <= 1)


def test_real_arms_from_another_laboratory_are_where_the_sdk_puts_them(data):
    clips = [compare(take, lag=0) for take in msr_takes(every=150)]
    errors = np.concatenate([distances(clip.tracked, clip.sdk) for clip in clips])
    assert len(clips) >= 3 and errors[:, sk.SHOULDER_LEFT : sk.HAND_RIGHT + 1].mean() < 0.08
