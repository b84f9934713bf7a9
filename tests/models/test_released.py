"""Stored models depend on the released descriptors, and their users on the events that they give."""

import json

import numpy as np
import pytest

from kinact.client.messages import Action
from kinact.models.engine import Engine
from kinact.models.recognition.store import load_model
from kinact.models.track import read_tracks
from tests.models.released import BOTH, CLIPS, MOMENTS, STORED, frames

EVENTS = {
    f"{version}-{name}": events
    for version in ("v1", "v2")
    for name, events in json.loads((STORED / f"{version}-events.json").read_text()).items()
}


@pytest.fixture(scope="module")
def track():
    return read_tracks(frames(), BOTH)[0]


@pytest.mark.parametrize("name", ["v1-3dmtg", "v1-default", "v1-egti", "v1-body-egti", "v2-default"])
def test_a_released_descriptor_gives_its_reference_vectors(name, track):
    ((kind, branch),) = load_model(STORED / f"{name}.kinact").branches.items()
    descriptor, stream = branch.descriptor, branch.descriptor.stream()
    observations = track.joints if kind == "skeleton" else track.clouds
    pushed = [stream.push(*moment) for moment in zip(track.times, observations, strict=True)]
    computed = {
        "clips": [descriptor.clip(track.between(*seconds)) for seconds in CLIPS.values()],
        "windows": descriptor.windows(track.on_ticks(), 2 * np.array(MOMENTS)),
        "stream": descriptor.vectors([(stream, news) for news in pushed])[list(MOMENTS)],
    }
    # On another processor, rounding may move a depth point to the next cell.
    tolerance = 1e-4 if kind == "skeleton" else 5e-3
    with np.load(STORED / f"{name[:2]}-vectors.npz") as references:
        for part, vectors in computed.items():
            expected = references[f"{descriptor.name}/{part}"]
            errors = np.linalg.norm(np.array(vectors) - expected, axis=1) / np.linalg.norm(expected, axis=1)
            assert errors.max() < tolerance, part


@pytest.mark.parametrize("name", EVENTS)
def test_a_stored_model_gives_the_events_that_it_gave(name):
    engine = Engine(load_model(STORED / f"{name}.kinact"))
    messages = [message for frame in frames() for message in engine.process(frame)]
    assert [(m.label, m.side, m.time, m.score) for m in messages if isinstance(m, Action)] == [
        (e["label"], e["side"], pytest.approx(e["time"], abs=1e-3), pytest.approx(e["score"], abs=0.01))
        for e in EVENTS[name]
    ]
