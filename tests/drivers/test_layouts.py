import numpy as np
import pytest

from kinact.drivers.layouts import LAYOUTS, likely_layout, to_skeleton
from kinact.drivers.skeleton import ELBOW_LEFT, HAND_LEFT, JOINT_NAMES, WRIST_LEFT
from tests.drivers.formats import samples
from tests.drivers.formats.samples import bodies, laid_out


@pytest.mark.parametrize("names", [JOINT_NAMES, samples.KINECT2, samples.AZURE], ids=len)
def test_a_kinects_joints_are_picked_exactly(names):
    np.testing.assert_allclose(to_skeleton(laid_out(bodies(), names)), bodies(), atol=1e-6)
    assert to_skeleton(laid_out(bodies(), names)[0].tolist()).shape == (20, 3)


@pytest.mark.parametrize("names", [samples.OPENNI, samples.MEDIAPIPE], ids=len)
def test_joints_that_a_tracker_lacks_land_near_the_real_ones(names):
    errors = np.linalg.norm(to_skeleton(laid_out(bodies(), names)) - bodies(), axis=2)
    assert errors.max() < 0.15 and errors.mean() < 0.02


@pytest.mark.parametrize("missing", [0, np.nan])
def test_a_joint_that_is_made_of_a_missing_one_is_missing(missing):
    joints = laid_out(bodies(), samples.OPENNI)[0]
    joints[samples.OPENNI.index("ElbowLeft")] = missing
    lost = np.flatnonzero(np.isnan(to_skeleton(joints)).any(axis=1)).tolist()
    assert lost == [ELBOW_LEFT, WRIST_LEFT] and HAND_LEFT not in lost


@pytest.mark.parametrize("layout", ["openni", "nite", "kard", "kinect1", "msr"])
def test_the_order_of_joints_shows_in_the_body(layout):
    assert likely_layout(laid_out(bodies(), LAYOUTS[layout])) == layout


@pytest.mark.parametrize(
    ("shape", "layout"), [((17, 3), None), ((3, 20), None), ((60,), None), ((20, 3), "azure")]
)
def test_another_shape_is_named(shape, layout):
    with pytest.raises(ValueError, match=rf"J = .*not \({shape[0]},"):
        to_skeleton(np.ones(shape), layout)
