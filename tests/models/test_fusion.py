"""A model of skeletons and depth uses both while it has them, and goes on with either."""

from dataclasses import replace

import numpy as np
import pytest

from kinact.client.messages import Action, State
from kinact.drivers.simulator.performer import motion
from kinact.models.engine import Engine
from kinact.models.recognition.store import load_model, save_model
from kinact.models.track import read_tracks
from kinact.models.training.examples import Example
from kinact.models.training.fit import train
from tests.models.descriptors.egti.figures import drawn
from tests.models.released import BOTH, CLIPS, STORED, frames


def example(action, seed):
    joints = motion(action, np.random.default_rng(seed), 15)
    joints = (joints - (joints[0, 0, 0], 0, joints[0, 0, 2] - 2.8)).astype(np.float32)
    filmed = [drawn(pose, index / 15) for index, pose in enumerate(joints)]
    for frame, pose in zip(filmed, joints, strict=True):
        frame.people[0].joints = pose
    return Example.clip(f"{action}-{seed}", read_tracks(filmed, BOTH)[0], action, str(seed))


@pytest.fixture(scope="module", params=["stored", "trained"])
def model(request, tmp_path_factory):
    path = STORED / "v1-fused.kinact"
    if request.param == "trained":
        path = tmp_path_factory.mktemp("fusion") / "model"
        save_model(train([example(action, seed) for action in CLIPS for seed in range(4)]), path)
    return load_model(path)


def messages(model, kind, inputs=lambda time: BOTH):
    engine = Engine(model, track=False, wants=lambda topic: topic.startswith("state/"))
    return [
        message for frame in frames(inputs) for message in engine.process(frame) if isinstance(message, kind)
    ]


def scores(model, inputs=lambda time: BOTH):
    return np.array([list(state.scores.values()) for state in messages(model, State, inputs)])


def trusting(model, kind):
    weights = {name: 1 if name == kind else 1e-9 for name in model.branches}
    branches = {
        name: replace(branch, clip_weight=weights[name], window_weight=weights[name])
        for name, branch in model.branches.items()
    }
    return replace(model, branches=branches)


def test_both_inputs_are_learned_and_name_a_strangers_clips(model):
    assert model.inputs == BOTH
    track = read_tracks(frames(), BOTH)[0]
    for inputs in (BOTH, {"skeleton"}, {"depth"}):
        named = [model.classify(track.only(inputs).between(*seconds)).argmax() for seconds in CLIPS.values()]
        assert [model.labels[index] for index in named] == list(CLIPS)


@pytest.mark.parametrize("kind", sorted(BOTH))
def test_the_weights_decide_each_inputs_say(model, kind):
    clip = read_tracks(frames(), BOTH)[0].between(0, 1.4)
    alone = model.classify(clip.only({kind}))
    assert trusting(model, kind).classify(clip) == pytest.approx(alone, abs=1e-4)
    assert model.classify(clip) != pytest.approx(alone, abs=1e-4)

    alone = scores(model, lambda time: {kind})[-100:]
    assert scores(trusting(model, kind))[-100:] == pytest.approx(alone, abs=0.01)
    assert np.abs(scores(model)[-100:] - alone).max() > 0.03


@pytest.mark.parametrize("kept", [BOTH, {"skeleton"}, {"depth"}], ids=["both", "skeleton", "depth"])
def test_losing_an_input_in_mid_stream_loses_no_action(model, kept):
    actions = messages(model, Action, lambda time: kept if 3.4 < time < 6.2 else BOTH)
    assert [action.label for action in actions] == list(CLIPS)
