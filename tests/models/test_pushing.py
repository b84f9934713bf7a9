"""`Engine.push`, as someone with a tracker of their own calls it."""

import json

import numpy as np
import pytest

from kinact.client import Action, Presence
from kinact.drivers.errors import InputError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from kinact.models.engine import Engine
from tests.models.layouts import in_layout
from tests.models.released import STORED
from tests.support import kinact

MODEL = str(STORED / "v1-default.kinact")
FRAMES = list(Performance(["wave", "kick"], seed=1).frames())
JOINTS = np.array([frame.people[0].joints for frame in FRAMES])


def pushed(clip, engine=None, start=0.0):
    engine = engine or Engine(MODEL)
    messages = [m for index, joints in enumerate(clip) for m in engine.push(start + index / 30, joints)]
    return [message.label for message in messages if isinstance(message, Action)]


def test_pushing_three_people_gives_what_detect_prints(tmp_path):
    frames = list(Performance(["wave", "kick"], seed=1, people=3).frames())
    for frame in frames[50:55]:
        frame.people[1].joints[10:12] = np.nan
    write_recording(tmp_path / "three.csv", frames)
    printed = kinact("detect", tmp_path / "three.csv", "--model", MODEL, "--json").stdout.splitlines()
    engine, fields = Engine(MODEL), ("time", "person", "label", "score", "start", "side")
    actions = [
        message
        for frame in open_recording(tmp_path / "three.csv").frames()
        for person in frame.people
        for message in engine.push(frame.time, person.joints.tolist(), person.id)
        if isinstance(message, Action)
    ]
    assert {action.person for action in actions} == {1, 2, 3}
    assert [[getattr(action, field) for field in fields] for action in actions] == [
        [json.loads(line)[field] for field in fields] for line in printed
    ]


def test_people_leave_when_time_passes_without_them():
    engine = Engine(MODEL)
    messages = engine.push(0, JOINTS[0], 7) + engine.push(0.5, None) + engine.push(1.5, JOINTS[0] * np.nan, 7)
    assert [(m.person, m.event) for m in messages if isinstance(m, Presence)] == [(7, "enter"), (7, "leave")]


def test_a_repeated_push_is_skipped_and_a_clock_may_restart():
    engine = Engine(MODEL)
    assert engine.push(100, JOINTS[0]) != [] == engine.push(100, JOINTS[0])
    assert pushed(JOINTS, engine, 101) == pushed(JOINTS, engine, 0) == ["wave", "kick"]


@pytest.mark.parametrize("layout", ["openni", "kinect2", "azure", "mediapipe"])
def test_other_trackers_give_the_same_actions(layout):
    assert pushed(in_layout(JOINTS, layout)) == ["wave", "kick"]


def test_people_who_are_stamped_one_by_one_all_count():
    engine = Engine(MODEL)
    messages = [
        message
        for index, joints in enumerate(JOINTS)
        for person, lag in ((1, 0.001), (2, 0.002), (3, 0))
        for message in engine.push(index / 30 + lag, joints, person)
    ]
    assert sorted(m.person for m in messages if isinstance(m, Action)) == [1, 1, 2, 2, 3, 3]


def test_whole_frames_that_are_upside_down_are_not_met_with_silence():
    frames = [Frame(index / 30, (Person(1, joints),)) for index, joints in enumerate(JOINTS * (1, -1, 1))]
    with pytest.warns(UserWarning, match="upside down"):
        list(map(Engine(MODEL).process, frames))
    with pytest.warns(UserWarning, match="upside down"):
        list(Engine(MODEL).process_all(frames))


def test_arrays_in_place_of_frames_are_sent_to_push():
    with pytest.raises(InputError, match="call push"):
        list(Engine(MODEL).process_all(JOINTS))


def test_a_model_of_depth_refuses_skeletons():
    with pytest.raises(InputError, match="needs depth"):
        Engine(STORED / "v1-egti.kinact").push(0, JOINTS[0])


def test_a_handstand_is_no_error_once_someone_has_stood():
    assert pushed([*JOINTS, *JOINTS[:1] * (-1, -1, 1)])[:2] == ["wave", "kick"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, JOINTS[0] * (1, -1, 1)), "upside down"),
        ((0, JOINTS[0] * 1000), "in metres.*millimetres"),
        ((0, JOINTS[0, :17]), "17 joints.*MediaPipe"),
        ((0, JOINTS[0, :, :2]), r"\(J, 3\).*\(20, 2\)"),
        ((0, JOINTS), "one person in one frame"),
        ((0, "take.csv"), "array of numbers"),
        ((0, [[1, 2, 3], [1]]), "array of numbers"),
        ((JOINTS[0], 0), r"push\(time, joints\)"),
        ((np.nan, JOINTS[0]), "number of seconds"),
        ((0, JOINTS[0], "ana"), "whole number"),
    ],
)
def test_what_cannot_be_used_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Engine(MODEL).push(*arguments)


def test_z_up_and_milliseconds_are_not_met_with_silence():
    with pytest.warns(UserWarning, match="z up.*kinact needs y up"):
        pushed(JOINTS[..., [0, 2, 1]])
    engine = Engine(MODEL)
    with pytest.warns(UserWarning, match="33 s apart.*in seconds"):
        for index, joints in enumerate(JOINTS):
            engine.push(33 * index, joints)
