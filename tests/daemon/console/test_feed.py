"""What "That was wrong" keeps."""

from dataclasses import replace

import msgspec
import pytest

from kinact.daemon.console.feed import MEMORY, Feed
from kinact.daemon.console.link import Scene
from kinact.drivers.errors import KinactError
from kinact.models.engine import Snapshot
from tests.daemon.harness import scene, standing
from tests.daemon.outputs.samples import action


def mistake(*actions, seconds=10, cut=None):
    """The label, the first and last time, and the people that are kept after these (label, start, time)."""
    feed = Feed()
    for frame in scene((seconds, [standing(1), standing(3, x=1)])):
        feed.hear(Scene(Snapshot(replace(frame, cut=frame.time == cut), {}, ()), None))
    for label, start, time in actions:
        feed.hear(msgspec.structs.replace(action(label), start=start, time=time))
    label, frames = feed.last_mistake()
    return label, frames[0].time, frames[-1].time, {person.id for frame in frames for person in frame.people}


def test_only_the_performer_of_the_last_action_is_kept():
    assert mistake(("wave", 1, 2), ("kick", 6, 7)) == ("kick", 4.5, 8.5, {3})


def test_it_keeps_clear_of_an_earlier_action_and_of_a_cut():
    assert mistake(("wave", 3, 4), ("kick", 6, 7), cut=8) == ("kick", 5.5, 7.9, {3})


def test_without_a_recent_action_the_last_seconds_are_kept():
    label, start, end, _ = mistake(("wave", 1, 2), seconds=MEMORY + 5)
    assert (label, end - start) == (None, pytest.approx(5, abs=0.11))


def test_without_frames_there_is_nothing_to_keep():
    with pytest.raises(KinactError, match="Nothing has been seen"):
        Feed().last_mistake()
