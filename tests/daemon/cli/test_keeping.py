"""`kinact train --keep`, and what else decides how a taught gesture fires."""

import json

import pytest

from kinact.drivers.formats import write_recording
from kinact.drivers.simulator.performer import Performance
from tests.models.simulated import write_clips
from tests.support import kinact, refusal


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return write_clips(tmp_path_factory.mktemp("keep") / "data", {"ring": "circle", "serve": "throw"}, 3)


def detected(model, *script):
    write_recording(stream := model.with_suffix(".csv"), Performance(script, seed=1).frames())
    lines = kinact("detect", stream, "--model", model, "--json").stdout.splitlines()
    return [json.loads(line)["label"] for line in lines]


def test_built_in_labels_stay_and_a_taught_one_wins_over_its_like(examples, tmp_path):
    kinact("train", examples, "-o", model := tmp_path / "all.kinact", "--keep", "*", "--whole-run", "ring")
    assert detected(model, "wave", "circle", "throw", "kick", "squat") == [
        "wave",
        "ring",
        "serve",
        "kick",
        "squat",
    ]
    facts = kinact("info", model).stdout
    assert all(fact in facts for fact in ("built in", "each cycle counts", "a run is one action"))
    write_recording(clip := tmp_path / "kick.csv", Performance(["kick"]).frames())
    assert "kick" in kinact("classify", clip, "--model", model).stdout.replace(str(clip), "")
    assert "serve" in kinact("classify", examples / "serve" / "s1.csv", "--model", model).stdout.split()


def test_only_the_named_labels_are_kept_and_the_others_get_no_new_name(examples, tmp_path):
    kinact("train", examples, "-o", model := tmp_path / "one.kinact", "--keep", "kick")
    assert detected(model, "wave", "clap", "kick", "swipe_left", "circle") == ["kick", "ring"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--keep", "wav"), "no built-in label 'wav'"),
        (("--keep", "wave", "--recipe", "3dmtg"), "default recipe"),
        (("--each-cycle", "ring", "--whole-run", "ring"), "Choose one"),
    ],
)
def test_choices_that_cannot_be_are_refused(examples, tmp_path, options, cause):
    assert cause in refusal("train", examples, "-o", tmp_path / "model.kinact", *options)
