import numpy as np
import pytest

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg.bones import to_bones
from kinact.models.training.simulated import simulated
from kinact.models.training.styles import STYLES
from tests.models.simulated import clips
from tools.starter_data import _swipe


@pytest.fixture(scope="module")
def real():
    return clips(["wave"], 1)


@pytest.fixture(scope="module")
def tracks(real):
    examples = simulated(real, 20)
    return {label: [e.track for e in examples if e.spans[0].label == label] for label in STYLES}


@pytest.mark.parametrize("label", ["swipe_left", "swipe_right"])
def test_swipes_go_the_way_that_real_ones_are_labelled_by(tracks, label):
    assert {_swipe(track) for track in tracks[label]} - {None} == {label}


def test_every_style_is_performed_by_the_real_body(real, tracks):
    def bones(joints):
        return np.linalg.norm(to_bones(joints)[..., s.SPINE :, :], axis=-1)

    own = bones(real[0].track.skeleton[0])
    for label, performances in tracks.items():
        for track in performances:
            assert np.median(bones(track.skeleton), axis=0) == pytest.approx(own, abs=0.08), label
