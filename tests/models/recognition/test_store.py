import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.errors import KinactError
from kinact.drivers.simulator.performer import Performance
from kinact.models.recognition.store import load_model, save_model
from tests.models.simulated import labels, track_of

STORED = Path(__file__).parents[1] / "stored"
VERSION_1 = STORED / "v1-default.kinact"


def rewritten(path, change):
    """The stored model, after `change` has edited the dict of its members."""
    with zipfile.ZipFile(VERSION_1) as source:
        members = {name: source.read(name) for name in source.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def manifest_with(**changes):
    return lambda members: members.update(
        {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}
    )


def weights_of(array):
    file = io.BytesIO()
    np.save(file, array)
    return lambda members: members.update({"body-3dmtg/windows/weight0.npy": file.getvalue()})


@pytest.mark.parametrize("name", ["v1-default.kinact", "v1-3dmtg.kinact"])
def test_models_of_format_version_1_still_work(name):
    model = load_model(STORED / name)
    assert labels(model, Performance(["wave", "walk", "kick"], seed=1).frames()) == ["wave", "kick"]
    assert model.labels[model.classify(track_of(["kick"], seed=1)).argmax()] == "kick"


def test_a_model_is_saved_whole(tmp_path):
    save_model(load_model(VERSION_1), tmp_path / "copy")
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(tmp_path / "copy") as new:
        arrays = [{n: file.read(n) for n in file.namelist() if n != "manifest.json"} for file in (old, new)]
    assert arrays[0] == arrays[1]
    assert replace(load_model(tmp_path / "copy"), branches={}) == replace(load_model(VERSION_1), branches={})


def test_a_failed_write_leaves_the_old_model(tmp_path):
    model, path = load_model(VERSION_1), tmp_path / "model"
    path.write_bytes(b"old")
    model.branches["skeleton"].descriptor.arrays = lambda: {"unwritable": np.array([object()])}
    with pytest.raises(ValueError, match="pickle"):
        save_model(model, path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("model", b"old")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (pickle.dumps({}), "not a kinact model"), (None, "truncated")],
    ids=["empty", "pickle", "truncated"],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "bad.kinact"
    path.write_bytes(VERSION_1.read_bytes()[:5000] if content is None else content)
    with pytest.raises(KinactError, match=f"bad.kinact.*{cause}"):
        load_model(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (manifest_with(version=3), "Upgrade kinact"),
        (manifest_with(thresholds={}), "thresholds"),
        (manifest_with(gestures=[{"label": "a/b", "examples": 1, "lead": 1}]), "cannot be a label"),
        (manifest_with(gestures=[{"label": "one", "examples": 1, "lead": 1}]), "does not match its labels"),
        (weights_of(np.array([print], object)), "damaged"),
        (weights_of(np.zeros((3, 3), np.float32)), "damaged"),
        (weights_of(np.full((3, 3), np.nan)), "not finite"),
    ],
)
def test_a_model_that_would_not_work_is_refused_on_loading(tmp_path, change, cause):
    with pytest.raises(KinactError, match=cause):
        load_model(rewritten(tmp_path / "model", change))


def test_a_header_that_claims_terabytes_is_refused(tmp_path):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    with pytest.raises(KinactError, match="header claims"):
        load_model(rewritten(tmp_path / "model", lambda members: members.update({"x.npy": file.getvalue()})))


@given(st.lists(st.tuples(st.integers(-1500, 1500), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_at_either_end_is_refused_or_harmless(tmp_path_factory, damage):
    data = bytearray(VERSION_1.read_bytes())
    for position, value in damage:
        data[position] = value
    path = tmp_path_factory.getbasetemp() / "damaged.kinact"
    path.write_bytes(data)
    try:
        assert load_model(path).labels == ("kick", "wave")
    except KinactError as error:
        assert "damaged.kinact" in str(error)
