import random
import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.tables.numbers import parse_number, parse_numbers
from kinact.drivers.skeleton import JOINT_NAMES
from tests.drivers.formats.samples import AZURE, KINECT2, assert_reads, bodies, laid_out, read, save, table

SECONDS = np.arange(12) / 30


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.csv"


def columns(names, spell="{}_{}".format):
    return [spell(name, axis) for name in names for axis in "xyz"]


def parts(name):
    return re.findall("[A-Z][a-z]+", name)


def refused(path, message, **options):
    with pytest.raises(KinactError, match=f"take.csv: .*{message}"):
        read(path, **options)


@pytest.mark.parametrize("names", [JOINT_NAMES, KINECT2[:21], KINECT2, AZURE], ids=len)
@pytest.mark.parametrize(
    "spell",
    [
        lambda name, axis: name + axis.upper(),
        lambda name, axis: f"{'_'.join(parts(name)).lower()}.{axis}",
        lambda name, axis: f"K4ABT_JOINT_{'_'.join(parts(name))}_{axis}".upper(),
        lambda name, axis: f"{axis}_{name}".replace("Center", "Centre"),
        lambda name, axis: f"{name}.Position.{axis.upper()} [m]",
        lambda name, axis: re.sub("(.*)(Left|Right)", r"\2 \1", name) + f" {axis}",
    ],
)
def test_joints_are_found_by_name_in_any_order(path, names, spell):
    rows = table(laid_out(bodies(), names), columns=columns(names, spell))
    order = np.random.default_rng(0).permutation(len(rows[0]))
    assert_reads(save(path, [[row[index] for index in order] for row in rows]))


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends(path, separator, end):
    assert_reads(save(path, table(), separator, end))


def test_all_that_a_spreadsheet_adds(path):
    header, *rows = ([cell.replace(".", ",") for cell in row] for row in table())
    header = ["", "Note", *header, "HandRightState", "HandRight_orientation_x", ""]
    rows = [[str(index), '"a; ""b""\nc"', *row, "Open", "0,5", ""] for index, row in enumerate(rows)]
    above = [["\ufeffsep=", ""], ["Subject", "7"], ["start time", '12:00 "sharp'], [], [""] * 66]
    units = ["", "", "s", *["m"] * 60]
    assert_reads(
        save(
            path,
            [
                *above,
                header,
                units,
                *rows[:5],
                [],
                [""] * 66,
                ["# pause"],
                header,
                *rows[5:],
                ["", "Total", *rows[0][2:]],
            ],
            ";",
        )
    )


def test_quoted_decimal_commas_between_commas(path):
    assert_reads(save(path, [[f'"{cell.replace(".", ",")}"' for cell in row] for row in table()]))


def test_unquoted_decimal_commas_between_commas_are_refused(path):
    refused(
        save(path, [[cell.replace(".", ",") for cell in row] for row in table()]), "line 2.*decimal comma"
    )


@pytest.mark.parametrize("scale", [100, 1000])
def test_the_unit_follows_from_the_size_of_the_body(path, scale):
    assert_reads(save(path, table(bodies() * scale)))


def test_grouped_thousands(path):
    def grouped(pattern):
        return [
            table()[0],
            *(
                [f"{t:.4f}", *(pattern(v) for v in body.ravel())]
                for t, body in zip(SECONDS, bodies() * 1000, strict=True)
            ),
        ]

    assert_reads(save(path, grouped("{:,.1f}".format), ";"))
    assert_reads(save(path, grouped(lambda value: f"{value:_.1f}".replace(".", ",").replace("_", ".")), ";"))
    assert_reads(save(path, grouped("{:,.0f}".format), ";"))
    assert_reads(save(path, grouped(lambda value: f"{value:,.0f}".replace(",", ".")), ";"))
    refused(path, "--read decimal=", decimal="point")


def test_pixels_are_refused(path):
    pixels = bodies().copy()
    pixels[..., :2] = 160 + 285 * pixels[..., :2] / pixels[..., 2:]
    refused(save(path, table(pixels)), "fits no unit")


def test_azure_axes_are_turned_upright(path):
    native = bodies() * [-1000, -1000, 1000]
    assert_reads(save(path, table(laid_out(native, AZURE), columns=columns(AZURE))))
    assert_reads(save(path, table(native)))
    assert_reads(path, axes="azure")


def spelled(pattern, start=datetime(2026, 1, 31, 23, 59, 59, 800_000)):
    return [(start + timedelta(seconds=t)).strftime(pattern) for t in SECONDS]


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", 1.7e9 + SECONDS),
        ("Timestamp", np.round(36_794_471 + SECONDS * 1e3)),
        ("t", np.round(SECONDS * 1e6).astype(int)),
        ("RelativeTime", 639_000_000_000_000_000 + np.round(SECONDS * 1e7).astype(int)),
        ("stamp", np.round(1.7e18 + SECONDS * 1e9).astype(int)),
        ("Time (\u00b5s)", SECONDS * 1e6),
        ("DateTime", 46_000.5 + SECONDS / 86_400),
        ("Frame", np.arange(100, 112)),
        ("time", spelled("%Y-%m-%dT%H:%M:%S.%fZ")),
        ("time", spelled("%Y-%m-%d %H:%M:%S.%f+01:00")),
        ("time", spelled("%d.%m.%Y %H:%M:%S,%f")),
        ("time", spelled("%m/%d/%Y %I:%M:%S.%f %p")),
        ("time", spelled("%d/%m/%Y %H:%M:%S.%f", datetime(2026, 2, 1, 23, 59, 59, 800_000))),
        ("time", spelled("%a, %d %b %Y %H:%M:%S.%f GMT")),
        ("time", spelled("%H:%M:%S.%f")),
        ("time", [text[:-3] for text in spelled("%H:%M:%S:%f")]),
        ("time", [str(timedelta(seconds=t)) for t in SECONDS]),
        ("time", [f"0 days 00:00:{t:09.6f}" for t in SECONDS]),
        ("time", [f"1.02:03:{t:010.7f}" for t in SECONDS]),
        ("time", [f"5:{t:06.3f}" for t in SECONDS]),
        ("time", [f"PT1M{t:.3f}S" for t in SECONDS]),
        ("time", [f"{t * 1000:.0f} ms" for t in SECONDS]),
    ],
    ids=lambda value: value if isinstance(value, str) else str(value[-1]),
)
def test_time_in_any_form(path, name, times):
    assert_reads(save(path, table(times=times, time=name), ";"))


@pytest.mark.parametrize("fps", [8, 15, 30])
@pytest.mark.parametrize("per_second", [1, 1e3, 1e6, 1e7])
def test_the_time_unit_is_found_at_every_rate_of_a_kinect(path, fps, per_second):
    seconds = np.arange(12) / fps
    assert_reads(save(path, table(times=seconds * per_second)), times=seconds)


@pytest.mark.parametrize(("step", "unit", "seconds"), [(1, "frames", 1 / 30), (200_000, "us", 0.2)])
def test_an_open_time_unit_names_its_option(path, step, unit, seconds):
    refused(save(path, table(times=np.arange(12) * step)), "--read time_unit=")
    assert_reads(path, times=np.arange(12) * seconds, time_unit=unit)


@pytest.mark.parametrize("times", [["1.7E+12"] * 12, spelled("%H:%M:%S")])
def test_a_clock_that_lost_its_digits_is_refused_or_passed_over(path, times):
    refused(save(path, table(times=times)), "too coarse.*time_column=none")
    assert_reads(path, time_column="none")
    assert_reads(save(path, [[*row, str(n or "frame")] for n, row in enumerate(table(times=times))]))


def test_without_a_clock_rows_are_counted_and_an_empty_one_is_a_frame(path):
    rows = [row[1:] for row in table()]
    assert_reads(save(path, rows))
    assert_reads(path, times=np.arange(12) / 15, fps=15)
    frames = read(save(path, [*rows[:3], [""] * 60, [], *rows[3:]]))
    assert [len(frame.people) for frame in frames] == [1, 1, 0] + [1] * 10


def test_a_clock_under_an_unknown_name_is_not_ignored(path):
    refused(save(path, table(times=SECONDS * 2, time="aika")), "'aika'.*time_column=")
    assert_reads(path, times=SECONDS * 2, time_column="aika")


def test_untracked_rows_are_frames_and_time_counts_from_the_first(path):
    rows = table(times=5 + SECONDS)
    rows[1][1:], rows[2][1:], rows[3][1:], rows[4][1:] = ["0"] * 60, [""] * 60, ["NA"] * 60, []
    rows[6][4:7], rows[8][0] = ["", "NaN", " "], ""
    frames = read(save(path, rows))
    assert [len(frame.people) for frame in frames] == [0] * 4 + [1] * 8
    np.testing.assert_allclose([frame.time for frame in frames], SECONDS, atol=1e-6)
    assert np.isnan(frames[5].people[0].joints).any(axis=1).tolist() == [index == 1 for index in range(20)]


@pytest.mark.parametrize("origin", [0, 36_794])
def test_a_row_of_zeros_with_a_zero_for_its_time_is_no_clock_reset(path, origin):
    rows = table(times=origin + SECONDS)
    rows[1] = rows[2] = rows[7] = ["0"] * 61
    frames = read(save(path, rows))
    assert [index for index, frame in enumerate(frames) if not frame.people] == [0, 1, 6]
    np.testing.assert_allclose([frame.time for frame in frames], SECONDS, atol=1e-6)


def test_the_unit_is_found_after_a_long_empty_start(path):
    joints = np.concatenate([np.zeros((600, 20, 3)), bodies() * 1000])
    np.testing.assert_allclose(read(save(path, table(joints)))[-1].people[0].joints, bodies()[-1], atol=1e-5)


def two_people(count=300, names=("2", "5"), column="person"):
    """The header, then each person's rows. The second is a metre to the right, and comes ten frames later."""
    header, *first = table(bodies(count))
    second = table(bodies(count) + np.array([1, 0, 0]))[11:]
    return [*header, column], [[*row, names[0]] for row in first], [[*row, names[1]] for row in second]


def by_time(rows):
    return sorted(rows, key=lambda row: float(row[0]))


@pytest.mark.parametrize(
    "order",
    [by_time, list, lambda rows: by_time(rows)[::-1], lambda rows: random.Random(0).sample(rows, len(rows))],
    ids=["by time", "by person", "newest first", "shuffled"],
)
def test_people_are_grouped_into_frames_in_any_row_order(path, order):
    header, first, second = two_people()
    frames = read(save(path, [header, *order(second + first)]))
    assert [sorted(person.id for person in frame.people) for frame in frames] == [[2]] * 10 + [[2, 5]] * 290
    np.testing.assert_allclose([frame.time for frame in frames], np.arange(300) / 30, atol=1e-6)
    found = [person.joints for frame in frames for person in frame.people if person.id == 2]
    np.testing.assert_allclose(found, bodies(300), atol=1e-5)


@pytest.mark.parametrize("names", [("Ann", "Bo"), ("72057594037928243", "72057594037928244"), ("1.0", "2.0")])
def test_any_name_of_a_person_becomes_a_small_integer(path, names):
    header, first, second = two_people(20, names, "TrackingId")
    assert [person.id for person in read(save(path, [header, *by_time(first + second)]))[-1].people] == [1, 2]


def test_empty_body_slots_and_stamps_a_millisecond_apart_share_a_frame(path):
    header, first, second = two_people(20)
    slots = [[row[0], *["0"] * 61] for row in first * 3]
    second = [[str(float(row[0]) + 0.001), *row[1:]] for row in second]
    frames = read(save(path, [header, *by_time(slots + first + second)]))
    assert [len(frame.people) for frame in frames] == [1] * 10 + [2] * 10


def test_people_without_a_clock_are_grouped_by_turns(path):
    header, first, second = two_people(20)
    frames = read(save(path, [row[1:] for row in (header, *by_time(first + second))]))
    assert [len(frame.people) for frame in frames] == [1] * 10 + [2] * 10


def test_people_under_an_unknown_name_are_not_mixed_up(path):
    header, first, second = two_people(40, column="who")
    refused(save(path, [header, *by_time(first + second)]), "person_column=")
    assert len(read(path, person_column="who")[-1].people) == 2


def test_a_row_number_called_id_is_not_a_person(path):
    rows = [[str(number or "id"), *row] for number, row in enumerate(table())]
    assert open_recording(save(path, rows)).describe()["people"] == 1


def test_repeats_and_a_clock_reset_keep_the_order_of_the_file(path):
    times = np.r_[0, 1, 2, 2:10, 90:100, 1:10] / 30
    rows = table(bodies(len(times)), times)
    save(path, [[*row, "1" if n else "person"] for n, row in enumerate(rows)])
    assert_reads(path, bodies(len(times)), times)


@pytest.mark.parametrize(
    ("line", "cells", "replacement", "message"),
    [
        (0, slice(34, 35), ["other"], "lacks HandRight_x"),
        (0, slice(61, 61), ["hand_right.x"], "columns 35 and 62 both hold HandRight_x"),
        (5, slice(34, 35), ["#REF!"], "line 6, column 'HandRight_x': '#REF!' is not a number"),
        (5, slice(0, 1), ["noon"], "line 6, column 'time': 'noon' is not a time"),
        (5, slice(9, 10), [], "line 6 has 60 cells"),
        (5, slice(9, 10), ['"1'], "line 6 has a stray quotation mark"),
        (12, slice(30, None), [], "line 13 has 30 cells.*cut short"),
    ],
)
def test_a_fault_is_named_with_its_place(path, line, cells, replacement, message):
    rows = table()
    rows[line][cells] = replacement
    refused(save(path, rows), message)


def test_limits(path):
    header, row = table()[:2]
    refused(save(path, [header]), "no frames")
    crowd = [[str(n), time, *row[1:]] for time in ("0", "0.1") for n in range(33)]
    refused(save(path, [["person", *header], *crowd]), "more than 32 people")
    refused(save(path, [header, ["1"] * 60_000]), "line of over 100000")


@given(
    st.lists(st.floats(-1e9, 1e9), min_size=1),
    st.sampled_from(["{}", "{:.3f}", "{:,.2f}", "{:e}"]),
    st.booleans(),
)
def test_numbers_read_back_in_either_convention(values, pattern, comma):
    cells = [pattern.format(value) for value in values]
    expected = [float(cell.replace(",", "")) for cell in cells]
    mark = "," if comma else "."
    cells = [cell.translate(str.maketrans(".,", ",.")) if comma else cell for cell in cells]
    assert parse_numbers(cells, mark).tolist() == expected == [parse_number(cell, mark) for cell in cells]
