"""Teaching and recognising from depth files alone, through the installed command."""

import json

import numpy as np
import pytest
from scipy.io import savemat

from tests.models.descriptors.egti.figures import performed, rested
from tests.support import kinact

ACTIONS = ("wave", "kick", "bow")


def save(path, frames):
    """A clip as MSR-Action3D has them: 15 Hz, in a unit that is not stated."""
    path.parent.mkdir(exist_ok=True, parents=True)
    savemat(path, {"depth": np.dstack([frame.depth // 5 for frame in frames])}, do_compression=True)
    return path


@pytest.mark.parametrize("recipe", ["egti", "default"])
def test_a_depth_model_names_a_strangers_clips_and_spots_them_in_a_stream(recipe, tmp_path):
    for action, seed in np.ndindex(len(ACTIONS), 4):
        save(tmp_path / "data" / ACTIONS[action] / f"{seed}.mat", performed(ACTIONS[action], seed))
    model = tmp_path / "depth.kinact"
    kinact("train", tmp_path / "data", "-o", model, "--recipe", recipe, "--jobs", 1)

    takes = [performed(action, 9) for action in ACTIONS]
    clips = [save(tmp_path / f"{action}.mat", take) for action, take in zip(ACTIONS, takes, strict=True)]
    for command, files in (("classify", clips), ("detect", [save(tmp_path / "stream.mat", rested(takes))])):
        lines = kinact(command, *files, "--model", model, "--json").stdout.splitlines()
        assert tuple(json.loads(line)["label"] for line in lines) == ACTIONS
