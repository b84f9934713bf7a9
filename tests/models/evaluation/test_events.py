import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.formats.labels import Span
from kinact.models.evaluation.events import Event, Tally


@pytest.mark.parametrize(
    ("time", "label", "hit"),
    [(0.99, "a", False), (1, "a", True), (2.5, "a", True), (2.51, "a", False), (1.5, "b", False)],
)
def test_a_hit_has_the_right_label_from_the_start_to_half_a_second_after_the_end(time, label, hit):
    assert Tally().add([Span(1, 2, "a")], [(time, label)], 5) == [hit]


def test_an_action_is_hit_once_and_a_repeat_is_false():
    tally = Tally()
    assert tally.add([Span(1, 2, "a"), Span(5, 6, "b")], [(1.5, "a"), (1.9, "a")], 30) == [True, False]
    assert (tally.f1, tally.median_delay, tally.false_per_minute) == (0.5, -0.5, 2)
    assert tally.pairs == {("a", "a"): 1, ("background", "a"): 1, ("b", "background"): 1}


def test_overlapping_actions_of_one_label_are_both_hit():
    assert Tally().add([Span(0, 5, "a"), Span(1, 2, "a")], [(2, "a"), (4, "a")], 6) == [True, True]


moments = st.floats(0, 20)
labels = st.sampled_from("ab")


@given(st.lists(st.tuples(moments, moments, labels)), st.lists(st.tuples(moments, labels)))
def test_the_counts_add_up(spans, events):
    tally = Tally()
    verdicts = tally.add([Span(a, a + b, label) for a, b, label in spans], sorted(events), 40)
    assert sum(verdicts) == len(tally.delays) == len(events) - tally.false_events <= len(spans)
    assert all(delay <= 0.5 + 1e-9 for delay in tally.delays)


def test_an_action_that_names_a_person_is_hit_only_by_that_persons_event():
    events = [Event(1.2, "a", 2), Event(1.5, "a", 1), Event(5.5, "a", 2)]
    assert Tally().add([Span(1, 2, "a", 1), Span(5, 6, "a")], events, 9) == [False, True, True]
