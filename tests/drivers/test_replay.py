import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.frame import Frame, Person
from kinact.drivers.replay import Replay


@dataclass
class Tape:
    """Frames at these times, each with its number as the id of its person."""

    times: list
    name = "tape"
    inputs = frozenset({"skeleton"})

    def frames(self):
        return (Frame(t, (Person(n, np.ones((20, 3), np.float32)),)) for n, t in enumerate(self.times))


def take(replay, count):
    return [replay.read(60) for _ in range(count)]


def numbers(frames):
    return [frame.people[0].id for frame in frames]


def test_an_unpaced_replay_gives_every_frame_and_ends():
    replay = Replay(Tape([0, 3600, 3600, 7200]), speed=None)
    assert (replay.name, replay.paced, replay.state, replay.duration) == ("tape", False, "waiting", 7200)
    assert [replay.read(0).time for _ in range(4)] == [0, 3600, 3600, 7200]
    assert replay.state == "streaming"
    assert replay.read(60) is None and replay.state == "ended"


def test_a_paced_frame_is_never_early_and_never_dropped():
    replay = Replay(Tape([0, 0.5, 1, 36_000]), speed=10)
    began = time.monotonic()
    assert numbers(take(replay, 3)) == [0, 1, 2]
    assert time.monotonic() - began >= 0.1
    assert replay.read(0.01) is None and replay.state == "streaming"


def test_a_loop_is_a_cut_and_time_runs_on():
    frames = take(Replay(Tape([0, 0.01, 0.02]), loop=True), 9)
    assert numbers(frames) == [0, 1, 2] * 3
    assert [index for index, frame in enumerate(frames) if frame.cut] == [3, 6]
    np.testing.assert_allclose(np.diff([frame.time for frame in frames]), ([0.01, 0.01, 1 / 30] * 3)[:-1])


def test_looping_nothing_ends():
    replay = Replay(Tape([]), loop=True)
    assert replay.read(60) is None and replay.state == "ended"


def arrive(replay):
    """The frames that lead up to a seek's target, and the frame there."""
    frames = take(replay, 1)
    while replay.leading_in:
        frames += take(replay, 1)
    return frames


@pytest.mark.parametrize("stored", [False, True])
def test_a_seek_is_led_in_and_time_runs_on(tmp_path, stored):
    tape = Tape([20.0 * n for n in range(20)])
    write_recording(tmp_path / "a.mcap", tape.frames())
    with Replay(open_recording(tmp_path / "a.mcap") if stored else tape, speed=None) as replay:
        shown = take(replay, 1)
        for target, expected, cut in (
            (35, [1, 2], False),
            (290, [12, 13, 14, 15], True),
            (30, [0, 1, 2], True),
            (-5, [0], True),
            (1e9, [16, 17, 18, 19], True),
        ):
            replay.seek(target)
            frames = arrive(replay)
            assert numbers(frames) == expected
            assert [frame.cut for frame in frames] == [cut] + [False] * (len(frames) - 1)
            shown.append(frames[-1])
        assert replay.position == 380
        assert (np.diff([frame.time for frame in shown]) > 0).all()


def test_a_paused_replay_stops_at_the_frame_that_is_sought():
    replay = Replay(Tape([0, 3600, 7200, 10_800]))
    take(replay, 1)
    replay.pause(True)
    assert replay.read(0.05) is None
    for target, number in ((7000, 2), (10_800, 3), (3600, 1)):
        threading.Timer(0.02, replay.seek, [target]).start()
        assert numbers(arrive(replay)) == [number]
        assert replay.read(0.05) is None and replay.state == "streaming"
    threading.Timer(0.02, replay.pause, [False]).start()
    assert numbers(take(replay, 1)) == [2]


def test_a_replay_can_wait_at_its_end():
    replay = Replay(Tape([0, 1]), speed=None)
    replay.waits_at_end = True
    take(replay, 2)
    assert replay.read(0.01) is None and replay.paused and replay.state == "streaming"
    replay.seek(0)
    assert numbers(take(replay, 1)) == [0]


def test_the_parts_of_a_clock_that_restarts_follow_each_other():
    replay = Replay(Tape([0, 1, 2, 0, 1, 2, 0, 1]), speed=None)
    assert replay.duration == pytest.approx(5 + 2 / 30)
    replay.seek(3)
    frames = arrive(replay)
    assert numbers(frames) == [0, 1, 2, 3, 4] and replay.position == pytest.approx(3 + 1 / 30)
    assert [frame.cut for frame in frames] == [False, False, False, False, True]


@pytest.mark.parametrize("speed", [0, -1, float("nan")])
def test_a_speed_that_cannot_be_played_is_refused(speed):
    with pytest.raises(KinactError, match="speed"):
        Replay(Tape([0]), speed)
