"""Other programs' exports: their shapes, joints, tracking states and axes."""

import json
import re

import numpy as np
import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, find_recordings, open_recording
from kinact.drivers.layouts import LAYOUTS, to_skeleton
from kinact.drivers.orientation import Axes
from kinact.drivers.skeleton import HAND_LEFT, JOINT_NAMES, MIRRORED
from tests.drivers.formats import samples
from tests.drivers.formats.samples import KINECT2, assert_reads, bodies, in_axes, laid_out, read, save, table
from tests.support import refusal

MS = [str(round(index * 1000 / 30)) for index in range(12)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.csv"


def cells(values):
    return [f"{value:.7g}" for value in np.ravel(values)]


def advice(path, **options):
    """The first option that a file's refusal names."""
    with pytest.raises(KinactError) as error:
        read(path, **options)
    key, value = re.search(r"--read (\w+)=([^\s.]+)", str(error.value)).groups()
    return {key: True if value == "true" else value}


@pytest.mark.parametrize("axes", ["x,z,y", "ros", "x,y,-z", "azure", "x,-y,z", "-x,z,y"])
@pytest.mark.parametrize("scale", [1, 1000])
def test_axes_follow_from_the_bodies(path, axes, scale):
    assert_reads(save(path, table(in_axes(bodies() * scale, Axes.parse(axes)))))
    assert f"with {axes} axes" in open_recording(path).notes["positions"]


@pytest.mark.parametrize("joints", [in_axes(bodies(), Axes.parse("-y,x,z")), bodies()[:, MIRRORED]])
def test_what_has_two_readings_is_refused_with_the_option(path, joints):
    assert_reads(path, **advice(save(path, table(joints))))
    assert_reads(path, joints, axes="kinect")


def test_a_reversed_x_is_the_other_reading_of_exchanged_sides(path):
    with pytest.raises(KinactError, match="axes=-x,y,z"):
        read(save(path, table(bodies() * [-1, 1, 1])))
    assert_reads(path, axes="-x,y,z")
    assert_reads(path, bodies() * [-1, 1, 1], swap_sides=False)


def test_somebody_who_lies_for_long_and_then_gets_up_is_read_as_written(path):
    joints = np.concatenate([in_axes(bodies(900), Axes.parse("-y,x,z")), bodies(60)])
    assert_reads(save(path, table(joints)), joints)


@pytest.mark.parametrize("setting", ["axes=up", "layout=kinect3", "layout=kinect2:xy"])
def test_a_wrong_option_says_how_to_write_it(path, setting):
    assert re.search(
        "x,z,y|time,person,kinect2:xyzs", refusal("info", save(path, table()), "--read", setting)
    )


def test_openni_joints_by_name(path):
    joints = laid_out(bodies(), LAYOUTS["nite"])
    names = [re.sub("(.*)(Left|Right)", r"\2\1", name) for name in LAYOUTS["nite"]]
    save(path, table(joints * 1000, columns=[f"joint{name}{axis}" for name in names for axis in "XYZ"]))
    assert_reads(path, to_skeleton(joints, "nite"))


def mediapipe_table(joints):
    names = [re.sub("(.*)(Left|Right)", r"\2_\1", name).upper() for name in samples.MEDIAPIPE]
    visible = np.concatenate([joints, np.full((12, 33, 1), 0.75)], axis=2)
    return table(visible, columns=[f"{name}_{field}" for name in names for field in (*"xyz", "visibility")])


def test_mediapipe_world_landmarks_are_turned_and_put_before_the_sensor(path):
    joints = laid_out(bodies(), samples.MEDIAPIPE)
    joints -= joints[:, 23:25].mean(axis=1, keepdims=True)
    assert_reads(
        save(path, mediapipe_table(joints * [-1, -1, 1])), to_skeleton(joints) + np.array([0, 0, 2.5])
    )
    assert read(path)[0].people[0].confidence.tolist() == [0.75] * 20
    with pytest.raises(KinactError, match="world landmarks"):
        read(save(path, mediapipe_table(joints * [-0.4, -0.4, 0.4] + [0.5, 0.5, 0])))


@pytest.mark.parametrize(
    "states", [("2", "1", "0"), ("Tracked", "Inferred", "NotTracked"), ("1", "0.5", "0")]
)
def test_tracking_states_become_confidence(path, states):
    header, *rows = table()
    rows = [[*row, *[states[0]] * 20, "Open"] for row in rows]
    rows[3][61 + HAND_LEFT], rows[4][61 + HAND_LEFT] = states[1:]
    save(path, [[*header, *(f"{name}_TrackingState" for name in JOINT_NAMES), "HandLeftState"], *rows])
    people = [frame.people[0] for frame in read(path)]
    assert [person.confidence[HAND_LEFT] for person in people[2:6]] == [1, 0.5, 0, 1]
    assert [np.isnan(person.joints).sum() for person in people[2:6]] == [0, 0, 3, 0]


def test_states_that_were_never_filled_in_are_passed_over(path):
    header, *rows = table()
    assert_reads(
        save(path, [[*header, *(f"{n}_state" for n in JOINT_NAMES)], *(r + ["0"] * 20 for r in rows)])
    )


@pytest.mark.parametrize("name", [str, "JointType.{}".format, lambda name: str(KINECT2.index(name))])
def test_a_row_for_each_joint(path, name):
    rows = [
        [time, person, name(joint), *cells(point + np.array([aside, 0, 0]))]
        for time, body in zip(MS, laid_out(bodies(), KINECT2), strict=True)
        for person, aside in (("4", 0), ("9", 1))
        for joint, point in zip(KINECT2, body, strict=True)
    ]
    header = ["Time", "BodyId", "JointType", "X", "Y", "Z"]
    assert_reads(save(path, [header, *rows]))
    assert {tuple(person.id for person in frame.people) for frame in read(path)} == {(4, 9)}
    rows[50][2] = rows[50][2].upper()
    del rows[150]
    lost = np.isnan([frame.people[0].joints for frame in read(save(path, [header, *rows]))]).any(axis=2)
    assert np.argwhere(lost).tolist() == [[3, 0]]
    with pytest.raises(KinactError, match="Sort them by time"):
        read(save(path, [header, *sorted(rows, key=lambda row: row[2])]))


@pytest.mark.parametrize("repeated", [False, True])
def test_a_header_of_two_lines(path, repeated):
    above = ["Time", *(cell for name in JOINT_NAMES for cell in (name, *[name * repeated] * 3)), ""]
    below = ["", *["Position.X", "Position.Y", "Position.Z", "Orientation.X"] * 20, "Person"]
    rows = [
        [time, *cells(np.c_[body, np.ones(20)]), "5"] for time, body in zip(MS[::2], bodies(), strict=False)
    ]
    save(path, [["Take 1"], above, below, *rows[:3], above, below, *rows[3:]], ";")
    assert_reads(path, bodies()[:6], np.arange(6) / 15)
    assert read(path)[0].people[0].id == 5


def test_repeated_groups_of_columns(path):
    rows = [
        [
            time,
            *(
                cell
                for name, point in zip(KINECT2, body, strict=True)
                for cell in (name, "TRACKED", *cells(point))
            ),
        ]
        for time, body in zip(MS, laid_out(bodies(), KINECT2), strict=True)
    ]
    header = ["Time", *["Joint", "Status", "PositionX", "PositionY", "PositionZ"] * 25]
    rows[2][1] = " SPINE_BASE"
    assert_reads(save(path, [header, *rows]))
    rows[5][1], rows[5][6] = rows[5][6], rows[5][1]
    with pytest.raises(KinactError, match="line 7 has 'SpineMid'"):
        read(save(path, [header, *rows]))


def xyz(point):
    return dict(zip("xyz", point.tolist(), strict=True))


@pytest.mark.parametrize(
    "entry",
    [
        lambda time, body: body.tolist(),
        lambda time, body: [dict(zip("xyz", cells(point), strict=True)) for point in body],
        lambda time, body: {"timestamp": time, "joints": dict(zip(JOINT_NAMES, map(xyz, body), strict=True))},
        lambda time, body: {"t": time, "bodies": [{"id": 1, "joints": [{"position": xyz(p)} for p in body]}]},
        lambda time, body: [
            {"name": n, **xyz(p)} for n, p in zip(JOINT_NAMES[::-1], body[::-1], strict=True)
        ],
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        json.dumps,
        lambda entries: json.dumps({"size": [640, 480], "data": entries}),
        lambda entries: json.dumps({"note": "[{", "frames": entries, "end": []}, indent=1),
        lambda entries: "".join(json.dumps(entry) + "\n" for entry in entries),
    ],
)
def test_json_frames(path, entry, text):
    assert_reads(save(path, text([entry(int(time), body) for time, body in zip(MS, bodies(), strict=True)])))


def test_json_frames_with_nobody_with_two_and_at_a_stated_rate(path):
    frames = [
        [body.tolist(), (body + np.array([1, 0, 0])).tolist()][: n % 3] for n, body in enumerate(bodies())
    ]
    found = read(save(path, json.dumps({"fps": 10, "frames": frames})))
    assert [(frame.time, len(frame.people)) for frame in found] == [(n / 10, n % 3) for n in range(12)]


def test_numbered_joints_in_another_order_name_their_layout(path):
    joints = laid_out(bodies(), LAYOUTS["nite"])
    with pytest.raises(KinactError, match="layout=nite"):
        read(save(path, json.dumps(joints.tolist())))
    assert_reads(path, to_skeleton(joints, "nite"), layout="nite")


@pytest.mark.parametrize("layout", ["kinect1", "kinect2", "azure", "openni", "nite", "kard"])
@pytest.mark.parametrize(("timed", "extra"), [(False, []), (True, [2]), (True, [0.3, -0.1, 0.5, 0.8, 2])])
@pytest.mark.parametrize("per_joint", [False, True])
def test_numbers_without_a_header_are_refused_with_the_layout_that_reads_them(
    path, layout, timed, extra, per_joint
):
    joints, rows = laid_out(bodies(), LAYOUTS[layout]), []
    for time, body in zip(MS, joints, strict=True):
        lines = [cells([*point, *extra]) for point in body]
        rows += [[time] * timed + line for line in (lines if per_joint else [np.ravel(lines).tolist()])]
    assert_reads(path, to_skeleton(joints, layout), **advice(save(path, [["Take 1"], [], *rows])))


def test_a_table_without_a_header_may_begin_with_nobody_in_view(path):
    _, *rows = table()
    rows[0][1:], rows[1][1:] = [""] * 60, ["NaN"] * 60
    assert [len(frame.people) for frame in read(save(path, rows), layout="time,kinect1")] == [0] * 2 + [
        1
    ] * 10


def test_a_layout_that_does_not_fit_is_refused(path):
    save(path, [cells(body) for body in laid_out(bodies(), LAYOUTS["kard"])], " ")
    assert advice(path, layout="time,kinect2") == {"layout": "kard:xyz"}
    with pytest.raises(KinactError, match="layout=kard"):
        read(path, layout="nite")


def test_a_kinects_joints_line_by_line_do_not_pass_for_msr_action3d(path):
    save(path, "".join(samples.words(point, 2) for body in bodies() for point in body))
    with pytest.raises(KinactError, match="layout=kinect1"):
        read(path)
    assert_reads(path, layout="kinect1:xyzs")


def test_mere_numbers_in_a_folder_count_only_with_a_layout(tmp_path):
    path = save(tmp_path / "a.txt", [cells(body) for body in bodies()], " ")
    assert find_recordings(tmp_path) == []
    assert find_recordings(tmp_path, ReadOptions(layout="kinect1")) == [path]


def test_an_empty_last_column_is_missing_and_not_zero(path):
    header, *rows = table()
    frames = read(save(path, [header, *([*row[:-1], ""] for row in rows)]))
    assert all(np.isnan(frame.people[0].joints[-1, -1]) for frame in frames)


def test_a_short_row_and_a_long_one_do_not_make_up_for_each_other(path):
    rows = table()
    rows[6].append(rows[5].pop())
    with pytest.raises(KinactError, match="line 6 has 60 cells"):
        read(save(path, rows))
