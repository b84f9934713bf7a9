from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinact.drivers.formats import open_recording
from kinact.drivers.orientation import Axes, Orientation, find_orientation
from kinact.drivers.skeleton import MIRRORED
from tests.drivers.formats.samples import bodies, in_axes

EVERY = [Axes(order, signs) for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]


def turned(axes, degrees):
    """The bodies, turned about their hips."""
    joints, hips = bodies(40), bodies(40)[0, 0]
    return (joints - hips) @ Rotation.from_euler(axes, degrees, degrees=True).as_matrix().T + hips


@pytest.mark.parametrize("axes", [axes for axes in EVERY if axes != Axes().mirrored()], ids=str)
def test_any_axes_are_found(axes):
    found = find_orientation(in_axes(bodies(), axes))
    assert (found.axes, found.sides_exchanged) == (axes, False)
    assert found.may_be_lying == (axes.order == (1, 0, 2) and axes.signs[2] == 1)
    assert Axes.parse(str(axes)) == axes


def test_exchanged_sides_and_a_reversed_x_are_mirror_images():
    assert find_orientation(bodies()[:, MIRRORED]) == Orientation(sides_exchanged=True)
    assert find_orientation(bodies() * [-1, 1, 1]) == Orientation(sides_exchanged=True)


@pytest.mark.parametrize(
    "joints",
    [
        turned("y", 180),
        turned("y", 180)[:, MIRRORED],
        turned("y", 90),
        turned("x", 90),
        turned("x", -90),
        turned("yz", [90, 90]),
        np.concatenate([bodies(4), turned("z", 90)]),
        np.zeros((3, 20, 3)),
        np.full((3, 20, 3), np.nan),
    ],
    ids=[
        "back",
        "back, as a Kinect names it",
        "side-on",
        "supine",
        "prone",
        "supine across",
        "fall",
        "zeros",
        "nan",
    ],
)
def test_people_may_turn_fall_and_lie_down(joints):
    assert find_orientation(joints) == Orientation()


@pytest.mark.parametrize("text", ["", "x,y", "x,x,z", "x,y,z,w", "up"])
def test_axes_that_are_none(text):
    with pytest.raises(ValueError, match="as in x,z,y"):
        Axes.parse(text)


@pytest.mark.parametrize(
    "pattern", ["smartfall/fall_*/s4[46]_*.csv", "msr-daily/l[ai]*/*.csv", "walking/*/s0[12]*.csv"]
)
def test_real_people_who_fall_lie_and_walk_away_are_in_our_axes(data, pattern):
    paths = sorted(data.glob(pattern))
    assert paths
    for path in paths:
        recording = open_recording(path)
        joints = np.array([person.joints for frame in recording.frames() for person in frame.people])
        assert find_orientation(joints) == Orientation() and "kinect axes" in recording.notes["positions"]
