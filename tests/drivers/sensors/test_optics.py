import numpy as np
import pytest

from kinact.drivers.sensors.optics import KINECT1, RAW_INVALID, TYPICAL


def test_raw_values_become_libfreenects_millimetres():
    raw = np.array([500, 700, 800, 900, 1000, 1055, 1090, RAW_INVALID, 65535], np.uint16)
    assert TYPICAL.to_mm(raw).tolist() == [586, 887, 1193, 1824, 3864, 0, 0, 0, 0]
    assert KINECT1.fx == pytest.approx(575.8, abs=0.05)


def test_the_inverse_comes_within_half_a_step():
    depth = np.arange(500, 4001)
    error = np.abs(TYPICAL.to_mm(TYPICAL.to_raw(depth)) - depth)
    assert error[depth <= 2000].max() <= 7 and error.max() <= 24
    assert TYPICAL.to_raw(np.array([0], np.uint16)) == RAW_INVALID
