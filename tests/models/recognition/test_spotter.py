import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.models.recognition.spotter import OPENING, Rule, Spotter

RULE = Rule(reference=0.6, threshold=0.6, lead=0.6, opening=0)
REST = 1, 0, 0


def changes(probabilities, progress, rule=RULE, fps=30):
    """(time, step, candidate) for the probability and the progress (T, 2) of two labels."""
    spotter = Spotter(0)
    rows = np.hstack([probabilities, probabilities * progress])
    told = [(i / fps, *c[:2]) for i, row in enumerate(rows) for c in spotter.update(i / fps, row, [rule] * 2)]
    return told + [(len(rows) / fps, *change[:2]) for change in spotter.close()]


def played(*stretches, fps=30, **options):
    """Each stretch is (seconds, probability of label 0, of label 1), and perhaps the progress at its two ends."""
    counts = [round(stretch[0] * fps) for stretch in stretches]
    probabilities = np.repeat([stretch[1:3] for stretch in stretches], counts, axis=0)
    progress = [np.linspace(*s[3:] or (0.8, 0.8), n) for s, n in zip(stretches, counts, strict=True)]
    return changes(probabilities, np.concatenate(progress)[:, None], fps=fps, **options)


def events(*stretches, **options):
    return [candidate.label for _, step, candidate in played(*stretches, **options) if step == "fire"]


def steps(*stretches, **options):
    return [step for _, step, _ in played(*stretches, **options) if step != "update"]


@pytest.mark.parametrize("fps", [8, 15, 30])
def test_a_long_wavering_action_fires_once(fps):
    assert events(REST, *[(0.5, 0.95, 0), (0.5, 0.3, 0.1)] * 20, REST, fps=fps) == [0]


def test_one_odd_frame_fires_nothing():
    assert events(REST, (1 / 30, 1, 0), REST) == []


def test_a_dropout_does_not_split_an_action_but_a_pause_does():
    assert events((1, 1, 0), (0.25, 0, 0), (1, 1, 0)) == [0]
    assert events((1, 1, 0), (0.8, 0, 0), (1, 1, 0)) == [0, 0]


def test_another_action_may_follow_without_a_pause():
    assert events(REST, (0.6, 1, 0), (0.6, 0, 1), (0.6, 1, 0)) == [0, 1, 0]


@pytest.mark.parametrize("fps", [15, 30])
def test_each_repetition_fires_though_the_probability_never_falls(fps):
    assert steps(REST, *[(0.8, 1, 0, 0.2, 1)] * 5, REST, fps=fps) == ["begin", "fire", "end"] * 5


@pytest.mark.parametrize("fps", [8, 15, 20, 30, 60])
@pytest.mark.parametrize("fall", [0.04, 0.1, 0.2, 0.3])
def test_progress_on_its_way_down_to_the_next_repetition_fires_nothing(fps, fall):
    cycle = (1.4, 1, 0, 0.2, 1), (fall, 1, 0, 0.6, 0.2)
    assert events(REST, *cycle * 4, REST, fps=fps) == [0] * 4


def test_an_action_that_is_over_does_not_go_on_while_it_fades():
    *_, (_, _, candidate) = played((1, 1, 0, 0.2, 0.8), (0.4, 1, 0, 1, 1), (0.5, 0.2, 0, 0.7, 0.7), REST)
    assert candidate.going < 1.2


def test_an_action_that_is_broken_off_is_cancelled():
    assert steps(REST, (0.6, 1, 0, 0.2, 0.4), REST) == ["begin", "cancel"]


def test_a_motion_that_only_ends_like_an_action_is_none_unless_it_goes_on():
    rule = RULE._replace(opening=OPENING)
    assert events(REST, (0.8, 0.8, 0, 0.2, 1), REST, rule=rule) == [0]
    assert events(REST, (0.4, 0.8, 0, 0.85, 1), REST, rule=rule) == []
    assert events(REST, (3, 0.8, 0, 0.85, 0.85), REST, rule=rule) == [0]


def test_a_pose_must_be_held():
    rule = RULE._replace(hold=0.5)
    assert events(REST, (0.4, 1, 0), REST, rule=rule) == []
    assert events(REST, (0.8, 1, 0), REST, rule=rule) == [0]


def test_a_cooldown_swallows_what_comes_too_soon_and_off_everything():
    repeated = REST, *[(1, 1, 0, 0.2, 1)] * 6, REST
    assert steps(*repeated, rule=RULE._replace(cooldown=2.5)) == ["begin", "fire", "end"] * 2
    assert steps(*repeated, rule=RULE._replace(threshold=np.inf)) == []


def wandering(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 25, 60)
    return rng.dirichlet([0.3] * 3, 60)[:, :2].repeat(lengths, 0), rng.uniform(0.2, 1, (60, 2)).repeat(
        lengths, 0
    )


@given(st.integers(0, 2**32), st.floats(0.02, 0.98), st.floats(0.02, 0.98), st.sampled_from([0, 0.3]))
def test_a_lower_threshold_never_loses_an_action_or_delays_one(seed, one, other, hold):
    keen, wary = (
        {(c.label, c.began): time for time, step, c in changes(*wandering(seed), rule) if step == "fire"}
        for rule in (
            RULE._replace(threshold=threshold, hold=hold, opening=OPENING)
            for threshold in sorted([one, other])
        )
    )
    assert all(keen[action] <= time for action, time in wary.items())


@given(st.integers(0, 2**32), st.floats(0.02, 0.98), st.sampled_from([0, 1.5]))
def test_every_begin_gets_an_end_if_it_fired_and_a_cancel_if_not(seed, threshold, cooldown):
    told = changes(*wandering(seed), RULE._replace(threshold=threshold, cooldown=cooldown))
    letters = "".join(step[0] for _, step, _ in told).replace("u", "")
    assert letters and not letters.replace("bfe", "").replace("bc", "")
