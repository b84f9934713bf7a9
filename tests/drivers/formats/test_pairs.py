import numpy as np
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, distinct_recordings, find_recordings, open_recording
from kinact.drivers.formats.labels import labels_path
from tests.drivers.formats import samples
from tests.drivers.formats.samples import assert_reads, bodies, read, save, silhouettes, table


def image_numbers(frames):
    return [None if frame.depth is None else int(frame.depth.max()) - 2000 for frame in frames]


@pytest.mark.parametrize(
    ("write", "skeleton", "depth", "images"),
    [
        (samples.write_utd, "a1_s1_t1_skeleton.mat", "a1_s1_t1_depth.mat", [*range(2, 12), 11, 11]),
        (samples.write_msr, "a01_s01_e01_skeleton3D.txt", "a01_s01_e01_sdepth.mat", [*range(12)]),
        (samples.write_table, "x.csv", "x_depth.mat", [*range(12)]),
    ],
)
def test_either_file_opens_the_pair(tmp_path, write, skeleton, depth, images):
    files = write(tmp_path / skeleton), samples.write_v5(tmp_path / depth, silhouettes(12))
    for path in files:
        recording = open_recording(path)
        frames = list(recording.frames())
        assert (recording.path, recording.inputs) == (files[0], {"skeleton", "depth"})
        assert image_numbers(frames) == images
        assert all(frame.segmented and len(frame.people) == 1 and frame.people[0].mask for frame in frames)
        assert_reads(path, times=[frame.time for frame in read(files[0], pair=False)])
    assert image_numbers(read(files[0], lag=-1)) == [None, *range(11)]
    assert open_recording(files[1], ReadOptions(pair=False)).inputs == {"depth"}


def test_the_longer_file_plays_to_its_end(tmp_path):
    path = samples.write_table(tmp_path / "x.csv")
    samples.write_v5(tmp_path / "x_depth.mat", silhouettes(9))
    assert image_numbers(read(path)) == [*range(9), None, None, None]
    samples.write_v5(tmp_path / "x_depth.mat", silhouettes(15))
    frames = read(path)
    assert image_numbers(frames) == [*range(15)]
    assert [(p.id, p.joints is None) for frame in frames for p in frame.people] == [(4, False)] * 12 + [
        (4, True)
    ] * 3


def test_unequal_files_are_matched_by_time(tmp_path):
    path = save(tmp_path / "x.csv", table(bodies(6), times=np.array([0, 1, 2, 5, 6, 7]) / 30))
    samples.write_pngs(tmp_path / "x_depth", silhouettes(8))
    frames = read(path)
    assert image_numbers(frames) == [*range(8)]
    assert [frame.people[0].joints is None for frame in frames] == [index in (3, 4) for index in range(8)]


def test_a_real_pair_has_its_joints_on_its_silhouette(data, tmp_path):
    for kind in ("skeleton", "depth"):
        name = f"a1_s1_t1_{kind}.mat"
        (tmp_path / name).write_bytes((data / "utd-mhad" / kind / name).read_bytes())
    for frame in read(tmp_path / name):
        trunk = frame.people[0].joints[:2]
        columns, rows = frame.intrinsics.project(trunk).round().astype(int).T
        np.testing.assert_allclose(frame.depth[rows, columns] / 1000, trunk[:, 2], atol=0.35)


@pytest.fixture
def folder(tmp_path):
    samples.write_table(tmp_path / "a.csv")
    samples.write_v5(tmp_path / "a_depth.mat")
    samples.write_msr(tmp_path / "b.txt")
    samples.write_pngs(tmp_path / "c.v2")
    (tmp_path / "deeper").mkdir()
    samples.write_kinectron(tmp_path / "deeper/d.json")
    for name in ("a.labels.csv", "README.txt", "._a.csv", "~$a.csv", "a.sep", "settings.json", "empty.csv"):
        (tmp_path / name).touch()
    return tmp_path


def test_a_folder_lists_each_recording_once_and_damaged_ones_too(folder):
    assert [path.name for path in find_recordings(folder)] == ["a.csv", "b.txt", "c.v2", "empty.csv"]
    assert len(find_recordings(folder, ReadOptions(pair=False))) == 5


def test_a_command_line_is_reduced_to_distinct_recordings(folder):
    named = [folder / name for name in ("a_depth.mat", "a.labels.csv", "a.csv", "missing.csv", ".")]
    found = [path.name for path in distinct_recordings(named)]
    assert found == ["a_depth.mat", "missing.csv", "b.txt", "c.v2", "empty.csv", "d.json"]
    (folder / "bare").mkdir()
    with pytest.raises(KinactError, match="bare holds no recordings"):
        distinct_recordings([folder / "bare"])


def test_label_files_of_pairs_and_folders(folder):
    assert labels_path(folder / "a_depth.mat") == labels_path(folder / "a.csv") == folder / "a.labels.csv"
    assert labels_path(folder / "c.v2") == folder / "c.v2.labels.csv"
    (folder / "a.labels.csv").rename(folder / "a_depth.labels.csv")
    assert labels_path(folder / "a.csv") == folder / "a_depth.labels.csv"


def test_files_of_nearly_equal_length_stay_in_step_whatever_rate_is_assumed(tmp_path):
    path = save(tmp_path / "x.csv", table(bodies(30), times=np.arange(30) / 15))
    samples.write_v5(tmp_path / "x_depth.mat", silhouettes(29))
    assert image_numbers(read(path)) == [*range(29), 28]


def test_notes_beside_a_depth_file_are_not_its_skeleton(tmp_path):
    save(tmp_path / "x.txt", "Recorded on Monday")
    depth = samples.write_v5(tmp_path / "x_depth.mat")
    assert find_recordings(tmp_path) == [depth] and open_recording(depth).inputs == {"depth"}
