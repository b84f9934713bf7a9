import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers import skeleton as sk
from kinact.drivers.errors import KinactError
from kinact.drivers.simulator.actor import Actor
from kinact.drivers.simulator.body import CHANNELS, Stature, mirror, pose_joints
from kinact.drivers.simulator.performer import ACTIONS, INTERLUDES, Performance, motion

seeds = st.integers(0, 2**32)


def joints_of(performance):
    return np.array([[person.joints for person in frame.people] for frame in performance.frames()])


@given(seeds)
def test_bones_keep_their_lengths_in_any_pose(seed):
    rng = np.random.default_rng(seed)
    joints = pose_joints(Stature.random(rng), rng.normal(0, 0.8, (50, CHANNELS)))
    bones = np.linalg.norm(joints - joints[:, sk.PARENTS], axis=2)
    assert np.ptp(bones, axis=0).max() < 1e-4


@given(seeds)
def test_a_mirrored_pose_is_the_mirror_image(seed):
    poses = np.random.default_rng(seed).normal(0, 0.5, (5, CHANNELS))
    poses[:, -3:] = (0, 3, 0)
    image = pose_joints(Stature(), poses)[:, sk.MIRRORED] * (-1, 1, 1)
    np.testing.assert_allclose(pose_joints(Stature(), mirror(poses)), image, atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("action", "direction"), [("swipe_left", -1), ("swipe_right", 1)])
def test_a_swipe_goes_its_way_with_either_hand(action, direction, seed):
    joints = motion(action, np.random.default_rng(seed))
    assert joints[0, sk.HAND_RIGHT, 0] > joints[0, sk.HAND_LEFT, 0]
    hand = max((sk.HAND_LEFT, sk.HAND_RIGHT), key=lambda joint: joints[:, joint, 1].max())
    raised = joints[joints[:, hand, 1] > joints[:, sk.SHOULDER_RIGHT, 1] - 0.15, hand, 0]
    assert direction * (raised[-1] - raised[0]) > 0.35


@pytest.mark.parametrize("seed", range(3))
def test_every_step_flows_into_the_next_above_the_floor(seed):
    script = [step for step in ACTIONS + INTERLUDES if step not in ("enter", "leave")]
    joints = joints_of(Performance(script, seed))[:, 0]
    steps = np.linalg.norm(np.diff(joints, axis=0), axis=2)
    assert steps[:, sk.HIP_CENTER].max() < 0.15
    assert steps.max() < 0.4
    assert joints[..., 1].min() > -1.1


@pytest.mark.parametrize("seed", range(6))
def test_whoever_falls_lies_on_the_floor_until_they_get_up(seed):
    performance = Performance(["fall", "lie", "wave"], seed)
    fall, wave = performance.spans
    heights = joints_of(performance)[:, 0, :, 1] + 1
    assert (fall.label, wave.label) == ("fall", "wave")
    assert heights[round(30 * fall.end) :][:120, : sk.HEAD + 1].max() < 0.45
    assert heights[round(30 * wave.start), sk.HEAD] > 1.3
    assert heights.min() > -0.1


def test_a_walker_ends_where_sent():
    joints = Actor(np.random.default_rng(0)).walk([(1, 3.5), (-1, 2)])
    np.testing.assert_allclose(joints[-1, sk.HIP_CENTER, [0, 2]], (-1, 2), atol=0.02)


def test_a_seed_fixes_the_performance():
    performance = Performance(seed=1, people=2)
    first = np.array([frame.people[0].joints for frame in islice(performance.frames(), 90)])
    again = np.array([frame.people[0].joints for frame in islice(performance.frames(), 90)])
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first[0], next(Performance(seed=2).frames()).people[0].joints, atol=0.01)


def test_spans_hold_all_of_the_movement():
    performance = Performance()
    joints = joints_of(performance)[:, 0]
    times = np.arange(len(joints)) / 30
    moved = np.abs(joints - joints[0]).max(axis=(1, 2)) > 0.1
    within = np.array([(span.start <= times) & (times < span.end) for span in performance.spans])
    assert len(within) == 6
    assert (within & moved).any(axis=1).all()
    assert not (moved & ~within.any(axis=0)).any()
    assert 15 < times[-1] < 25


def test_the_script_is_completed_and_a_return_gets_a_new_id():
    performance = Performance(["enter", "sit_down", "leave", "wave"])
    assert [(span.person, span.label) for span in performance.spans] == [
        (1, "sit_down"),
        (1, "stand_up"),
        (2, "wave"),
    ]
    casts = [tuple(person.id for person in frame.people) for frame in performance.frames()]
    assert [cast for cast, before in zip(casts, [None, *casts], strict=False) if cast != before] == [
        (),
        (1,),
        (),
        (2,),
    ]


@pytest.mark.parametrize("skeletons", [False, True])
def test_depth_shows_the_performer(skeletons):
    frame = next(Performance(depth="kinect2", skeletons=skeletons).frames())
    chest = next(Performance().frames()).people[0].joints[[sk.SPINE, sk.SHOULDER_CENTER]].mean(axis=0)
    u, v = frame.intrinsics.project(chest).astype(int)
    assert abs(np.median(frame.depth[v - 2 : v + 3, u - 2 : u + 3]) / 1000 - chest[2]) < 0.25
    assert len(frame.people) == skeletons


@pytest.mark.parametrize(
    ("options", "words"), [({"script": ["moonwalk"]}, "moonwalk"), ({"people": 7}, "1 to 6")]
)
def test_what_cannot_be_performed_is_refused(options, words):
    with pytest.raises(KinactError, match=words):
        Performance(**options)


def test_skeletons_need_no_heavy_library():
    code = (
        "import sys; from kinact.drivers.simulator.performer import Performance;"
        "next(Performance().frames()); assert not {'cv2', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
