"""The shipped model on the simulated performer. This checks the machinery; it measures no accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from kinact.client import State
from kinact.drivers.simulator.performer import DEMO, Performance
from kinact.models.recognition.settings import rules_for
from kinact.models.recognition.store import load_model
from kinact.models.training.augmentation import mirror
from tests.models.simulated import actions, frames_of, labels, messages, track_of


@pytest.fixture(scope="module")
def starter():
    return load_model()


def test_it_has_the_thirteen_labels(starter):
    assert set(starter.labels) == {
        "wave", "swipe_left", "swipe_right", "push", "punch", "kick", "throw", "clap", "bow", "squat",
        "sit_down", "stand_up", "fall",
    }  # fmt: skip


@pytest.mark.parametrize("fps", [8, 15, 30, 60])
def test_it_names_the_demo_at_any_frame_rate(starter, fps):
    assert labels(starter, Performance(fps=fps).frames()) == list(DEMO)


@pytest.mark.parametrize("seed", range(3))
def test_it_is_quiet_while_someone_stands_and_walks(starter, seed):
    assert labels(starter, Performance(["enter", "stand", "fidget", "walk", "leave"], seed).frames()) == []


@pytest.mark.parametrize("motion", ["raise_hand", "arms_out"])
def test_a_raised_arm_is_no_wave_on_either_side(starter, motion):
    track = track_of([motion])
    assert [labels(starter, frames_of(version)) for version in (track, mirror(track))] == [[], []]


def test_an_action_tells_its_side_and_about_its_start(starter):
    performance = Performance(["wave", "kick", "clap", "bow"])
    track = track_of(performance.script)
    done, reflected = (actions(starter, frames_of(version)) for version in (track, mirror(track)))
    assert [action.side for action in done] == ["right", "right", "both", None]
    assert [action.side for action in reflected] == ["left", "left", "both", None]
    assert np.allclose(
        [action.start for action in done], [span.start for span in performance.spans], atol=0.7
    )


def test_a_gap_in_tracking_is_not_taken_for_a_motion(starter):
    standing, seated = track_of(["stand"]), track_of(["sit"])
    later = replace(seated, times=seated.times + standing.times[-1] + 1)
    assert labels(starter, frames_of(standing) + frames_of(later)) == []


def test_state_keeps_a_label_from_its_event_until_the_action_is_over(starter):
    frames = list(Performance(["wave", "stand"]).frames())
    states, (fired,) = messages(starter, frames, State), actions(starter, frames)
    assert {(state.label, state.since) for state in states if state.label} == {("wave", fired.time)}
    assert states[-1].label is None
    assert all(0 <= min(state.scores.values()) <= sum(state.scores.values()) <= 1.001 for state in states)


def test_sensitivity_moves_thresholds_overall_and_by_label(starter):
    low, usual, mixed = (
        np.array([rule.threshold for rule in rules_for(starter, value, {})[frozenset({"skeleton"})]])
        for value in ({"*": 0.2}, {}, {"*": 0.2, "bow": 0.9})
    )
    bow = np.array(starter.labels) == "bow"
    assert np.allclose(usual, starter.thresholds["skeleton"])
    assert (low > usual).all()
    assert (mixed[~bow] == low[~bow]).all()
    assert mixed[bow] < usual[bow]
