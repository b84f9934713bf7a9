"""A seek gives subscribers what a straight play would have given from there on."""

from collections import Counter

import pytest

from kinact.client.messages import Action, Presence, Progress
from kinact.drivers.formats import open_recording
from kinact.drivers.replay import Replay
from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import recording, serve


class Scrubbed(Replay):
    """Goes to each of the targets in turn, once it has reached `after`."""

    def __init__(self, playable, after, targets):
        super().__init__(playable, speed=None)
        self.after, self.targets, self.arrival = after, list(targets), None

    def read(self, timeout):
        if self.targets and not self.leading_in and self.position >= self.after:
            self.after = 0
            self.seek(self.targets.pop(0))
            frame = super().read(60)
        else:
            frame = super().read(timeout)
        if self.arrival is None and not (self.targets or self.leading_in):
            self.arrival = frame.time, self.position
        return frame


def after_seeking(playable, after, *targets):
    """All messages, the actions from the last target on in the recording's time, and the straight play's."""
    replay = Scrubbed(playable, after, targets)
    messages = serve(replay, "action/", "person/", "progress/", "posture/")
    time, position = replay.arrival
    straight = serve(Replay(playable, speed=None))

    def actions(messages, start):
        found = [m for m in messages if isinstance(m, Action) and m.time >= start]
        return [(m.person, m.label, pytest.approx(m.time - start, abs=0.1)) for m in found]

    return messages, actions(messages, time), actions(straight, position)


@pytest.mark.parametrize("after", [1, 20])
def test_a_real_stream_gains_and_loses_no_action(data, after):
    stream = open_recording(next((data / "utkinect").rglob("joints_s01_e01.txt")))
    for target in (3.3, 8.6, 15):
        _, sought, straight = after_seeking(stream, after, target)
        assert sought == straight != []


def test_a_drag_tells_of_nobody_who_stayed_and_leaves_no_gap(tmp_path):
    stream = open_recording(recording(tmp_path / "a.csv", "wave", "kick", "bow", people=2))
    messages, sought, straight = after_seeking(stream, 7, 6, 5, 0, 1, 2, 2.5, 3)
    assert sought == straight != []
    assert [m.event for m in messages if isinstance(m, Presence)] == ["enter"] * 2 + ["leave"] * 2
    assert [m.time for m in messages] == sorted(m.time for m in messages)
    for topic, count in Counter(m.topic for m in messages).items():
        assert [m.seq for m in messages if m.topic == topic] == list(range(1, count + 1))
    stages = [(m.id, m.stage) for m in messages if isinstance(m, Progress)]
    begun, ended = (
        [id for id, stage in stages if stage in kinds] for kinds in (["begin"], ["end", "cancel"])
    )
    assert sorted(begun) == sorted(ended) != []
    assert {id for id, stage in stages if stage == "end"} == {m.id for m in messages if isinstance(m, Action)}


def test_whoever_is_not_at_the_target_leaves():
    messages, *_ = after_seeking(Performance(["leave", "enter", "stand"]), 9, 0.5)
    visits = [(m.person, m.event) for m in messages if isinstance(m, Presence)]
    assert visits == [(1, "enter"), (1, "leave"), (2, "enter"), (2, "leave")] * 2


def test_people_in_raw_depth_keep_their_numbers():
    messages, *_ = after_seeking(Performance(["stand"], depth="kinect2", fps=4), 4, 3)
    assert [(m.person, m.event) for m in messages if isinstance(m, Presence)] == [(1, "enter"), (1, "leave")]
