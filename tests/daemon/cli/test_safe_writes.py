"""No command destroys what it reads, and no file name harms a command or its terminal."""

import os
import shutil

import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.files import atomic_output, check_output
from kinact.drivers.formats.inputs import input_files
from tests.daemon.harness import ANY_PORT, recording
from tests.support import kinact, posix_only, refusal


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data" / "wave").mkdir(parents=True)
    for name in ("x.csv", "x.mcap", "data/wave/1.csv"):
        recording(tmp_path / name, "wave")
    (tmp_path / "x.labels.csv").write_text("start,end,label\n1,3,wave\n")
    (tmp_path / "hall.toml").write_text('model = "m.kinact"\n')
    (tmp_path / "link.mcap").hardlink_to(tmp_path / "x.mcap")
    shutil.copy("tests/models/stored/v1-default.kinact", tmp_path / "m.kinact")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "train x.csv -o x.csv",
        "train x.csv -o x.labels.csv",
        "train data -o data/wave/../wave/1.csv",
        "evaluate x.csv --report x.csv",
        "evaluate x.csv --model m.kinact --report m.kinact",
        "evaluate x.csv --config hall.toml --report m.kinact",
        "evaluate x.csv --config hall.toml --report hall.toml",
        f"run x.mcap --bind {ANY_PORT} --record link.mcap",
        "record x.mcap -o link.mcap",
        "convert x.mcap link.mcap",
        "convert x.csv x.labels.csv",
    ],
)
def test_force_never_replaces_an_input(folder, command):
    before = contents(folder)
    assert "is an input" in refusal(*command.split(), "--force", cwd=folder)
    assert contents(folder) == before


def test_a_model_that_lies_among_its_data_may_be_replaced(folder):
    model = (folder / "m.kinact").rename(folder / "data" / "m.kinact")
    before = contents(folder)
    check_output(model, True, input_files(folder / "data"))
    assert contents(folder) == before


@posix_only
def test_a_destination_that_cannot_take_a_file_is_refused_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, force, cause in [
        ("pipe", True, "pipe"),
        ("loop", False, "already exists"),
        ("loop/m.kinact", True, "does not exist"),
        ("m" * 300, True, "too long"),
    ]:
        with pytest.raises(KinactError, match=cause):
            check_output(tmp_path / name, force)


@posix_only
@pytest.mark.parametrize(
    "command", ["run {}", "info {}", "train {} -o m.kinact", "detect {}", "keygen {}", "run demo --model {}"]
)
def test_a_path_that_cannot_be_looked_at_is_not_called_missing(command, tmp_path):
    assert "too long" in refusal(*command.format("m" * 300 + "/x").split(), cwd=tmp_path)


def test_a_full_disk_is_noticed_before_the_work(tmp_path):
    resource = pytest.importorskip("resource")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)), "cwd": tmp_path}
    assert "m.kinact could not be written" in refusal("train", "unread", "-o", "m.kinact", **full)
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_replaced_file_stays_private_and_its_other_links_stay_whole(tmp_path):
    path, link = tmp_path / ("m" * 250), tmp_path / "backup"
    path.write_text("old")
    path.chmod(0o600)
    link.hardlink_to(path)
    with atomic_output(path) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), link.read_text(), path.stat().st_mode & 0o777) == ("new", "old", 0o600)


@posix_only
@pytest.mark.parametrize("command", ["detect --jobs 2", "info", "classify"])
def test_control_characters_in_names_do_not_reach_the_terminal(tmp_path, command):
    good, bad = recording(tmp_path / "a\x1b[2J.csv", "wave"), tmp_path / "b\x1b]0;x\x07.csv"
    bad.write_text("no recording")
    result = kinact(*command.split(), good, bad, check=False)
    assert "[2J.csv" in result.stdout
    assert r"b\x1b]0;x\x07.csv" in result.stderr
    assert "\x1b" not in result.stdout + result.stderr


@posix_only
def test_a_report_takes_a_name_that_is_not_utf8(tmp_path):
    stream = recording(tmp_path / os.fsdecode(b"caf\xe9.csv"), "wave")
    stream.with_suffix(".labels.csv").write_text("start,end,label\n1,3,wave\n")
    kinact("evaluate", stream, "--report", tmp_path / "report.html")
    assert "caf" in (tmp_path / "report.html").read_text(encoding="utf-8")
