"""Whom `nearest` and `first` follow when an SDK has put a skeleton on a chair."""

import numpy as np
import pytest

from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance, motion
from kinact.models.perception.selection import Selection

GHOST = 9


def followed(follow, frames, jitter):
    """The id that is followed at each time, with a nearer skeleton that came first and only jitters."""
    rng, selection = np.random.default_rng(0), Selection(follow)
    chair = motion("sit", rng)[0]
    chair += (0.8, 0, 1.5) - chair[0] * (1, 0, 1)
    chosen = {}
    for frame in frames:
        ghost = Person(GHOST, chair + rng.normal(0, jitter, chair.shape).astype(np.float32))
        (chosen[frame.time],) = selection.update(Frame(frame.time, (ghost, *frame.people)))[1]
    return chosen


@pytest.mark.parametrize("follow", ["nearest", "first"])
@pytest.mark.parametrize(("jitter", "latest"), [(0, 1.4), (0.005, 1.4), (0.03, 0.3), (0.06, 0.3)])
def test_a_motionless_skeleton_yields_to_a_person(follow, jitter, latest):
    chosen = followed(follow, Performance(["wave", "stand", "stand", "clap"]).frames(), jitter)
    assert {id for time, id in chosen.items() if time > latest} == {1}


@pytest.mark.parametrize("follow", ["nearest", "first"])
def test_somebody_who_keeps_still_is_followed_while_alone(follow):
    assert set(followed(follow, (Frame(n / 30) for n in range(90)), 0.002).values()) == {GHOST}


def test_the_nearest_who_pauses_stays_the_one_followed():
    near, far = Performance(["wave"] + ["stand"] * 5), Performance(["wave"] * 6, seed=1)
    selection = Selection("nearest")
    for one, other in zip(near.frames(), far.frames(), strict=False):
        people = one.people[0], Person(2, other.people[0].joints + np.float32([1, 0, 1]))
        assert selection.update(Frame(one.time, people))[1] == (1,) or one.time < 1.5
