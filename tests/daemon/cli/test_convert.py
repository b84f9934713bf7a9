import json
from itertools import islice

import numpy as np
import pytest

from kinact.daemon.cli.options import read_options
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, write_recording
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import Performance
from tests.drivers.formats import samples
from tests.drivers.formats.samples import assert_reads, read
from tests.support import kinact, refusal


def test_through_mcap_to_csv(tmp_path):
    source = samples.write_msr(tmp_path / "a_skeleton3D.txt")
    samples.write_bin(tmp_path / "a_sdepth.bin", samples.silhouettes(12))
    assert not kinact("convert", source, tmp_path / "b.mcap", "--read", "fps=30").stdout
    np.testing.assert_array_equal(
        [frame.depth for frame in read(tmp_path / "b.mcap")], samples.silhouettes(12)
    )
    kinact("convert", tmp_path / "b.mcap", tmp_path / "c.csv")
    assert_reads(tmp_path / "c.csv")


def test_no_file_is_lost(tmp_path):
    source, target = samples.write_table(tmp_path / "a.csv"), samples.save(tmp_path / "b.csv", "precious")
    assert "--force" in refusal("convert", source, target)
    assert "is an input" in refusal("convert", source, source, "--force")
    samples.save(source, [*samples.table(samples.bodies(400)), ["1", "2", "3"]])
    assert "line 402" in refusal("convert", source, target, "--force")
    assert target.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


def test_what_cannot_be_written_gets_its_remedy(tmp_path):
    clip = samples.write_bin(tmp_path / "a.bin")
    assert "--track" in refusal("convert", clip, tmp_path / "b.csv")
    assert "depth_scale" in refusal("convert", clip, tmp_path / "b.csv", "--track")
    assert ".mcap or .csv" in refusal("convert", clip, tmp_path / "b.xlsx")


def test_info_shows_how_a_table_was_understood(tmp_path):
    rows = samples.table(samples.bodies() * 1000, times=np.arange(12) * 40, time="Timestamp")
    path = samples.save(tmp_path / "a.csv", rows, ";")
    samples.save(tmp_path / "a.labels.csv", "start,end,label\n0,0.2,wave\n")
    found = json.loads(kinact("info", *tmp_path.iterdir(), "--json").stdout)
    assert (found["frames"], found["fps"], found["people"], found["labels"]) == (12, 25, 1, {"wave": 1})
    text = kinact("info", path).stdout
    assert "semicolons" in text and "'Timestamp', in ms" in text and "mm (--read unit=" in text


def test_read_flags_are_typed_and_override_the_configuration():
    options = read_options(["fps=15", "pair=false", "time-unit = ms"], ReadOptions(fps=30, unit="mm"))
    assert options == ReadOptions(fps=15, unit="mm", pair=False, time_unit="ms")


@pytest.mark.parametrize("setting", ["fps", "speed=2", "fps=0", "fps=nan", "unit=inch"])
def test_a_bad_read_flag_is_refused_by_name(setting):
    with pytest.raises(KinactError, match=f"--read {setting}:"):
        read_options([setting])


def test_track_estimates_the_skeleton_in_a_depth_recording(tmp_path):
    truth = list(islice(Performance(["wave"], depth="kinect2", skeletons=True).frames(), 20))
    write_recording(tmp_path / "a.mcap", (Frame(f.time, (), f.depth, f.intrinsics) for f in truth))
    kinact("convert", tmp_path / "a.mcap", tmp_path / "b.csv", "--track")
    frames = read(tmp_path / "b.csv")
    (person,) = frames[-1].people
    assert len(frames) == 20
    assert np.linalg.norm(person.joints - truth[-1].people[0].joints, axis=1).mean() < 0.2
