from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from kinact.client import Action, Presence, Progress, Skeleton, State
from kinact.drivers.errors import KinactError
from kinact.models.engine import Engine, check_feed
from kinact.models.messages import REMEMBERED_PEOPLE, MessageFactory
from kinact.models.perception.selection import Zone
from tests.daemon.harness import actions, performance, scene, standing, starter, visits


def play(frames, wants=lambda _: False, **settings):
    engine = Engine(starter(), wants=wants, **settings)
    return [message for frame in frames for message in engine.process(frame)]


def test_people_do_not_affect_each_other():
    frames = performance("wave", "clap", people=2)
    together = actions(play(frames))
    for person in (1, 2):
        alone = [replace(f, people=tuple(p for p in f.people if p.id == person)) for f in frames]
        assert actions(play(alone)) == [action for action in together if action[1] == person] != []


def test_a_short_loss_of_tracking_is_no_departure():
    ann = [standing(1)]
    frames = scene((1, ann), (0.8, []), (1, ann), (2, []), (1, ann))
    assert visits(play(frames)) == [
        (0, 1, "enter"),
        (pytest.approx(3.75, abs=0.06), 1, "leave"),
        (4.8, 1, "enter"),
    ]


def test_a_cut_forgets_everyone_and_what_they_were_doing():
    frames = performance("clap")
    (fired, *_), *_ = actions(play(frames))
    first = [frame for frame in frames if frame.time < fired]
    again = [replace(frame, time=frame.time + fired, cut=frame.time == 0) for frame in frames]
    messages = play(first + again)
    assert visits(messages) == [(0, 1, "enter"), (fired, 1, "leave"), (fired, 1, "enter")]
    assert [label for _, _, label, *_ in actions(messages)] == ["clap"]


def test_a_change_of_model_does_not_announce_an_action_again():
    engine, messages = Engine(starter()), []
    for frame in performance("wave"):
        news = engine.process(frame)
        if actions(news):
            engine.use(starter())
        messages += news
    assert len(actions(messages)) == 1
    stages = [
        m.stage for m in messages if isinstance(m, Progress) and m.label == "wave" and m.stage != "update"
    ]
    assert stages[-2:] == ["begin", "end"]


def test_repeated_late_and_timeless_frames_change_nothing():
    frames = performance("wave", "clap")
    noisy = []
    for index, frame in enumerate(frames):
        noisy += [frame, frame, frames[max(index - 3, 0)], replace(frame, time=float("nan"))]
    assert actions(play(noisy)) == actions(play(frames)) != []


def test_faulty_joints_never_reach_a_message():
    rng = np.random.default_rng(0)
    frames = []
    for frame in performance("wave"):
        joints = frame.people[0].joints.copy()
        joints[rng.integers(20, size=2)] = rng.choice([np.nan, np.inf, 1e30, 0])
        frames.append(replace(frame, people=(replace(frame.people[0], joints=joints),)))
    messages = play(frames, wants=lambda _: True)
    skeletons = [message for message in messages if isinstance(message, Skeleton)]
    assert len(skeletons) == len(frames)
    assert np.abs([message.joints for message in skeletons]).max() < 10
    assert all(min(message.confidence) == 0 for message in skeletons)
    scores = np.array([list(m.scores.values()) for m in messages if isinstance(m, State)])
    assert ((scores >= 0) & (scores <= 1)).all()


def test_per_frame_messages_are_built_only_for_wanted_topics():
    messages = play(scene((1, [standing(1), standing(2, x=1)])), wants=lambda topic: topic == "skeleton/2/")
    assert {message.topic for message in messages} == {"person/", "skeleton/2/"}


def test_the_state_shows_an_action_from_its_event_on():
    messages = play(performance("wave"), wants=lambda topic: topic.startswith("state/"))
    event = next(message for message in messages if isinstance(message, Action))
    named = [message for message in messages if isinstance(message, State) and message.label]
    assert (named[0].time, named[0].label) == (event.time, event.label)
    assert tuple(named[0].scores) == starter().labels
    assert messages[-1].label is None


def test_seq_runs_on_when_someone_returns():
    messages = play(scene((1, [standing(1)]), (2, []), (1, [standing(1)])), wants=lambda _: True)
    assert [message.seq for message in messages if isinstance(message, Skeleton)] == list(range(1, 21))


def test_the_counters_of_people_long_gone_are_dropped():
    factory = MessageFactory("hall", "live")
    for id in range(REMEMBERED_PEOPLE + 1):
        person = standing(id)
        factory.skeleton(person, person.joints)
        factory.presence(person, "leave")
    assert [factory.skeleton(standing(id), person.joints).seq for id in (0, 1)] == [1, 2]


def test_a_zone_keeps_spectators_out():
    frames = scene((1, [standing(1, z=2), standing(2, z=4), standing(3, x=1.5, z=2)]))
    assert visits(play(frames, zone=Zone(x=(-1, 1), z=(1, 3)))) == [(0, 1, "enter")]


def test_swaying_at_the_edge_of_the_zone_is_no_departure():
    frames = scene((2, [standing(1, z=3.05)]), (1, [standing(1, z=2.95)]), (3, [standing(1, z=3.05)]))
    assert visits(play(frames, zone=Zone(z=(1, 3)))) == [(2, 1, "enter")]


def test_the_nearest_is_followed_only_once_clearly_nearer():
    ann = standing(1, z=2.5)
    frames = scene((1, [standing(2, z=3), ann]), (1, [ann, standing(2, z=2.4)]), (1, [ann, standing(2, z=2)]))
    assert visits(play(frames, follow="nearest")) == [(0, 1, "enter"), (2, 1, "leave"), (2, 2, "enter")]


def test_the_first_is_followed_until_they_have_left():
    ann, bob = standing(7, z=3), standing(2, z=1.5)
    frames = scene((1, [ann]), (1, [bob, ann]), (0.5, [bob]), (1, [bob, ann]), (2, [bob]))
    seen = visits(play(frames, follow="first"))
    assert [visit[1:] for visit in seen] == [(7, "enter"), (7, "leave"), (2, "enter")]
    assert seen[1][0] > 4


def test_someone_leaves_where_they_were_last_seen():
    messages = play(scene((1, [standing(1)]), (0.1, [standing(1, x=1.5, z=2)]), (2, [])))
    assert [m.position for m in messages if isinstance(m, Presence)] == [(0, 0, 2.5), (1.5, 0, 2)]


def test_sensitivity_acts_on_its_own_label():
    def times(sensitivity):
        messages = play(performance("wave", "clap"), sensitivity=sensitivity)
        return {m.label: m.time for m in messages if isinstance(m, Action)}

    usual, wary = times(0.5), times({"wave": 0.0})
    assert wary.get("wave", np.inf) > usual["wave"]
    assert wary["clap"] == usual["clap"]


@pytest.mark.parametrize(
    ("has", "needs", "track", "remedy"),
    [
        ({"skeleton"}, {"depth"}, True, "source with depth"),
        ({"depth"}, {"skeleton"}, False, "Turn `track` on"),
        ({"depth"}, {"skeleton"}, True, None),
        ({"depth"}, {"skeleton", "depth"}, False, None),
        (set(), {"depth"}, True, None),
    ],
)
def test_a_source_must_feed_the_model(has, needs, track, remedy):
    arguments = "hall.mcap", frozenset(has), SimpleNamespace(inputs=frozenset(needs)), track
    if remedy is None:
        assert check_feed(*arguments) is None
    else:
        with pytest.raises(KinactError, match=f"hall.mcap.*{remedy}"):
            check_feed(*arguments)
