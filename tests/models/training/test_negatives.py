import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers import skeleton as s
from kinact.drivers.simulator.performer import motion
from kinact.models.descriptors.mtg.body import lengths
from kinact.models.descriptors.mtg.bones import rotation, to_bones
from kinact.models.training.ordinary import TICKS, OrdinaryMotion, decode, encode
from kinact.models.training.similarity import SAMPLES, nearest_stretch

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.floats(-3, 3))
def test_a_motion_survives_its_encoding_whatever_its_heading(seed, heading):
    joints = motion("throw", np.random.default_rng(seed))[:TICKS]
    joints = np.pad(joints, ((0, TICKS - len(joints)), (0, 0), (0, 0)), "edge")
    vector = encode(joints)
    assert np.allclose(encode(joints @ rotation(np.array([0, heading, 0]))), vector, atol=1e-3)
    reach = (lengths(j[:, s.WRIST_RIGHT] - j[:, s.HEAD]) for j in (joints, decode(vector, joints[0])))
    assert np.median(np.abs(next(reach) - next(reach))) < 0.04


def test_ordinary_motion_is_performed_by_the_given_body():
    rng = np.random.default_rng(0)
    pose = 0.6 * motion("stand", rng)[0]
    made = np.array(list(OrdinaryMotion.load().samples([pose] * 50, rng)))
    assert np.allclose(lengths(to_bones(made))[..., 1:], lengths(to_bones(pose))[1:], atol=0.01)
    assert np.ptp(made[:, :, s.HAND_RIGHT] - made[:, :, s.HEAD], axis=1).max() > 0.3


@given(seeds)
def test_a_signature_is_found_at_any_pace_within_a_path_but_not_backwards(seed):
    rng = np.random.default_rng(seed)
    signature = rng.normal(size=(SAMPLES, 4, 3))
    within = np.concatenate(
        [rng.normal(size=(5, 4, 3)), signature.repeat(rng.integers(1, 4, SAMPLES), axis=0)]
    )
    (forwards,), (backwards,) = nearest_stretch(np.stack([within, within[::-1]]), signature[None])
    assert forwards < 0.01 < 1 < backwards
