import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.simulator.performer import motion
from kinact.models.descriptors.mtg import bones
from kinact.models.descriptors.mtg.body_frame import BodyMtg
from kinact.models.descriptors.mtg.camera_frame import Mtg
from kinact.models.descriptors.mtg.limb_motion import LimbMotion
from kinact.models.descriptors.running import Readout, RunningSums, Ticker
from kinact.models.track import Track
from tests.models.simulated import streamed

seeds = st.integers(0, 2**32 - 1)


def on_ticks(joints):
    return Track(np.arange(len(joints)) / 30, joints)


@given(seeds, st.integers(1, 12), st.integers(1, 80))
def test_running_sums_apply_their_kernels_to_the_past(seed, length, count):
    rng = np.random.default_rng(seed)
    kernels, rows = rng.normal(size=(3, length)), rng.normal(size=(count, 2))
    sums = RunningSums(Readout(kernels))
    *_, last = map(sums.push, rows)
    expected = kernels @ rows[np.maximum(count - 1 - np.arange(length), 0)]
    assert np.allclose(last, expected)
    assert np.allclose(Readout(kernels).over(rows, np.array([count - 1]))[0], expected)


@given(seeds, st.sampled_from([8, 10, 15, 25, 30, 60]))
def test_ticks_keep_time_with_any_frame_rate_and_jitter(seed, fps):
    times = np.arange(10 * fps) / fps + np.random.default_rng(seed).uniform(0, 0.008, 10 * fps)
    ticker = Ticker()
    counts = [len(ticker.ticks(time, np.zeros(1))) for time in times]
    assert sum(counts) == pytest.approx(30 * times[-1], rel=0.06)
    assert fps != 30 or set(counts) == {1}


@pytest.mark.parametrize("kind", [Mtg, BodyMtg, LimbMotion])
def test_training_sees_the_same_windows_as_the_engine(kind):
    rng = np.random.default_rng(0)
    track = on_ticks(np.concatenate([motion(name, rng) for name in ("wave", "walk", "kick")]))
    live = streamed(kind(), track.times, track.joints)
    assert np.allclose(live, kind().windows(track, np.arange(len(live))), atol=1e-4)


@given(seeds, st.sampled_from([Mtg, BodyMtg, LimbMotion]), st.sampled_from([12, 30, 50]), st.integers(2, 150))
def test_blocks_of_several_people_give_the_vectors_of_single_frames(seed, kind, fps, size):
    rng, descriptor = np.random.default_rng(seed), kind()
    people = [motion(name, rng)[:45] for name in ("wave", "walk")]
    times, streams = np.arange(45) / fps, [descriptor.stream(), descriptor.stream()]
    pushed = [(s, s.push(t, p[i])) for i, t in enumerate(times) for s, p in zip(streams, people, strict=True)]
    pushed = [pair for pair in pushed if pair[1]]
    together = np.concatenate([descriptor.vectors(pushed[i : i + size]) for i in range(0, len(pushed), size)])
    for index, joints in enumerate(people):
        assert np.allclose(together[index::2], streamed(descriptor, times, joints), atol=1e-4)


@given(seeds, st.floats(0.5, 1.3))
def test_the_default_descriptor_ignores_size_and_place(seed, size):
    rng = np.random.default_rng(seed)
    joints = motion("throw", rng).astype(float)
    moved = size * joints + rng.normal(size=3)
    first, second = (LimbMotion().windows(on_ticks(j), np.array([20, len(j) - 1])) for j in (joints, moved))
    # A vote on the border of two bins may change sides.
    assert np.mean(np.abs(first - second) < 1e-3) > 0.99


@pytest.mark.parametrize("kind", [Mtg, BodyMtg, LimbMotion])
def test_a_collapsed_skeleton_gives_finite_vectors(kind):
    joints = np.ones((3, 20, 3), np.float32)
    assert np.isfinite(streamed(kind(), [0], joints[:1])).all()
    assert np.isfinite(kind().clip(on_ticks(joints))).all()


@given(seeds)
def test_bones_and_mirrors_are_reversible(seed):
    joints = motion("punch", np.random.default_rng(seed))
    assert np.allclose(bones.to_joints(bones.to_bones(joints)), joints, atol=1e-5)
    assert np.array_equal(bones.mirrored(bones.mirrored(joints)), joints)
