import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.frame import Frame
from kinact.drivers.live import Inbox
from kinact.drivers.timing import SteadyClock, find_origin, without_strays

TIMES = [index / 30 for index in range(90)]
STRAYS = [-5.0, 0.0, 2.9, 3600.0, 1.7e9, float("nan")]


def believed(times):
    strays = []
    kept = [row for _, row in without_strays(zip(times, range(len(times)), strict=True), strays.append)]
    return kept, [row for _, row in strays]


@pytest.mark.parametrize("stray", STRAYS)
@pytest.mark.parametrize("rows", [[30], [30, 31, 32], [10, 12, 50]])
def test_a_file_loses_only_its_stray_rows(stray, rows):
    times = [stray if row in rows else time for row, time in enumerate(TIMES)]
    assert believed(times) == ([row for row in range(90) if row not in rows], rows)


@given(st.lists(st.floats(0, 50), min_size=1, max_size=40))
def test_time_that_runs_forward_is_believed_however_unevenly(steps):
    assert believed(np.cumsum(steps).tolist()) == (list(range(len(steps))), [])


@pytest.mark.parametrize("shift", [-3, 10, 1e6])
def test_a_gap_or_a_restart_costs_a_file_nothing(shift):
    assert believed([*TIMES, *(time + 3 + shift for time in TIMES)]) == (list(range(180)), [])


@pytest.mark.parametrize("stray", [0, 101.5, 3600])
def test_a_stray_first_time_does_not_move_the_origin(stray):
    assert find_origin([stray, *(100 + time for time in TIMES[1:])]) == pytest.approx(100)


@pytest.mark.parametrize("stray", STRAYS)
def test_a_stream_loses_only_its_stray_frame(stray, caplog):
    clock = SteadyClock()
    placed = [clock.place(stray if row == 40 else time) for row, time in enumerate(TIMES)]
    assert placed == [None if row == 40 else (time, False) for row, time in enumerate(TIMES)]
    assert f"stray time {stray:.3f}" in caplog.text


def test_a_stream_believes_a_gap_and_a_restart_from_the_second_frame_and_a_cut_at_once():
    clock = SteadyClock()
    assert [clock.place(time) for time in (0, 0.25, 9, 9.25)] == [
        (0, False),
        (0.25, False),
        None,
        (9.25, False),
    ]
    assert [clock.place(time) for time in (0, 0.25)] == [None, (pytest.approx(9.5 + 1 / 30), True)]
    assert clock.place(50, cut=True) == (pytest.approx(59.25 + 1 / 30), True)


@given(st.lists(st.tuples(st.floats(-1e6, 1e6) | st.just(float("inf")), st.booleans())))
def test_a_streams_time_runs_strictly_forward(frames):
    clock = SteadyClock()
    times = [placed[0] for time, cut in frames if (placed := clock.place(time, cut))]
    assert times == sorted(set(times))


def through(inbox, times):
    frames = []
    for time in times:
        inbox.put(Frame(time))
        frames += iter(lambda: inbox.get(0), None)
    return [frame.time for frame in frames]


def test_a_sensors_stray_time_is_dropped_and_its_gap_is_kept():
    inbox = Inbox()
    assert through(inbox, [500, 500.25, 4100, 500.5, 0, 500.75, 510, 510.25]) == [
        0,
        0.25,
        0.5,
        0.75,
        10,
        10.25,
    ]
    assert inbox.dropped == 2


@pytest.mark.parametrize("first", [0, 9000])
def test_a_sensors_stray_first_time_does_not_shift_the_rest(first):
    times = through(Inbox(), [first, 5000, 5000.25, 5000.5])
    assert 0 == times[0] < times[1] < 50 and np.diff(times[1:]) == pytest.approx(0.25)
