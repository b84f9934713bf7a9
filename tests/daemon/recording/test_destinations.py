import os
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from kinact.daemon.config import Config
from kinact.daemon.recording import destinations
from kinact.daemon.recording.destinations import Folder, SingleFile
from kinact.daemon.recording.recorder import Recorder
from kinact.daemon.service import Service
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.frame import Frame
from kinact.drivers.replay import Replay
from tests.daemon.harness import ANY_PORT, PATIENCE, Script, performance, scene, standing, starter
from tests.support import free_endpoint, kinact, posix_only, refusal, running

OLD = "hall-20200101-000000-000.mcap"


def fill(destination, frames):
    with closing(destination):
        for frame in frames:
            destination.write(frame)
    return destination


def lengths(folder):
    return [len(list(open_recording(path).frames())) for path in sorted(folder.glob("*.mcap"))]


@contextmanager
def disk_with_room_for(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_folder_starts_a_new_file_when_nobody_is_in_view_or_it_is_overdue(tmp_path, monkeypatch):
    monkeypatch.setattr(destinations, "FILE_SECONDS", 9.95)
    (tmp_path / OLD).write_bytes(b"x" * 1000)
    folder = fill(Folder(tmp_path, False, "hall"), scene((11, [standing(1)]), (1, []), (14, [standing(2)])))
    (tmp_path / OLD).unlink()
    assert lengths(tmp_path) == [110, 125, 25]
    assert folder.files == sorted(tmp_path.iterdir())


def test_a_cap_deletes_only_this_sensors_oldest_recordings(tmp_path):
    labelled, played = OLD.replace("000.", "001."), OLD.replace("000.", "002.")
    spared = ["hall-2" + OLD[4:], "hall-notes.mcap", labelled, labelled.replace("mcap", "labels.csv"), played]
    for name in [OLD, *spared]:
        (tmp_path / name).write_bytes(b"x" * 1000)
        os.utime(tmp_path / name, (0, 0))
    folder, frames = Folder(tmp_path, False, "hall", 400_000, [tmp_path / played]), performance()
    fill(folder, frames)
    assert {path.name for path in tmp_path.iterdir()} == {*spared, *(path.name for path in folder.files)}
    assert 300_000 < sum(path.stat().st_size for path in folder.files) <= 400_000
    kept = [frame for path in folder.files for frame in open_recording(path).frames()]
    assert len(kept) < len(frames)
    for frame, original in zip(reversed(kept), reversed(frames), strict=False):
        assert (frame.people[0].joints == original.people[0].joints).all()


def test_a_folder_resumes_when_there_is_room_and_leaves_no_stubs(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(destinations, "RETRY", 0)
    frames = scene((9, [standing(1)]))
    with closing(Folder(tmp_path, False, "hall")) as folder:
        for part, room in ((frames[:30], 2**40), (frames[30:60], 100), (frames[60:], 2**40)):
            with disk_with_room_for(room):
                for frame in part:
                    folder.write(frame)
    first, second = lengths(tmp_path)
    assert (first >= 25, second, folder.lost >= 25) == (True, 30, True)
    assert caplog.text.count("has paused") == 1


@posix_only
def test_a_file_that_is_deleted_to_make_room_is_followed_by_another(tmp_path):
    frames = scene((2, [standing(1)]))
    folder = Folder(tmp_path, False, "hall")
    folder.write(frames[0])
    folder.files[0].unlink()
    fill(folder, frames[1:])
    assert lengths(tmp_path) == [19]


def test_record_takes_a_folder_and_a_cap(tmp_path):
    printed = kinact("record", "demo", "-o", tmp_path, "--speed", "max", "--cap", 0.001).stdout.splitlines()
    assert printed == sorted(map(str, tmp_path.iterdir()))
    assert len(printed) > 1
    assert "folder" in refusal("record", "demo", "-o", tmp_path / "one.mcap", "--cap", 1)


def test_the_old_file_stays_when_no_frame_comes(tmp_path):
    (old := tmp_path / "old.mcap").write_text("precious")
    with running("record", free_endpoint(), "-o", old, "--force") as process:
        assert "Recording" in process.stderr.readline()
        process.terminate()
        assert process.wait(PATIENCE) != 0
    assert old.read_text() == "precious"


def test_the_old_file_stays_when_nobody_comes(tmp_path):
    (old := tmp_path / "old.mcap").write_text("precious")
    write_recording(empty := tmp_path / "empty.mcap", scene((1, [])))
    assert "stays as it was" in refusal("record", empty, "-o", old, "--force", "--speed", "max")
    assert old.read_text() == "precious"


def test_replacing_a_file_spares_its_other_links_and_loses_no_frame(tmp_path):
    (old := tmp_path / "old.mcap").write_text("precious")
    (backup := tmp_path / "backup").hardlink_to(old)
    fill(SingleFile(old, depth=False), scene((1, []), (1, [standing(1)])))
    assert (backup.read_text(), lengths(tmp_path)) == ("precious", [20])


def test_a_file_that_appears_before_the_first_frame_is_not_replaced(tmp_path):
    destination = SingleFile(path := tmp_path / "r.mcap", depth=False)
    path.write_text("precious")
    with pytest.raises(KinactError, match="already exists"):
        destination.write(Frame(0))
    assert path.read_text() == "precious"


def test_a_fallback_is_not_recorded_and_its_gap_is_not_waited_out(tmp_path):
    before, stand_in, after = (
        [replace(frame, time=frame.time + start) for frame in scene((0.3, [standing(id)]))]
        for id, start in ((1, 0), (2, 1), (3, 3600))
    )
    source = Script(*before, {"kind": "fallback"}, *stand_in, {"kind": "live"}, *after)
    with Service(Config(bind=ANY_PORT), source, starter()) as service:
        service.record(Recorder(SingleFile(tmp_path / "r.mcap", depth=False), lossless=True))
        service.run()
    with Replay(open_recording(tmp_path / "r.mcap")) as replay:
        frames = list(iter(lambda: replay.read(5), None))
    assert [frame.people[0].id for frame in frames] == [1, 1, 1, 3, 3, 3]
    assert frames[3].cut
