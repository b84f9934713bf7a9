import json

import numpy as np
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.skeleton import FOOT_LEFT, HEAD, SHOULDER_LEFT, SHOULDER_RIGHT
from tests.drivers.formats import samples
from tests.drivers.formats.samples import AZURE, KINECT2, assert_reads, bodies, laid_out, read, save


@pytest.mark.parametrize("write", samples.SKELETON_WRITERS)
def test_each_format_is_recognised_whatever_the_file_is_called(tmp_path, write):
    path = write(tmp_path / "take.xyz")
    assert_reads(path, times=np.arange(12) / (15 if write is samples.write_msr else 30))
    recording = open_recording(path)
    assert recording.inputs == {"skeleton"}
    assert len(list(recording.frames())) == len(list(recording.frames())) == 12


@pytest.mark.parametrize("write", [w for w in samples.SKELETON_WRITERS if w is not samples.write_utd])
def test_text_saved_on_windows_reads_the_same(tmp_path, write):
    clean = write(tmp_path / "clean")
    saved = save(tmp_path / "saved", "\ufeff" + clean.read_text().replace("\n", "\r\n") + "\r\n\r\n")
    assert_reads(saved, times=[frame.time for frame in read(clean)])


@pytest.mark.parametrize("write", samples.SKELETON_WRITERS)
def test_a_file_cut_short_is_refused(tmp_path, write):
    path = write(tmp_path / "take")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(KinactError, match=r"take: .*(cut short|ends before)"):
        read(path)


def test_the_rate_of_a_file_without_a_clock_can_be_set(tmp_path):
    assert_reads(samples.write_msr(tmp_path / "a.txt"), fps=30)
    assert read(tmp_path / "a.txt")[0].people[0].confidence.tolist() == [0.5] * 20


def test_ntu_frames_with_nobody_and_with_two(tmp_path):
    first, second = laid_out(bodies(), KINECT2)[:2]
    text = samples.ntu_text([[], [], [(2**56 + 1, first), (2**56 + 2, second)], [(2**56 + 2, first)], []])
    frames = read(save(tmp_path / "a.skeleton", text))
    assert [[person.id for person in frame.people] for frame in frames] == [[], [], [1, 2], [2], []]
    assert frames[2].people[1].confidence.tolist() == [1] * 20
    for count, message in ((10**15, "ends before"), (4, "after the last frame")):
        with pytest.raises(KinactError, match=message):
            read(save(tmp_path / "a.skeleton", f"{count}{text[1:]}"))


def test_kinectron_frames_of_all_body_slots(tmp_path):
    entries = [
        {
            "bodies": [
                {"bodyIndex": 0, "tracked": False},
                *(
                    {"tracked": True, "trackingId": name, "joints": samples.kinectron_joints(body)}
                    for name in "ab"[: n % 3]
                ),
            ],
            "floorClipPlane": {"x": 0, "y": 1, "z": 0, "w": 1},
            "record_timestamp": 33 * n,
        }
        for n, body in enumerate(laid_out(bodies(), KINECT2))
    ]
    frames = read(save(tmp_path / "a.json", json.dumps(entries, indent=2)))
    assert [[person.id for person in frame.people] for frame in frames] == [[], [1], [1, 2]] * 4


def test_kinectron_from_an_azure_kinect(tmp_path):
    native = laid_out(bodies() * [-1000, -1000, 1000], AZURE)
    entries = [{"id": 3, "skeleton": {"joints": samples.kinectron_joints(body)}} for body in native]
    assert_reads(save(tmp_path / "a.json", json.dumps(entries)))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("kinder-gator/*565_01-*", 199),
        ("kinectron/*.json", 286),
        ("msr-action3d/skeleton/a01_s01_e01*", 54),
        ("msrc12/P1_1_10_p06.csv", 3538),
        ("precog/Seq1_1.csv", 232),
        ("utd-mhad/skeleton/a1_s1_t1*", 48),
    ],
)
def test_public_data_stands_upright_with_its_right_at_plus_x(data, name, count):
    frames = read(next(data.glob(name)))
    pose = np.median([person.joints for frame in frames for person in frame.people], axis=0)
    assert len(frames) == count and frames[0].time == 0
    assert 1 < pose[HEAD, 1] - pose[FOOT_LEFT, 1] < 2
    assert 0.2 < pose[SHOULDER_RIGHT, 0] - pose[SHOULDER_LEFT, 0] < 0.5


@pytest.mark.parametrize("fields", [3, 4])
def test_a_headerless_table_in_milliseconds_does_not_pass_for_a_data_set(tmp_path, fields):
    flagged = np.concatenate([bodies(), np.ones((12, 20, 1))], axis=2)[..., :fields]
    path = save(tmp_path / "a.txt", "".join(samples.words(33 * n, body) for n, body in enumerate(flagged)))
    with pytest.raises(KinactError, match="Add a header"):
        read(path)
