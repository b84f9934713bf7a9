"""Sensors that are mounted on their side or upside down."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.frame import Frame, Intrinsics
from kinact.drivers.rotation import ROTATIONS, upright
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from tests.drivers.live import take


@given(st.sampled_from(ROTATIONS), st.integers(0, 29), st.integers(0, 39))
def test_each_pixel_lands_where_its_point_is_in_the_room(rotation, row, column):
    depth, lens = np.zeros((30, 40), np.uint16), Intrinsics(50, 55, 17.5, 16)
    depth[row, column] = 2000
    seen = lens.unproject(np.array(column), np.array(row), np.array(2.0))
    # +x is the sensor's left. Turned clockwise as seen from behind, its left points up and its top to the right.
    cos, sin = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    truth = seen[0] * np.array([cos, sin, 0]) + seen[1] * np.array([-sin, cos, 0]) + (0, 0, 2)
    frame = upright(Frame(0, (), depth, lens), rotation)
    ((v, u),) = np.argwhere(frame.depth)
    assert frame.intrinsics.unproject(u, v, np.array(2.0)) == pytest.approx(truth)


def test_a_turned_sdk_delivers_its_depth_without_its_bodies(kinect):
    with Supervisor([Sdk2()], 30, 30, rotation=90) as source:
        (frame,) = take(source)
        assert source.inputs == {"depth"}
    assert (frame.depth.shape, frame.people, frame.segmented) == ((512, 424), (), False)
