"""The simulator's depth images."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics
from kinact.drivers.sensors.optics import TYPICAL
from kinact.drivers.simulator.performer import motion
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build, draw_capsules
from kinact.drivers.simulator.room import Box, Camera, Room
from kinact.drivers.simulator.sensor import SENSORS

LENS = Intrinsics(100, 100, 60, 50)


def points_of(depth, lens, where):
    v, u = np.nonzero(where)
    return lens.unproject(u, v, depth[v, u])


def standing(x, z):
    joints = motion("stand", np.random.default_rng(0))[0]
    return joints - joints[0] * (1, 0, 1) + (x, 0, z)


@given(st.integers(0, 10_000))
def test_a_capsule_is_drawn_one_radius_from_its_axis(seed):
    a, b = np.random.default_rng(seed).uniform((-0.3, -0.3, 2), (0.3, 0.3, 3), (2, 3))
    depth = np.full((100, 120), np.inf, np.float32)
    draw_capsules(depth, np.array([[*a, *b, 0.1]]), LENS)
    points = points_of(depth, LENS, np.isfinite(depth))
    along = ((points - a) @ (b - a) / np.sum((b - a) ** 2)).clip(0, 1)
    assert np.linalg.norm(points - a - along[:, None] * (b - a), axis=1) == pytest.approx(0.1, abs=0.015)
    assert depth.min() == pytest.approx(min(a[2], b[2]) - 0.1, abs=0.01)


@given(st.floats(0.5, 2.0), st.floats(0, 40), st.floats(-10, 10))
@example(1.0, 0.0, 1e-38)
def test_floor_and_furniture_lie_where_the_room_says(height, tilt, roll):
    camera = Camera(height, tilt, roll)
    depth = Room(boxes=(Box((0, 0.2, 3), (1, 0.4, 1)),)).draw(camera, LENS, (100, 120))
    x, y, z = camera.to_room(points_of(depth, LENS, depth > 0)).T
    assert y.min() == pytest.approx(0, abs=1e-3)
    assert np.all(y[(abs(x) < 0.49) & (abs(z - 3) < 0.49) & (y < 2)] == pytest.approx(0.4, abs=1e-3))


def test_a_rounded_box_is_an_ellipsoid():
    depth = Room(boxes=(Box((0.2, 1, 2), (0.4, 0.8, 0.6), rounded=True),)).draw(Camera(), LENS, (100, 120))
    points = points_of(depth, LENS, depth < 2.1)
    radii = np.linalg.norm((points[abs(points[:, 1]) < 0.9] - (0.2, 0, 2)) / (0.2, 0.4, 0.3), axis=1)
    assert len(radii) > 500 and radii == pytest.approx(1, abs=1e-3)


def test_a_blind_flickers_but_not_the_person_before_it():
    room = Room(boxes=(Box((0, 1.5, 3.5), (3, 1, 0.03), loss=0.5),))
    renderer = Renderer(SENSORS["kinect1"], room, Camera())
    (depth, owners), (again, _) = (renderer.render([(standing(0, 2.5), Build())]) for _ in range(2))
    blind = np.s_[100:220, 100:220]
    assert 0.35 < np.mean(depth[blind] == 0) < 0.65
    assert 0.1 < np.mean((depth[blind] == 0) != (again[blind] == 0)) < 0.4
    assert np.mean(owners[150:220, 305:335]) > 0.95


@pytest.mark.parametrize("name", SENSORS)
def test_each_pixel_belongs_to_the_nearest_body(name):
    sensor, near, far = SENSORS[name], standing(0, 2.4), standing(0.4, 3.4)
    depth, owners = Renderer(sensor, Room.random(1), Camera()).render([(near, Build()), (far, Build())])
    assert depth.shape == sensor.shape and depth.dtype == np.uint16
    for owner, joints in enumerate((near, far), start=1):
        assert np.median(depth[owners == owner]) / 1000 == pytest.approx(joints[sk.SPINE, 2] - 0.08, abs=0.08)
    assert not owners[depth == 0].any()


def test_a_kinect1_has_real_steps_flicker_and_a_shadow_on_one_side():
    renderer = Renderer(SENSORS["kinect1"], Room(), Camera())
    (depth, owners), (again, _) = (renderer.render([(standing(0, 2), Build())]) for _ in range(2))
    values = np.unique(depth[depth > 0])
    assert TYPICAL.to_mm(TYPICAL.to_raw(values)) == pytest.approx(values, rel=0.003)
    assert np.diff(values[values > 4000]).min() > 40
    assert 0.02 < (depth != again).mean() < 0.6
    columns = np.flatnonzero(owners[200])
    assert (depth[200, columns[0] - 12 : columns[0]] == 0).sum() < 5
    assert (depth[200, columns[-1] : columns[-1] + 12] == 0).sum() > 7
