"""People in raw depth, through Perception. The rooms are simulated unless a test takes `data`."""

from dataclasses import replace
from functools import cache
from itertools import cycle, islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import real_rooms, scenes
from benchmarks.people import Score, real_person
from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.drivers.simulator.furniture import chair
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.simulator.room import Camera
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.perception.pipeline import Perception

LENS = Intrinsics(575.8, 575.8, 319, 240)


def perceive(frames):
    perception = Perception(track=False)
    return (perception.process(frame) for frame in frames)


def ids(frame):
    return [person.id for person in frame.people]


@cache
def stills(occupied, chair_at=None):
    """A few noisy shots of one room in which nothing moves."""
    scene = scenes.Set(0)
    parts = [[scene.actor(0, 2.8).rest(1)]] * occupied
    return list(islice(scene.film(*parts, props=lambda _: chair(chair_at, 3) if chair_at else ()), 7))


def held(*periods):
    """Each period's shots over and over for its seconds, at 8 Hz."""
    shots = (shot for stills, seconds in periods for shot in islice(cycle(stills), 8 * seconds))
    return ((replace(frame, time=n / 8), owners) for n, (frame, owners) in enumerate(shots))


@pytest.mark.parametrize(
    ("seed", "stage"), list(enumerate(scenes.SCENES)), ids=lambda value: getattr(value, "__name__", value)
)
def test_people_are_found_and_keep_their_ids(seed, stage):
    score = Score().add(stage(scenes.Set(seed % 4, fps=10)))
    # A box is most of its bearer's mask, and what is left behind keeps the id for a moment.
    assert score.false <= {scenes.carried_box: 20, scenes.through_a_door: 8}.get(stage, 0)
    assert score.switches == 0
    if stage not in (scenes.clutter, scenes.door, scenes.likenesses):
        # These two have a seat or a box in their masks.
        burdened = stage in (scenes.on_a_sofa, scenes.carried_box)
        assert score.missed < (0.6 if burdened else 0.25) * len(score.overlaps)
        assert np.mean(score.overlaps) > (0.5 if burdened else 0.82)


@pytest.mark.parametrize("stage", [scenes.likenesses, scenes.there_from_the_start])
def test_a_stereo_cameras_ripple_is_nobody(stage):
    score = Score().add(stage(scenes.Set(0, 10, scenes.halved(SENSORS["realsense"]))))
    assert (score.false, score.switches) == (0, 0)
    assert score.missed <= 3


@pytest.mark.parametrize("seed", range(4))
def test_somebody_on_a_sofa_has_a_skeleton_before_they_move(seed):
    frames = (frame for frame, _ in islice(scenes.on_a_sofa(scenes.Set(seed, fps=10)), 8))
    *_, last = map(Perception().process, frames)
    assert [person.joints is not None for person in last.people] == [True]


@pytest.mark.parametrize("sensor", sorted(SENSORS))
def test_a_sofa_soon_leaves_the_mask_of_whoever_sat_on_it_from_the_start(sensor):
    score = Score().add(scenes.on_a_sofa(scenes.Set(0, 10, scenes.halved(SENSORS[sensor]))))
    assert min(score.overlaps[-10:]) > 0.65


def test_somebody_who_has_fallen_keeps_their_id_and_skeleton_for_over_a_minute():
    scene = scenes.Set(2, fps=8)
    one = scene.actor(0, 3)
    shots = list(scene.film([one.rest(1), one.act("fall"), one.rest(1)]))
    frames = [frame for frame, _ in shots] + [frame for frame, _ in islice(cycle(shots[-7:]), 8 * 65)]
    perception = Perception()
    for n, frame in enumerate(frames):
        people = perception.process(replace(frame, time=n / 8)).people
        assert n < 3 or [(person.id, person.joints is not None) for person in people] == [(1, True)]


def test_somebody_who_never_moves_stays_whole_for_minutes():
    score = Score().add(held((stills(True), 180)))
    assert (score.missed, score.false, score.switches) == (0, 0, 0)
    assert min(score.overlaps) > 0.95


def test_somebody_who_walks_to_where_another_vanished_keeps_their_own_id():
    scene = scenes.Set(1, fps=10)
    stays, goes = scene.actor(0.6, 2.8), scene.actor(-0.3, 2.8).rest(0.6)
    walk = stays.walk([(-0.3, 2.8)])
    shots = scene.film([goes, goes + np.array([9, 0, 0])], [walk])
    assert Score().add(shots).switches == 0


def test_a_chair_that_jumps_about_is_nobody():
    shots = held((stills(False, -0.8), 3), (stills(False, 0.8), 4), (stills(False), 3))
    assert not any(frame.people for frame in perceive(frame for frame, _ in shots))


def test_whoever_was_there_from_the_start_leaves_no_ghost_and_returns_as_somebody_new():
    shots = held((stills(True), 2), (stills(False), 4), (stills(True), 2))
    frames = list(perceive(frame for frame, _ in shots))
    assert [ids(frames[8 * second]) for second in (1, 3, 5, 7)] == [[1], [], [], [2]]


def test_a_sensor_that_starts_blind_still_finds_people_and_the_floor():
    frame, owners = stills(True)[0]
    blind = [(replace(frame, depth=0 * frame.depth), 0 * owners)]
    score = Score().add(held((blind, 1), (stills(True), 8)))
    assert score.false == 0
    assert len(score.overlaps) > 50
    assert score.overlaps[-1] > 0.9


def test_a_cut_or_another_image_size_starts_afresh():
    frame = stills(True)[0][0]
    other = next(Performance(depth="kinect2").frames())
    frames = [frame, replace(frame, time=0.1, cut=True), replace(other, time=0.2)]
    assert [ids(frame) for frame in perceive(frames)] == [[1], [2], [3]]


@pytest.mark.parametrize("camera", [Camera(0.6, -10, 0), Camera(1.4, 10, 5), Camera(2.5, 35, -3)])
def test_the_floor_is_found(camera):
    scene = scenes.Set(2)
    scene.camera = camera
    perception = Perception(track=False)
    perception.process(next(scene.film())[0])
    assert perception.floor.height == pytest.approx(camera.height, abs=0.03)
    np.testing.assert_allclose(perception.floor.up, camera.axes[1], atol=0.02)


def test_masks_go_by_the_skeletons_ids_also_while_a_skeleton_is_lost():
    def renamed(n, frame):
        people = [replace(person, id=person.id + 40) for person in frame.people]
        return replace(frame, people=tuple(people[: 1 if n > 3 else 2]))

    performance = Performance(["sit"], people=2, depth="kinect1", skeletons=True, fps=10)
    frames = list(perceive(map(renamed, range(7), performance.frames(), strict=False)))
    assert all(ids(frame) == [41, 42] for frame in frames)
    for before, after in zip(frames[0].people, frames[-1].people, strict=True):
        assert np.linalg.norm(after.centre - before.joints.mean(axis=0)) < 0.3
        assert after.mask.pixels.sum() > 5000


def test_skeletons_are_estimated_only_for_a_source_that_has_none():
    shot = next(Performance(depth="kinect1", skeletons=True).frames())
    bare = replace(shot, people=())
    frames = [bare, replace(shot, time=0.1), replace(bare, time=0.2), replace(bare, time=0.3, cut=True)]
    first, own, lost, other = (frame.people[0].joints for frame in map(Perception().process, frames))
    assert np.linalg.norm(first - shot.people[0].joints, axis=1).mean() < 0.15
    assert own is shot.people[0].joints
    assert lost is None
    assert other is not None
    assert next(perceive([bare])).people[0].joints is None


def test_a_drivers_mask_is_kept_and_gets_a_centre():
    depth = np.full((480, 640), 4000, np.uint16)
    depth[141:340, 400:470] = 2000
    mask = Mask.from_image(depth == 2000)
    (person,) = next(perceive([Frame(0, (Person(5, mask=mask),), depth, LENS, segmented=True)])).people
    assert (person.id, person.mask) == (5, mask)
    np.testing.assert_allclose(person.centre, (0.4, 0, 2), atol=0.02)


@given(st.integers(1, 200), st.integers(1, 200), st.sampled_from([1, 300, 5000, 65535]), st.floats(1, 5000))
def test_noise_of_any_size_is_taken_calmly(rows, columns, farthest, focal):
    images = np.random.default_rng(rows).integers(0, farthest, (4, rows, columns), np.uint16, endpoint=True)
    lens = Intrinsics(focal, focal, columns / 2, rows / 2)
    for frame in perceive(Frame(n / 4, depth=image, intrinsics=lens) for n, image in enumerate(images)):
        # Through an absurdly wide lens, a few pixels are as large as a body.
        assert not frame.people or focal < 50


def test_real_people_in_rooms(data):
    score = Score()
    for seed in range(4):
        score.add(real_person(scenes.Set(seed)))
    assert (score.false, score.switches) == (0, 0)
    assert score.missed < 0.1 * len(score.overlaps)
    assert np.mean(score.overlaps) > 0.93


@pytest.mark.parametrize("room", real_rooms.EMPTY)
def test_real_empty_rooms_hold_nobody(data, room):
    assert not any(frame.people for frame in perceive(real_rooms.looped(room, seconds=30, fps=10)))


def test_a_real_queue_is_five_people_and_its_blind_is_none(data):
    frames = list(perceive(real_rooms.filmed("lab-queue")))
    assert not any(frames[number].people for number in real_rooms.EMPTY["lab-queue"])
    assert len(frames[68].people) == 4
    assert all(person.mask.left < 450 for frame in frames for person in frame.people)


def test_a_real_close_up_is_one_person_from_the_start(data):
    assert all(ids(frame) == [1] for frame in list(perceive(real_rooms.filmed("close-up")))[4:])


@pytest.fixture
def ur_fall(data):
    paths = sorted((data / "ur-fall").glob("*.png"))
    return [
        (cv2.imread(str(path), cv2.IMREAD_UNCHANGED) * (6000 / 65535)).astype(np.uint16) for path in paths
    ]


def test_a_real_rooms_furniture_and_flicker_are_nobody(ur_fall):
    for image in ur_fall:
        image[:, 340:500] = 0
    shots = [(Frame(0, depth=image, intrinsics=LENS), None) for image in ur_fall[:14]]
    assert not any(frame.people for frame in perceive(frame for frame, _ in held((shots, 60))))


def test_one_person_in_a_real_room(ur_fall):
    frames = list(
        perceive(Frame(n * 4 / 30, depth=image, intrinsics=LENS) for n, image in enumerate(ur_fall))
    )
    assert all(ids(frame) == [1] for frame in frames[3:])
    for frame in frames[10:]:
        metres = frame.people[0].mask.cut(frame.depth) / 1000
        assert 0.35 < (metres**2).sum() / LENS.fx**2 < 0.9
