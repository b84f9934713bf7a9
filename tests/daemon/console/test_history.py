"""What "That was wrong" keeps."""

from dataclasses import replace

import msgspec
import pytest

from kinact.daemon.console.history import ACTIONS, History
from kinact.drivers.errors import KinactError
from tests.daemon.harness import scene, standing
from tests.daemon.outputs.samples import action


def kept(number, *actions, seconds=10, cut=None):
    """The label, the first and last time, and the people that are kept of one of these (label, start, time)."""
    history = History()
    for frame in scene((seconds, [standing(1), standing(3, x=1)])):
        for label, start, time in actions:
            if time == frame.time:
                history.hear(msgspec.structs.replace(action(label), start=start, time=time), None)
        history.see(replace(frame, cut=frame.time == cut))
    wrong, frames = history.excerpt(number)
    return wrong.label, frames[0].time, frames[-1].time, {p.id for frame in frames for p in frame.people}


def test_only_the_performer_of_the_chosen_action_is_kept_however_long_ago():
    assert kept(1, ("wave", 2, 3), ("kick", 6, 7), seconds=100) == ("wave", 0.5, 4.5, {3})


def test_an_action_can_be_kept_before_its_margin_has_passed():
    assert kept(1, ("kick", 6, 7), seconds=7.6) == ("kick", 4.5, 7.5, {3})


def test_it_keeps_clear_of_other_actions_and_of_a_cut():
    actions = ("wave", 3, 4), ("kick", 6, 7), ("bow", 7.5, 9)
    assert kept(2, *actions) == ("kick", 5.5, 7.5, {3})
    assert kept(2, *actions[:2], cut=8) == ("kick", 5.5, 7.9, {3})


def test_memory_is_bounded():
    with pytest.raises(KinactError, match="too long ago"):
        kept(1, *[("wave", 1, 2)] * (ACTIONS + 1))
