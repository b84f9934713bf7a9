import numpy as np
import pytest

from kinact.drivers import JOINT_NAMES, Frame, InputError, Person, arrays, open_recording, write_recording
from kinact.drivers.simulator.performer import Performance
from tests.models import released


def test_arrays_hold_every_frame_with_nan_where_nobody_is(tmp_path):
    frames = released.frames()[:5]
    frames[2] = Frame(frames[2].time)
    write_recording(tmp_path / "take.mcap", frames)
    found = open_recording(str(tmp_path / "take.mcap")).arrays()
    assert found.times == pytest.approx(np.arange(5) / 15)
    assert np.isnan(found.joints).all(axis=(1, 2)).tolist() == [False, False, True, False, False]
    assert np.array_equal(found.joints[4], frames[4].people[0].joints)
    assert np.array_equal(found.depth[4], frames[4].depth) and not found.depth[2].any()
    assert found.intrinsics == frames[0].intrinsics


def test_too_much_depth_is_refused_and_the_joints_can_still_be_had(tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "MAX_DEPTH_BYTES", 100_000)
    write_recording(tmp_path / "take.mcap", released.frames()[:5])
    with pytest.raises(InputError, match="depth=False"):
        open_recording(tmp_path / "take.mcap").arrays()
    assert open_recording(tmp_path / "take.mcap").arrays(depth=False).joints.shape == (5, 20, 3)


def test_among_several_people_one_must_be_chosen(tmp_path):
    frames = list(Performance(["bow"], people=2).frames())
    write_recording(tmp_path / "two.csv", frames)
    recording = open_recording(tmp_path / "two.csv")
    assert np.array_equal(recording.arrays(person=2).joints[0], frames[0].people[1].joints)
    for person in (None, 3):
        with pytest.raises(InputError, match=r"\[1, 2\]"):
            recording.arrays(person)


def test_read_options_are_keywords(tmp_path):
    header = ",".join(f"{joint}_{axis}" for joint in JOINT_NAMES for axis in "xyz")
    rows = [frame.people[0].joints.ravel() for frame in released.frames()[:2]]
    np.savetxt(tmp_path / "take.txt", rows, "%.3f", ",", header=header)
    assert open_recording(tmp_path / "take.txt", fps=np.float32(10)).arrays().times.tolist() == [0, 0.1]
    for wrong, cause in (({"rate": 10}, "Choose from: fps"), ({"fps": -1}, "fps")):
        with pytest.raises(InputError, match=cause):
            open_recording(tmp_path / "take.txt", **wrong)


def test_a_person_takes_other_layouts_and_names_a_wrong_shape():
    assert Person(1, np.ones((25, 3)).tolist()).joints.shape == (20, 3)
    for shape in ((17, 3), (2, 20, 3)):
        with pytest.raises(ValueError, match="must have the shape"):
            Person(1, np.ones(shape))
