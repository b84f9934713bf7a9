"""Stray times, and recordings that were appended to each other."""

import json

import numpy as np
import pytest

from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from tests.drivers.formats.samples import assert_reads, bodies, read, save, table
from tests.support import kinact

SECONDS = np.arange(600) / 30


def session(person, count, start=0.0, aside=0.0):
    rows = table(bodies(count) + np.array([aside, 0, 0]), start + SECONDS[:count])[1:]
    return [[*row, str(person)] for row in rows]


def save_people(path, rows):
    return save(path, [[*table()[0], "person"], *rows])


@pytest.mark.parametrize("stray", [0, 99.5, 3700, 1e12])
@pytest.mark.parametrize("row", [0, 1, 255, 256, 599])
def test_a_stray_time_costs_its_row_and_is_named(tmp_path, caplog, row, stray):
    times = 100 + SECONDS
    times[row] = stray - 99 * (row == 0 and stray == 99.5)
    path = save(tmp_path / "a.csv", table(bodies(600), times))
    assert_reads(path, np.delete(bodies(600), row, axis=0), np.delete(SECONDS, row))
    assert caplog.text.count(f"a.csv: line {row + 2} is dropped") == 1
    assert open_recording(path).describe()["dropped"].startswith(f"line {row + 2},")


@pytest.mark.parametrize("by_time", [True, False])
@pytest.mark.parametrize("stray", ["0", "3.51", "3600"])
def test_a_stray_time_of_one_person_leaves_the_others_whole(tmp_path, by_time, stray):
    first, second = session(1, 200), session(2, 200, aside=1)
    rows = [row for pair in zip(first, second, strict=True) for row in pair] if by_time else first + second
    first[60][0] = stray
    frames = read(save_people(tmp_path / "a.csv", rows))
    assert [len(frame.people) for frame in frames] == [2] * 60 + [1] + [2] * 139
    np.testing.assert_allclose([frame.time for frame in frames], SECONDS[:200], atol=1e-6)


@pytest.mark.parametrize("ids", [(1, 1, 1), (1, 2, 1), (1, 2), (3, 2, 1)])
@pytest.mark.parametrize(("offset", "aside"), [(0.011, 0), (0.011, 1), (0, 0)])
def test_appended_recordings_play_one_after_the_other(tmp_path, ids, offset, aside):
    rows = [row for n, id in enumerate(ids) for row in session(id, 100 - n, offset * n, aside * n)]
    recording = open_recording(save_people(tmp_path / "a.csv", rows))
    assert [[person.id for person in frame.people] for frame in recording.frames()] == [
        [int(r[-1])] for r in rows
    ]
    assert recording.duration == pytest.approx(len(rows) / 30, abs=0.05)


def test_appended_recordings_of_two_people_each_written_person_by_person(tmp_path):
    frames = read(save_people(tmp_path / "a.csv", (session(1, 90) + session(2, 90, aside=1)) * 2))
    assert [len(frame.people) for frame in frames] == [2] * 180


@pytest.mark.parametrize("row", [0, 40, 599])
def test_a_stray_time_in_an_mcap_file(tmp_path, row):
    frames = [Frame(3600 if n == row else time, (Person(n, bodies()[0]),)) for n, time in enumerate(SECONDS)]
    write_recording(tmp_path / "a.mcap", frames)
    recording, kept = open_recording(tmp_path / "a.mcap"), np.delete(SECONDS, row)
    np.testing.assert_allclose([frame.time for frame in recording.frames()], kept, atol=1e-6)
    assert recording.duration == pytest.approx(kept[-1]) and f"frame {row + 1}," in recording.notes["dropped"]
    assert [frame.time for frame in recording.frames(15)][-100:] == pytest.approx(kept[-100:])


def test_an_mcap_file_keeps_a_jump_at_a_cut_and_lasts_through_a_restart(tmp_path):
    write_recording(tmp_path / "a.mcap", [Frame(0), Frame(0.25), Frame(500, cut=True)])
    assert [frame.time for frame in read(tmp_path / "a.mcap")] == [0, 0.25, 500]
    write_recording(tmp_path / "b.mcap", [Frame(time) for time in (*SECONDS, *SECONDS, *SECONDS)])
    assert open_recording(tmp_path / "b.mcap").duration == pytest.approx(60, abs=0.1)


def test_detect_finds_the_same_actions_at_the_same_times(tmp_path):
    frames = list(Performance(["wave", "kick"], seed=1).frames())
    write_recording(tmp_path / "clean.csv", frames)
    frames[5].time, frames[20].time = 3600, 0
    write_recording(tmp_path / "stray.csv", frames)
    result = kinact("detect", tmp_path, "--json", "--jobs", 1)
    events = [json.loads(line) for line in result.stdout.splitlines()]
    clean, stray = ([e for e in events if name in e["file"]] for name in ("clean.csv", "stray.csv"))
    assert clean and [e["label"] for e in stray] == [e["label"] for e in clean]
    assert [e["time"] for e in stray] == pytest.approx([e["time"] for e in clean], abs=0.11)
    assert "stray.csv: line 7 is dropped" in result.stderr and "line 22 is dropped" in result.stderr
