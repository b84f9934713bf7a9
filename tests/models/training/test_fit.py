"""Models trained on the simulated performer."""

import numpy as np
import pytest

from kinact.drivers.simulator.performer import Performance
from kinact.models.network import softmax
from kinact.models.track import Track
from kinact.models.training import calibration
from kinact.models.training.data import Example
from kinact.models.training.fit import train
from kinact.models.training.learner import Learner, fit_linear
from kinact.models.training.timing import cycle, hold
from tests.models.simulated import decisions, frames_of, labels, track_of

TAUGHT = ["wave", "kick", "arms_out"]


@pytest.fixture(scope="module")
def taught():
    """Two examples of each gesture by one person, and no background."""
    performance, track = Performance(2 * TAUGHT, seed=3), track_of(2 * TAUGHT, seed=3)
    return train(
        [Example.clip(s.label, track.between(s.start - 0.3, s.end + 0.3), s.label) for s in performance.spans]
    )


def prolonged(track, first, last, times):
    """The track with the stretch from `first` to `last` played so many times."""
    joints = [
        track.between(0, first).joints,
        *[track.between(first, last).joints] * times,
        track.between(last, 99).joints,
    ]
    return Track(np.arange(sum(map(len, joints))) / 30, np.concatenate(joints))


def test_two_examples_spot_further_performances_and_nothing_else(taught):
    script = [*2 * TAUGHT, "walk", "kick", "bow", "fidget", "wave", "squat", "clap", "arms_out"]
    assert labels(taught, Performance(script, seed=3).frames()) == [step for step in script if step in TAUGHT]


def test_a_long_wave_is_one_action(taught):
    wave = track_of(["wave"], seed=3)
    assert labels(taught, frames_of(prolonged(wave, *cycle(wave), 25))) == ["wave"]


def test_a_held_pose_fires_once_and_keeps_its_state_while_it_lasts(taught):
    pose = track_of(["arms_out"], seed=3)
    first, last = hold(pose)
    states = decisions(taught, frames_of(prolonged(pose, first, last, 20)))
    assert sum(decision.action is not None for _, decision in states) == 1
    held = [time for time, decision in states if decision.label == "arms_out"]
    assert held[0] == pytest.approx(first, abs=0.6)
    assert states[-1][0] - held[-1] == pytest.approx(pose.times[-1] - last, abs=0.6)
    assert len(held) == pytest.approx(30 * (held[-1] - held[0]), abs=2)


def test_the_network_learns_what_no_line_separates():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2)).astype(np.float32)
    y = (x[:, 0] * x[:, 1] > 0).astype(int)
    x = np.tile(x, 5) * 100 + 7
    learner = Learner(x, (32,), 2, rng)
    learner.learn([(x[:1500], y[:1500]), (x[1500:2000], y[1500:2000])], 30, (1e-2, 0), lambda share: None)
    assert np.mean(learner.network().logits(x[2000:]).argmax(axis=1) == y[2000:]) > 0.93


@pytest.mark.parametrize("present", [[2], [0, 3], [0, 1, 3]])
def test_the_svm_answers_in_the_models_classes(present):
    y = np.repeat(present, 4)
    assert (fit_linear(np.eye(4)[y], y, 4, 10).logits(np.eye(4)[y]).argmax(axis=1) == y).all()


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (3000, 4))
    classes = (softmax(logits).cumsum(axis=1) < rng.random((3000, 1))).sum(axis=1)
    assert calibration.sharpness(2.5 * logits, classes) == pytest.approx(0.4, rel=0.1)
