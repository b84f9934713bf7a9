import json
import struct

import cv2
import h5py
import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import find_recordings, open_recording
from kinact.drivers.formats.depth.matlab_arrays import list_arrays
from kinact.drivers.formats.depth.units import finer_scale
from kinact.drivers.sensors.optics import KINECT1, TYPICAL
from tests.drivers.formats import samples
from tests.drivers.formats.samples import read, silhouettes
from tests.support import kinact

ROOM = silhouettes() + np.uint16(1500)


def depths(path, **options):
    return np.array([frame.depth for frame in read(path, **options)])


@pytest.mark.parametrize("write", [*samples.DEPTH_WRITERS, samples.write_pngs])
def test_a_cut_out_clip_has_one_person_with_a_mask(tmp_path, write):
    images = silhouettes()
    images[0] = 0
    path = write(tmp_path / "clip", images)
    empty, *frames = read(path)
    np.testing.assert_array_equal(depths(path), images)
    assert empty.segmented and not empty.people
    for frame in frames:
        (person,) = frame.people
        assert (person.mask.top, person.mask.left, person.mask.pixels.shape) == (4, 5, (16, 7))
    recording = open_recording(path)
    assert recording.inputs == {"depth"} and recording.duration == frames[-1].time
    np.testing.assert_array_equal([frame.depth for frame in recording.frames(frames[2].time)], images[3:])


@pytest.mark.parametrize("write", [*samples.DEPTH_WRITERS, samples.write_pngs])
def test_a_room_is_left_for_the_people_finder(tmp_path, write):
    frame = read(write(tmp_path / "clip", ROOM))[0]
    assert not frame.segmented and not frame.people


@pytest.mark.parametrize(
    ("name", "fps", "metric"),
    [("d_depth", 30, True), ("depth", 15, False), ("depth_part", 15, False), ("mine", 30, True)],
)
def test_each_data_set_has_its_defaults(tmp_path, name, fps, metric):
    frame = read(samples.write_v5(tmp_path / "a.mat", silhouettes(2, (240, 320)), name))[1]
    lens = frame.intrinsics
    assert (frame.time, lens.metric, lens.cx, lens.cy) == (1 / fps, metric, 160, 120)
    assert lens.fx == pytest.approx(285.6)


def test_options_override_the_defaults(tmp_path):
    path = samples.write_bin(tmp_path / "a.bin")
    frame = read(path, fps=10, depth_scale=0.5, focal=99, mirrored=False, segmented=False)[2]
    assert (frame.time, frame.intrinsics.fy, frame.intrinsics.metric, frame.people) == (0.2, 99, True, ())
    np.testing.assert_array_equal(frame.depth, silhouettes()[2, :, ::-1] // 2)


def test_a_clip_from_a_sensor_on_its_side_is_turned_upright(tmp_path):
    path = samples.write_v5(tmp_path / "a.mat", np.rot90(silhouettes(), -1, axes=(1, 2)))
    np.testing.assert_array_equal(depths(path, rotation=90), silhouettes())
    assert read(path, rotation=90)[0].people[0].mask.pixels.shape == (16, 7)


def test_metres_and_invalid_values(tmp_path):
    metres = np.where(silhouettes(), silhouettes() / 1000, np.nan)
    metres[:, 0, :3] = -1, np.inf, 1e300
    np.testing.assert_array_equal(depths(samples.write_v5(tmp_path / "a.mat", metres, "z")), silhouettes())


@given(
    arrays(st.sampled_from(["u1", "i2", "u2", "i4", "f4", "f8"]), array_shapes(min_dims=2, max_dims=3)),
    st.booleans(),
)
def test_v5_arrays_read_as_scipy_wrote_them(tmp_path_factory, array, compress):
    path = tmp_path_factory.mktemp("v5") / "a.mat"
    others = {"struct": {"a": 1}, "text": "abc", "cells": np.array([[1], "x"], object)}
    scipy.io.savemat(path, others | {"z": array, "a_long_name": array}, do_compression=compress)
    found = list_arrays(path)
    assert list(found) == ["z", "a_long_name"]
    for variable in found.values():
        np.testing.assert_array_equal(np.dstack(list(variable.pages(0))), np.atleast_3d(array))


def test_a_header_that_claims_more_than_the_file_holds_is_refused(tmp_path):
    binary = samples.write_bin(tmp_path / "a.bin")
    binary.write_bytes(struct.pack("<i", 2**31 - 1) + binary.read_bytes()[4:])
    v5 = samples.write_v5(tmp_path / "v5.mat", compress=False)
    v5.write_bytes(
        v5.read_bytes().replace(struct.pack("<iii", 24, 32, 6), struct.pack("<iii", 24, 32, 2**30))
    )
    v73 = samples.write_v73(tmp_path / "v73.mat", name="other")
    with h5py.File(v73, "r+") as file:
        file.create_dataset("d_depth", (10**6, 4000, 4000), "f8", chunks=(1, 100, 100))
    for path in (binary, v5, v73):
        with pytest.raises(KinactError, match=f"{path.name}: .*cut short"):
            open_recording(path)


def test_a_matlab_file_without_one_clear_clip_is_refused(tmp_path):
    for variables in ({"x": np.ones(3)}, {"a": np.ones((20, 20, 5)), "b": np.ones((20, 20, 5))}):
        scipy.io.savemat(tmp_path / "a.mat", variables)
        with pytest.raises(KinactError, match="as `d_depth`"):
            read(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("name", "step"),
    [
        (lambda n: f"cam0-{8 + n}.png", 1 / 30),
        (lambda n: f"d-{2 + 4 * n:03}.PNG", 4 / 30),
        (lambda n: f"{1305031102.9 + n / 20:.6f}.png", 1 / 20),
        (lambda n: f"{1700000000000 + 66 * n}.png", 0.066),
    ],
)
def test_png_names_give_order_and_time(tmp_path, name, step):
    folder = samples.write_pngs(tmp_path / "clip", name=name)
    cv2.imwrite(str(folder / "colour1.png"), np.zeros((4, 4, 3), np.uint8))
    np.testing.assert_array_equal(depths(folder), silhouettes())
    np.testing.assert_allclose([frame.time for frame in read(folder)], np.arange(6) * step, atol=1e-5)
    assert read(folder, fps=5)[1].time == 0.2


def test_a_room_that_cannot_be_in_millimetres_needs_its_scale(tmp_path):
    folder = samples.write_pngs(tmp_path / "room", ROOM * 10)
    with pytest.raises(KinactError, match="depth_scale="):
        read(folder)
    np.testing.assert_array_equal(depths(folder, depth_scale=0.1), ROOM)
    assert not read(samples.write_pngs(tmp_path / "clip", silhouettes() * 10))[0].intrinsics.metric


def test_faults_in_a_png_folder_name_the_file(tmp_path):
    folder = samples.write_pngs(tmp_path / "clip")
    whole = (folder / "depth9.png").read_bytes()
    for content in (whole[:60], whole[:10], b""):
        (folder / "depth9.png").write_bytes(content)
        with pytest.raises(KinactError, match=r"depth9\.png is cut short"):
            read(folder)
    (folder / "depth9.png").write_bytes(whole)
    (folder / "infrared9.png").write_bytes(whole)
    with pytest.raises(KinactError, match="not one numbered series"):
        read(folder)
    with pytest.raises(KinactError, match="Give the folder"):
        read(folder / "depth9.png")


def test_a_libfreenect_dump_is_mirrored_and_in_millimetres(tmp_path):
    raw = np.full((480, 640), 1000, "<u2")
    raw[:, :100], raw[0] = 900, 2047
    names = ["d-1000.000000-4294967000.pgm", "d-1000.050000-3000000.pgm"]
    for name in names:
        (tmp_path / name).write_bytes(b"P5 640 480 65535\n" + raw.tobytes())
    (tmp_path / "INDEX.txt").write_text(
        "\n".join(["a-999.9-1.dump", names[0], "r-1000.01-2.ppm", names[1], ""])
    )
    frame = read(tmp_path)[1]
    assert frame.time == pytest.approx(0.05) and frame.intrinsics == KINECT1 and not frame.segmented
    assert frame.depth[[0, 9, 9], [0, 0, 639]].tolist() == [0, 3864, 1824]

    plane = {"reference_distance": 130.0, "dcmos_rcmos_distance": 2.3}
    device = {"const_shift": TYPICAL.const_shift, "reg_info": {"zero_plane_info": plane}}
    (tmp_path / "device.json").write_text(json.dumps(device))
    assert read(tmp_path)[0].depth[9, 639] == pytest.approx(1824 * 130 / 120, abs=1)

    (tmp_path / names[1]).write_bytes(b"P5 640 480 65535\n")
    with pytest.raises(KinactError, match=f"{names[1]} is not a whole"):
        read(tmp_path)


def test_published_v73_clips_equal_their_v5_copies(data):
    folder = data / "msr-gesture3d"
    name = "sub_depth_01_02.mat"
    np.testing.assert_array_equal(depths(folder / "as-published" / name), depths(folder / name))
    with pytest.raises(KinactError, match="no frames"):
        read(folder / "as-published/sub_depth_08_13.mat")


def test_the_real_room(data):
    frames = read(data / "ur-fall", depth_scale=6000 / 65535)
    assert frames[1].time == pytest.approx(4 / 30) and not frames[0].segmented
    assert 2000 < np.median(frames[0].depth) < 5000


def test_a_damaged_type_in_a_v5_file_is_refused(tmp_path):
    path = samples.write_v5(tmp_path / "a.mat", compress=False)
    size = silhouettes().nbytes
    path.write_bytes(path.read_bytes().replace(struct.pack("<II", 4, size), struct.pack("<II", 77, size)))
    with pytest.raises(KinactError, match="damaged"):
        read(path)


@pytest.mark.parametrize(
    "stored",
    [
        np.asarray,
        np.asfortranarray,
        lambda a: a.transpose(1, 2, 0),
        lambda a: a[..., None],
        lambda a: a / 1000,
    ],
)
def test_a_numpy_clip_in_any_order_and_in_metres(tmp_path, stored):
    images = silhouettes(20, (240, 320))
    np.save(tmp_path / "a.npy", stored(images))
    np.testing.assert_array_equal(depths(tmp_path / "a.npy"), images)


@pytest.mark.parametrize("array", [np.ones((50, 20, 3)), np.ones((24, 32)), np.array([{}], object)])
def test_other_numpy_arrays_are_refused_and_passed_over_in_a_folder(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(KinactError, match=r"frames, rows, columns|holds objects"):
        read(tmp_path / "a.npy")
    assert find_recordings(tmp_path) == []


@pytest.mark.parametrize("suffix", [".mat", ".npy"])
def test_a_file_for_each_frame_is_one_recording_and_a_file_for_each_clip_is_not(tmp_path, suffix):
    for folder, arrays_ in (("frames", ROOM), ("clips", [ROOM.transpose(1, 2, 0)] * 3)):
        (tmp_path / folder).mkdir()
        for index, array in enumerate(arrays_):
            path = tmp_path / folder / f"depth1_{index + 8}{suffix}"
            np.save(path, array) if suffix == ".npy" else scipy.io.savemat(path, {"z": array, "time": 1})
    assert find_recordings(tmp_path) == [tmp_path / "frames"]
    np.testing.assert_array_equal(depths(tmp_path / "frames"), ROOM)
    (tmp_path / "frames" / f"depth1_9{suffix}").write_bytes(b"")
    with pytest.raises(KinactError, match=r"depth1_9\.\w+ is damaged"):
        read(tmp_path / "frames")


def test_msr_daily_activity_has_player_ids_between_its_rows_and_pairs_with_its_skeletons(tmp_path):
    images = silhouettes(12) + np.uint16(1500)
    rows = b"".join(row.astype("<i4").tobytes() + bytes([1] * 32) for image in images for row in image)
    (tmp_path / "a01_depth.bin").write_bytes(struct.pack("<iii", 12, 32, 24) + rows)
    samples.write_msr_daily(tmp_path / "a01_skeleton.txt")
    np.testing.assert_array_equal(depths(tmp_path / "a01_depth.bin"), images)
    samples.assert_reads(tmp_path / "a01_depth.bin")
    frame = read(tmp_path / "a01_depth.bin", pair=False)[1]
    assert frame.time == 1 / 30 and frame.intrinsics.metric


def near_room():
    """A Kinect v1's view of a slope from 0.7 to 1.9 m, in millimetres that are not rounded."""
    raw = np.rint(1089.4 - 345.5 / np.linspace(0.7, 1.9, 480))
    return np.tile(345_500 / (1089.4 - raw)[:, None], (2, 1, 640))


@pytest.mark.parametrize("stored", [np.rint(near_room() * 5), np.rint(near_room())[:, :424, :512] * 5])
def test_a_near_room_at_5000_units_a_metre_is_not_taken_for_millimetres(tmp_path, stored):
    folder = samples.write_pngs(tmp_path / "room", stored.astype(np.uint16))
    with pytest.raises(KinactError, match=r"5000 units a metre.*depth_scale=0\.2"):
        read(folder)
    np.testing.assert_allclose(depths(folder, depth_scale=0.2), stored / 5, atol=0.6)
    assert read(samples.write_pngs(tmp_path / "mm", np.rint(stored / 5).astype(np.uint16)))[
        0
    ].intrinsics.metric


def test_a_room_with_nobody_in_it_names_the_likely_unit(tmp_path):
    noise = np.random.default_rng(0).integers(4000, 9000, (3, 120, 160), np.uint16)
    message = kinact("detect", samples.write_pngs(tmp_path / "room", noise)).stderr
    assert "nobody was seen" in message and "depth_scale=" in message and "would be 0.2" in message


def test_a_person_of_impossible_size_names_the_likely_unit(tmp_path, caplog):
    images = np.zeros((2, 240, 320), np.uint16)
    images[:, 5:235, 130:190] = 1900
    read(samples.write_pngs(tmp_path / "mm", images))
    assert not caplog.text
    read(samples.write_pngs(tmp_path / "fifths", images * 5))
    assert "would be 7.5 m tall. Check --read depth_scale=0.2" in caplog.text


@pytest.mark.parametrize("room", ["close-up", "corridor", "lab-queue", "office"])
def test_real_rooms_are_millimetres_and_would_be_noticed_in_fifths(data, room):
    image = next(open_recording(data / "rooms" / room).frames()).depth
    assert finer_scale(image) is None and finer_scale(image.astype(int) * 5) == 0.2
