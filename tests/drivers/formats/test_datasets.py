"""Public data sets from their own folders: made-up ones in their layouts, and the real ones where they are."""

import json

import numpy as np
import pytest
from scipy.io import savemat

from kinact.drivers import InputError, KinactError, load_dataset, simulated_clip, write_recording
from kinact.drivers.formats.labels import Span
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.skeleton import JOINT_NAMES
from kinact.models.training.survey import survey
from tests.models.layouts import in_layout
from tests.models.released import STORED
from tests.models.simulated import write_clips
from tests.support import kinact

WAVE = simulated_clip("wave")


def write_utd(folder, name, depth=False):
    kind = "depth" if depth else "skeleton"
    (folder / kind).mkdir(parents=True, exist_ok=True)
    arrays = (
        {"d_depth": simulated_clip("wave", input="depth", fps=3).transpose(1, 2, 0)}
        if depth
        else {"d_skel": WAVE[:, [3, 2, 1, 0, *range(4, 20)]].transpose(1, 2, 0)}
    )
    savemat(folder / kind / f"{name}_{kind}.mat", arrays)


def write_precog(path, numbers):
    rows = (
        ";".join([*(" ".join(map(str, xyz)) for xyz in pose), str(n)])
        for pose, n in zip(WAVE, numbers, strict=False)
    )
    path.write_text("\n".join([";".join(JOINT_NAMES), *rows]))


def test_skeletons_and_depth_in_two_folders_are_one_take(tmp_path):
    for name, depth in (("a3_s1_t1", False), ("a3_s1_t1", True), ("a27_s2_t1", False)):
        write_utd(tmp_path, name, depth)
    found = {item.label: (item.person, item.open().inputs) for item in survey([tmp_path]).labelled}
    assert found == {"wave": ("1", {"skeleton", "depth"}), "squat": ("2", {"skeleton"})}
    assert [item.open().inputs for item in survey([tmp_path], inputs={"depth"}).labelled] == [{"depth"}]

    data = load_dataset("utd-mhad", str(tmp_path), subjects=[1])
    assert (list(data.labels), list(data.subjects), data.fps) == (["wave"], [1], 30)
    assert np.array_equal(data.clips[0], WAVE)
    assert load_dataset("utd-mhad", tmp_path, "depth").clips[0].shape[1:] == (240, 320)


def test_a_sets_clip_in_a_folder_of_the_users_takes_that_folders_label(tmp_path):
    write_utd(tmp_path / "hello", "a3_s1_t1")
    assert [item.label for item in survey([tmp_path]).labelled] == ["hello"]


def test_a_sets_stream_has_its_own_labels_except_among_the_users_examples(tmp_path):
    write_precog(tmp_path / "Seq1_4.csv", [0] * 3 + [1] * 10 + [8] * 5 + [0])
    (item,) = survey([tmp_path]).labelled
    assert item.spans == (Span(3 / 30, 12 / 30, "right_punch"), Span(13 / 30, 17 / 30, "elbow_strike"))
    data = load_dataset("precog", tmp_path)
    assert data.clips[0] == pytest.approx(WAVE[3:13], abs=1e-5)
    assert list(data.subjects) == [4, 4]
    write_clips(tmp_path, {"bow": "bow"}, 1)
    assert survey([tmp_path]).unlabelled == [item.path]


def test_florence_is_many_clips_in_one_file(tmp_path):
    clips = [(action, subject, in_layout(simulated_clip(name, subject, fps=15), "openni"))
             for action, name in ((1, "wave"), (9, "bow")) for subject in (1, 2)]  # fmt: skip
    cells = [{"original_skeletal_data": clip.T[[0, 2, 1]], "action": a, "subject": s} for a, s, clip in clips]
    savemat(tmp_path / "skeletal_data.mat", {"skeletal_data": np.array(cells, object)})
    savemat(tmp_path / "tr_te_splits.mat", {"tr_subjects": [1]})
    assert np.array_equal(load_dataset("florence3d", tmp_path).clips[3], clips[3][2])
    result = kinact("evaluate", tmp_path, "--model", STORED / "v1-fused.kinact", "--json")
    assert json.loads(result.stdout)["confusion_matrix"] == {
        "labels": ["bow", "wave"],
        "counts": [[2, 0], [0, 2]],
    }

    (tmp_path / "skeletal_data.mat").write_bytes((tmp_path / "skeletal_data.mat").read_bytes()[:900])
    with pytest.raises(KinactError, match=r"skeletal_data\.mat"):
        load_dataset("florence3d", tmp_path)


def test_a_wrong_name_folder_or_input_is_named(tmp_path):
    (tmp_path / "bend").mkdir()
    write_recording(tmp_path / "bend" / "s01_1.csv", Performance(["bow"]).frames())
    assert list(load_dataset("kard", tmp_path).labels) == ["bend"]
    for arguments, cause in (
        (("ntu", tmp_path), "Choose from: florence3d"),
        (("kard", tmp_path / "missing"), "not a folder"),
        (("kard", tmp_path, "colour"), '"skeleton" or "depth"'),
        (("kard", tmp_path, "depth"), "no depth clips"),
        (("precog", tmp_path), "no labelled files of precog"),
    ):
        with pytest.raises(InputError, match=cause):
            load_dataset(*arguments)


@pytest.mark.parametrize(
    ("name", "input", "subject", "clips", "labels"),
    [
        ("precog", "skeleton", 2, 30, 8),
        ("utkinect", "skeleton", 1, 20, 10),
        ("msrc12", "skeleton", 1, 204, 12),
        ("msr-action3d", "skeleton", 1, 60, 20),
        ("msr-gesture3d", "depth", 8, 33, 11),
        ("utd-mhad", "skeleton", 2, 108, 27),
        ("florence3d", "skeleton", 1, 29, 9),
        ("kinder-gator", "skeleton", 565, 57, 57),
        ("kard", "skeleton", 1, 54, 18),
        ("msr-daily", "skeleton", 1, 32, 16),
        ("ui-prmd", "skeleton", 1, 100, 10),
    ],
)
def test_the_real_sets_load(data, name, input, subject, clips, labels):
    loaded = load_dataset(name, data / name, input, subjects=[subject])
    assert (len(loaded), len(set(loaded.labels))) == (clips, labels)
    assert all(np.isfinite(clip).all() and len(clip) > 1 for clip in loaded.clips)
