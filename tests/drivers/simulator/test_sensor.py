"""The simulator's stereo camera."""

import numpy as np
import pytest

from kinact.drivers.simulator.sensor import SENSORS

STEREO = SENSORS["realsense"]


def measure(true, seed=0):
    owners = (true < true.max()).astype(np.uint8)
    return STEREO.measure(true, owners, np.random.default_rng(seed))[0] / 1000


def wall(distance):
    return np.full(STEREO.shape, distance, np.float32)


@pytest.mark.parametrize("distance", [1, 2, 4])
def test_the_error_grows_with_the_square_of_the_distance(distance):
    depth = measure(wall(distance))
    expected = distance**2 * STEREO.matching_error / (STEREO.intrinsics.fx * STEREO.baseline)
    assert depth[depth > 0].std() == pytest.approx(expected, rel=0.15)
    assert np.median(depth[depth > 0]) == pytest.approx(distance, rel=0.01)


def test_the_noise_comes_in_waves_of_which_half_stand_still():
    first, second = (measure(wall(3), seed)[:, :800] for seed in (0, 1))
    seen = (first > 0) & (second > 0)
    assert np.corrcoef(first[seen], second[seen])[0, 1] == pytest.approx(0.5, abs=0.1)
    neighbours = seen[:, 3:] & seen[:, :-3]
    assert np.corrcoef(first[:, 3:][neighbours], first[:, :-3][neighbours])[0, 1] > 0.8


def test_edges_slope_and_one_side_is_blind():
    true = wall(4)
    true[100:400, 300:400] = 2
    depth = measure(true)
    assert 0.1 < ((depth > 2.3) & (depth < 3.5))[100:400, 290:310].any(axis=1).mean() < 0.9
    assert not depth[:, -5:].any() and depth[:, :5].mean() > 3.9
