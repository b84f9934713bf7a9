import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.simulator.performer import motion
from kinact.models.descriptors.mtg.body import lengths
from kinact.models.descriptors.mtg.bones import ARMS, LEGS, mirrored, rotation, to_bones, unit
from kinact.models.recognition.side import side
from kinact.models.training.augmentation import idle_limbs, mix_limbs


def performed(action, seed=0):
    """With the right hand, where one leads."""
    joints = motion(action, np.random.default_rng(seed))
    return mirrored(joints) if side(joints, "arms") == "left" else joints


@pytest.mark.parametrize(
    ("action", "leading", "idle"),
    [
        ("wave", "arms", [[ARMS[0]], LEGS]),
        ("clap", "arms", [LEGS]),
        ("kick", "legs", [ARMS]),
        ("bow", None, []),
    ],
)
def test_only_limbs_that_take_no_part_are_idle(action, leading, idle):
    assert idle_limbs(performed(action), leading) == idle


def test_an_arm_that_is_kept_up_takes_part_though_it_is_still():
    wave, held = performed("wave"), performed("arms_out")
    bones = to_bones(held[len(held) // 2])[ARMS[0]]
    wave[:, ARMS[0]] = wave[:, [ARMS[0].start - 1]] + bones.cumsum(axis=0)
    assert idle_limbs(wave, "arms") == [LEGS]


@given(st.integers(0, 1000), st.floats(-3, 3), st.floats(0.5, 1.5))
def test_a_mixed_limb_keeps_its_length_and_follows_a_donor_of_any_build_and_heading(seed, heading, size):
    joints = performed("wave", seed)
    donor = joints.copy()
    donor[:, ARMS[0]] += 0.2
    mixed = mix_limbs(joints, size * donor @ rotation(np.array([0, heading, 0])), [ARMS[0]], 1.0)
    assert np.allclose(np.delete(mixed - joints, ARMS[0], axis=1), 0, atol=1e-4)
    assert np.allclose(lengths(to_bones(mixed)), lengths(to_bones(joints)), atol=1e-3)
    assert np.allclose(unit(to_bones(mixed))[:, ARMS[0]], unit(to_bones(donor))[:, ARMS[0]], atol=1e-2)
