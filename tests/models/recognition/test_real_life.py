"""Floors for the shipped model on real recordings. It was trained on their sets, so they measure no accuracy."""

import pytest

from kinact.drivers import open_recording
from kinact.models.recognition.store import load_model
from tests.models.simulated import labels


def events(paths):
    starter = load_model()
    return [labels(starter, open_recording(path).frames()) for path in sorted(paths)]


@pytest.mark.parametrize("name", ["legs-hidden", "talking-hands"])
def test_nothing_fires_in_these_cases(data, name):
    assert events([data / "cases" / f"{name}.csv"]) == [[]]


def test_a_change_of_id_gives_each_action_once(data):
    changed, plain = events(data / "cases" / name for name in ("id-change.csv", "twelve.csv"))
    assert changed == plain
    assert len(plain) == len(set(plain)) == 12


def test_washing_drinking_and_dressing_are_no_gestures(data):
    found = events(
        p for name in ("wash_hands", "drink", "jacket") for p in data.glob(f"smartfall/{name}/*_1.csv")
    )
    assert len(found) > 50
    assert sum(map(len, found)) <= 1


def test_a_fall_is_named_once_and_getting_up_is_nothing(data):
    found = events(data.glob("smartfall/fall_*/*_1.csv"))
    assert sum(own == ["fall"] for own in found) >= 0.9 * len(found) > 0


def test_squats_without_a_pause_are_counted(data):
    found = events(data.glob("ui-prmd/deep_squat/*_1.csv"))
    assert sum(own.count("squat") for own in found) == pytest.approx(10 * len(found), abs=2)
