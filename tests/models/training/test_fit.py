"""Models trained on the simulated performer."""

import numpy as np
import pytest

from kinact.client import Action, Progress, State
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import Performance
from kinact.models.descriptors.mtg.limb_motion import LimbMotion
from kinact.models.recognition.network import Network, softmax
from kinact.models.recognition.settings import LabelSettings
from kinact.models.track import Track
from kinact.models.training import calibration
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example
from kinact.models.training.fit import train
from kinact.models.training.mlp import Mlp, fit_linear
from kinact.models.training.sampling import sample_windows
from kinact.models.training.targets import SKIP, Mark, cycle, hold, targets
from tests.models.simulated import clips, frames_of, labels, messages, track_of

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
    frames = frames_of(prolonged(pose, first, last, 20))
    states = messages(taught, frames, State)
    assert labels(taught, frames) == ["arms_out"]
    held = [state.time for state in states if state.label == "arms_out"]
    assert held[0] == pytest.approx(first + 0.3, abs=0.6)
    assert states[-1].time - held[-1] == pytest.approx(pose.times[-1] - last, abs=0.9)
    assert len(held) == pytest.approx(30 * (held[-1] - held[0]), abs=2)


def fitted(x, right):
    x = x.astype(np.float32)
    learner = Mlp(x, (32,), right.shape[1], np.random.default_rng(0))
    learner.learn([(x[:1500], right[:1500]), (x[1500:], right[1500:])], 30, (1e-2, 0), lambda share: None)
    return learner.network()


def test_the_network_learns_what_no_line_separates():
    x = np.random.default_rng(0).normal(size=(3000, 2))
    y = (x[:, 0] * x[:, 1] > 0).astype(int)
    x = np.tile(x, 300) * 100 + 7
    network = fitted(x[:2000], np.eye(2, dtype=bool)[y[:2000]])
    assert np.mean(network.logits(x[2000:]).argmax(axis=1) == y[2000:]) > 0.93


def test_a_choice_of_answers_teaches_only_what_is_wrong():
    """Two overlapping choices leave one answer that suits both."""
    x = np.random.default_rng(0).normal(size=(2000, 4))
    right = np.tile([[True, True, False], [False, True, True]], (1000, 1))
    assert softmax(fitted(x, right).logits(x))[:, 1].min() > 0.9


def test_the_edges_of_an_action_allow_background_but_no_other_label():
    marks = [Mark(0, 0, 4, onset=0, unsure=1, ripe=2, done=3), Mark(SKIP, 6, 7, 6, 6, 6, 7)]
    right = targets(np.array([0.2, 0.8, 1.5, 2.5, 3.1, 3.3, 5, 6.5]), marks, 2)
    assert [np.flatnonzero(row).tolist() for row in right] == [
        [0, 8],
        [0],
        [1],
        [2],
        [3],
        [3, 8],
        [8],
        [*range(9)],
    ]


@pytest.mark.parametrize("present", [[2], [0, 3], [0, 1, 3]])
def test_the_svm_answers_in_the_models_classes(present):
    y = np.repeat(present, 4)
    assert (fit_linear(np.eye(4)[y], y, 4, 10).logits(np.eye(4)[y]).argmax(axis=1) == y).all()


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (3000, 4))
    classes = (softmax(logits).cumsum(axis=1) < rng.random((3000, 1))).sum(axis=1)
    assert calibration.inverse_temperature(2.5 * logits, classes) == pytest.approx(0.4, rel=0.1)


def test_a_pose_must_be_held_and_reports_how_long_it_was(taught):
    pose = track_of(["arms_out"], seed=3)
    first, last = hold(pose)
    frames = frames_of(prolonged(pose, first, last, 4))
    (end,) = [m for m in messages(taught, frames, Progress) if m.stage == "end"]
    assert end.end == pytest.approx(first + 4 * (last - first), abs=0.9)
    assert not messages(
        taught, frames, Action, labels={"arms_out": LabelSettings(hold=5 * (last - first) + 2)}
    )


def test_a_dropout_does_not_fire_a_held_pose_again(taught):
    pose = track_of(["arms_out"], seed=3)
    first, last = hold(pose)
    frames = frames_of(prolonged(pose, first, last, 8))
    lost = [Frame(frame.time) if 2 < frame.time - first < 2.7 else frame for frame in frames]
    assert labels(taught, lost) == ["arms_out"]


def test_windows_favour_what_the_network_so_far_gets_wrong():
    dataset = prepare(clips(["kick", "bow"], 2), Choices())

    def share_of_actions(network):
        rng = np.random.default_rng(0)
        x, y = sample_windows(LimbMotion(), dataset, (), 1200, rng, network, 1, lambda _: None)[0]
        return x.shape[1], np.mean(~y[:, -1])

    size, usual = share_of_actions(None)
    only_background = Network((np.zeros((size, 9), np.float32),), (20 * np.eye(9, dtype=np.float32)[-1],))
    assert share_of_actions(only_background)[1] > 0.75 > usual


def test_two_processes_make_the_windows_of_one(monkeypatch):
    monkeypatch.setattr("kinact.models.training.sampling.WORTH_SPREADING", 0)
    dataset = prepare(clips(["kick", "bow"], 2), Choices())
    one, two = (
        sample_windows(LimbMotion(), dataset, (), 400, np.random.default_rng(0), None, jobs, lambda _: None)
        for jobs in (1, 2)
    )
    assert all(
        np.array_equal(a, b) for parts in zip(one, two, strict=True) for a, b in zip(*parts, strict=True)
    )


def test_scores_are_calibrated_to_how_often_events_are_right():
    rng = np.random.default_rng(0)
    certainty = rng.uniform(0.5, 0.99, 5000)
    right = rng.random(5000) < 1 / (1 + np.e * (certainty / (1 - certainty)) ** -2)
    assert calibration.platt(np.column_stack([certainty, right])) == pytest.approx((2, -1), abs=0.2)


def test_a_gesture_in_which_nothing_moves_is_refused():
    with pytest.raises(KinactError, match="Nothing moves in any example of 'stand'"):
        train(clips(["stand", "kick"], 2))
