"""Actions from start to end, and through a tracker's hiccups: the starter model on the simulated performer."""

from dataclasses import replace

import numpy as np
import pytest

from kinact.client import Action, Presence, Progress
from kinact.drivers import skeleton as s
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from kinact.models.engine import Engine
from kinact.models.motion import motion_span
from kinact.models.recognition.settings import LabelSettings
from kinact.models.recognition.store import load_model
from kinact.models.track import Track
from tests.models.simulated import actions, frames_of, labels, messages, track_of

LEGS = [s.KNEE_LEFT, s.ANKLE_LEFT, s.FOOT_LEFT, s.KNEE_RIGHT, s.ANKLE_RIGHT, s.FOOT_RIGHT]


@pytest.fixture(scope="module")
def starter():
    return load_model()


def repeated(action, times, seed=0):
    """Frames of one action again and again, with no rest between."""
    track = track_of([action], seed)
    start, end = motion_span(track.times, track.joints)
    cycles = [track.between(start, end).joints] * times
    joints = np.concatenate([track.between(0, start).joints, *cycles, track.between(end, 99).joints])
    return frames_of(Track(np.arange(len(joints)) / 30, joints))


def without_legs(frames, start=0, end=np.inf, guess=None):
    """The legs are missing for a while, or with `guess` they are inferred and jump about."""
    for frame in frames:
        joints, confidence = frame.people[0].joints.copy(), np.ones(20, np.float32)
        if start <= frame.time < end:
            joints[LEGS] += guess.normal(0, 0.3, 3) if guess else np.nan
            confidence[LEGS] = 0.5 if guess else 0
        yield Frame(frame.time, (Person(1, joints, confidence),))


def test_progress_runs_from_begin_to_end_under_the_actions_id(starter):
    performance = Performance(["throw", "squat"])
    told = messages(starter, performance.frames(), Action | Progress)
    for action, span in zip(actions(starter, performance.frames()), performance.spans, strict=True):
        own = [m for m in told if isinstance(m, Progress) and m.id == action.id]
        assert [m.stage for m in own] == ["begin", *["update"] * (len(own) - 2), "end"]
        assert [m.progress for m in own] == sorted(m.progress for m in own)
        assert {(m.label, m.start) for m in own} == {(span.label, action.start)}
        assert own[0].time < action.time <= own[-1].time
        assert own[0].time < (span.start + span.end) / 2
        assert (action.start, own[-1].end) == pytest.approx((span.start, span.end), abs=0.5)


def test_half_the_pace_is_twice_the_duration(starter):
    track = track_of(["squat"])
    usual, slow = (
        next(m.end - m.start for m in messages(starter, frames_of(version), Progress) if m.stage == "end")
        for version in (track, replace(track, times=2 * track.times).on_ticks())
    )
    assert slow / usual == pytest.approx(2, abs=0.4)


def test_whoever_leaves_in_mid_action_has_it_concluded_first(starter):
    frames = list(Performance(["squat"]).frames())
    begun = next(m for m in messages(starter, frames, Progress) if m.label == "squat")
    emptied = [frame if frame.time <= begun.time else Frame(frame.time) for frame in frames]
    *_, cancel, leave = messages(starter, emptied, Progress | Presence)
    assert (cancel.stage, cancel.id, leave.event) == ("cancel", begun.id, "leave")


@pytest.mark.parametrize("sensitivity", [0.5, 1])
def test_each_squat_counts_without_a_pause(starter, sensitivity):
    done = actions(starter, repeated("squat", 10), sensitivity)
    assert [action.count for action in done if action.label == "squat"] == list(range(1, 11))
    assert len({action.id for action in done}) == len(done)


def test_another_action_or_a_long_rest_begins_a_new_count(starter):
    script = ["kick", "kick", "clap", "kick", *["stand"] * 5, "kick"]
    assert [action.count for action in actions(starter, Performance(script).frames())] == [1, 2, 1, 1, 1]


def test_a_label_can_be_off_or_have_a_cooldown(starter):
    settings = {"clap": LabelSettings(off=True), "kick": LabelSettings(cooldown=60)}
    told = messages(starter, Performance(["kick", "clap", "kick", "wave"]).frames(), Action, labels=settings)
    assert [action.label for action in told] == ["kick", "wave"]


def test_blocks_give_the_messages_of_single_frames(starter):
    def gist(told):
        return [(m.topic, m.time, m.seq, getattr(m, "start", None)) for m in told]

    frames, engine = (
        list(Performance(["enter", "wave", "kick", "leave", "squat"], people=3).frames()),
        Engine(),
    )
    singly = [message for frame in frames for message in engine.process(frame)]
    assert gist(Engine().process_all(frames)) == gist(singly)
    assert sum(isinstance(message, Action) for message in singly) >= 8


def test_a_change_of_id_in_mid_action_changes_nothing(starter):
    frames = repeated("squat", 5)
    renamed = [Frame(f.time, (replace(f.people[0], id=1 + int(f.time / 0.9)),)) for f in frames]
    assert [(a.person, a.time, a.count) for a in actions(starter, renamed)] == [
        (a.person, a.time, a.count) for a in actions(starter, frames)
    ]


@pytest.mark.parametrize("posture", ["stand", "sit"])
@pytest.mark.parametrize(("start", "end"), [(0, 2), (2, 4), (2, 99)])
def test_legs_that_come_into_view_or_leave_it_perform_nothing(starter, posture, start, end):
    track = track_of([posture] * 4)
    still = frames_of(track.between(track.times[-1] - 7, 99).on_ticks())
    assert labels(starter, without_legs(still, start, end)) == []


def test_guessed_legs_do_not_kick(starter):
    frames = Performance(["kick", "stand"]).frames()
    assert labels(starter, without_legs(frames, guess=np.random.default_rng(0))) == []


def test_arm_gestures_are_found_when_the_legs_are_never_seen(starter):
    script = ["wave", "swipe_left", "swipe_right", "clap", "throw", "push"]
    assert labels(starter, without_legs(Performance(script).frames())) == script
