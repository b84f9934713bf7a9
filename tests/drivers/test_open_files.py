"""Windows refuses to replace a file that is open."""

import sys
import threading

import pytest

from kinact.drivers import files
from kinact.drivers.errors import KinactError

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="other systems replace an open file")


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "m.kinact").write_text("old")
    return path


def test_a_reader_that_lets_go_is_waited_for(old, monkeypatch):
    monkeypatch.setattr(files, "RELEASE_WITHIN", 60)
    with old.open() as reader, files.atomic_output(old) as temporary:
        temporary.write_text("new")
        threading.Timer(0.3, reader.close).start()
    assert [path.read_text() for path in old.parent.iterdir()] == ["new"]


@windows_only
def test_a_file_that_stays_open_is_refused_before_the_work_and_costs_no_work_after_it(old, monkeypatch):
    monkeypatch.setattr(files, "RELEASE_WITHIN", 0.1)
    files.check_output(old, force=True)
    with old.open():
        with pytest.raises(KinactError, match="is open in a program"):
            files.check_output(old, force=True)
        with (
            pytest.raises(KinactError, match=r"saved as m\.kinact\.new"),
            files.atomic_output(old) as temporary,
        ):
            temporary.write_text("new")
    assert {path.name: path.read_text() for path in old.parent.iterdir()} == {
        "m.kinact": "old",
        "m.kinact.new": "new",
    }
