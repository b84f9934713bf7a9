import numpy as np
import pytest

from kinact.models.recognition.spotter import Spotter


def events(*stretches, fps=30):
    """The labels fired by stretches of (seconds, score of label 0, score of label 1)."""
    scores = np.concatenate([np.tile(values, (round(seconds * fps), 1)) for seconds, *values in stretches])
    spotter = Spotter(0, [0.6, 0.6])
    return [spotter.active for i, row in enumerate(scores) if spotter.update(i / fps, row, [0.6, 0.6])]


@pytest.mark.parametrize("fps", [8, 15, 30])
def test_a_long_wavering_action_fires_once(fps):
    assert events((1, 0, 0), *[(0.5, 0.95, 0), (0.5, 0.3, 0.1)] * 20, (1, 0, 0), fps=fps) == [0]


def test_one_odd_frame_fires_nothing():
    assert events((1, 0, 0), (1 / 30, 1, 0), (1, 0, 0)) == []


def test_a_dropout_does_not_split_an_action_but_a_pause_does():
    assert events((1, 1, 0), (0.25, 0, 0), (1, 1, 0)) == [0]
    assert events((1, 1, 0), (0.8, 0, 0), (1, 1, 0)) == [0, 0]


def test_another_action_may_follow_without_a_pause():
    assert events((1, 0, 0), (0.6, 1, 0), (0.6, 0, 1), (0.6, 1, 0)) == [0, 1, 0]
