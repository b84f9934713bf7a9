"""Models that an earlier release trained, on simulated people and with small vocabularies, still work."""

from pathlib import Path

import pytest

from kinact.models.recognition.store import load_model
from tests.models.descriptors.egti.figures import performed, rested, track_of
from tests.models.simulated import labels

STORED = Path(__file__).parents[2] / "stored"


@pytest.mark.parametrize("name", ["v1-egti", "v1-body-egti"])
def test_a_stored_depth_model_names_and_spots_a_strangers_actions(name):
    model = load_model(STORED / f"{name}.kinact")
    assert model.labels == ("bow", "kick", "wave")
    takes = [performed(label, 9) for label in model.labels]
    assert [model.classify(track_of(take)).argmax() for take in takes] == [0, 1, 2]
    assert tuple(labels(model, rested(takes))) == model.labels
