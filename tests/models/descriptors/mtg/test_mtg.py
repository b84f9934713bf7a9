from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinact.models.descriptors.mtg import camera_frame, histograms

seeds = st.integers(0, 2**32 - 1)


def wandering(seed, frames, joints=20):
    rng = np.random.default_rng(seed)
    return rng.normal(0, 0.5, (joints, 3)) + rng.normal(0, 0.02, (frames, joints, 3)).cumsum(axis=0)


def waving(seed, frames, joints=20):
    """Limbs that swing by up to 0.3 m at up to 2 Hz."""
    rng = np.random.default_rng(seed)
    hertz, phase, size = rng.uniform((0.2, 0, 0), (2, 7, 0.3), (joints, 3, 3)).transpose(2, 0, 1)
    return 2 + size * np.sin(2 * np.pi * hertz * np.arange(frames)[:, None, None] / 30 + phase)


def test_there_are_26_distinct_unit_directions():
    assert len(np.unique(histograms.DIRECTIONS.round(6), axis=0)) == 26
    assert np.allclose(np.linalg.norm(histograms.DIRECTIONS, axis=1), 1)


@given(seeds, st.integers(1, 30))
def test_the_histogram_follows_the_papers_equations(seed, joints):
    clip = wandering(seed, 6, joints)
    expected = np.zeros((joints, 26))
    for steps in np.diff(clip, axis=0):
        for joint, step in enumerate(steps):
            cosines = histograms.DIRECTIONS @ step / np.linalg.norm(step)
            for best in np.argsort(cosines)[-2:]:
                expected[joint, best] += np.linalg.norm(step) * cosines[best]
    assert np.allclose(histograms.trend(clip), expected)


@pytest.mark.parametrize("direction", histograms.DIRECTIONS)
def test_a_step_votes_for_two_bins_even_when_second_place_is_tied(direction):
    cast = histograms.votes(0.1 * direction)
    assert np.count_nonzero(cast) == 2
    assert cast.max() == pytest.approx(0.1)


def test_geometry_is_the_displacement_from_the_first_frame_relative_to_the_hip():
    clip = wandering(0, 9)
    relative = clip - clip[:, :1]
    assert np.allclose(histograms.geometry(clip, 5), (relative - relative[0])[::2])


@given(seeds, st.floats(0.3, 1000), st.integers(2, 40))
def test_the_descriptor_ignores_size_and_place(seed, scale, frames):
    clip = wandering(seed, frames, 15)
    assert np.allclose(
        camera_frame.describe(clip), camera_frame.describe(clip * scale + (3, -1, 2)), atol=1e-5
    )


@pytest.mark.parametrize("frames", [1, 2, 10])
def test_a_still_clip_is_described_by_zeros(frames):
    assert not camera_frame.describe(np.ones((frames, 20, 3))).any()


def sums_after(times, poses, lengths, samples):
    """The histograms and the displacements that a stream holds once it has taken the poses, in small blocks."""
    windows = camera_frame.Windows(lengths, samples)
    descriptor = camera_frame.Mtg(windows)
    stream = descriptor.stream()
    pushed = [(stream, stream.push(time, pose)) for time, pose in zip(times, poses, strict=True)]
    with patch.object(histograms, "combine", wraps=histograms.combine) as combine:
        for first in range(0, len(pushed), 25):
            descriptor.vectors(pushed[first : first + 25])
    return (part[-1] for part in combine.call_args.args[:2])


def assert_windows_match(times, clip, lengths, samples):
    trend, geometry = sums_after(times, clip, lengths, samples)
    geometry = geometry.reshape(len(lengths), samples, -1, 3)
    for index, length in enumerate(lengths):
        window = clip[-length - 1 :]
        assert np.allclose(trend[index], histograms.trend(window).ravel(), rtol=0, atol=1e-9)
        # The tolerance that docs/3dmtg.md states for straight lines in place of the spline.
        assert np.abs(geometry[index] - histograms.geometry(window, samples)).max() < 0.015


@given(seeds, st.lists(st.integers(4, 50), min_size=1, max_size=3), st.integers(51, 250), st.integers(2, 25))
def test_the_incremental_form_equals_the_clip_form(seed, lengths, frames, joints):
    clip = waving(seed, frames, joints)
    assert_windows_match(np.arange(frames) / 30, clip, lengths, 8)


def test_the_incremental_form_does_not_drift_after_a_year_of_motion():
    # 30 000 frames that travel as far as a restless year does, at the clock of a year's uptime.
    rush = np.random.default_rng(0).normal(0, 1000, (30_000, 4, 3))
    clip = np.concatenate([rush, waving(1, 200, 4)])
    assert_windows_match(3e7 + np.arange(len(clip)) / 30, clip, (15, 60), 8)


def test_half_the_frame_rate_gives_the_histogram_of_the_frames_that_came():
    clip = waving(2, 41)
    trend, _ = sums_after(np.arange(41) / 15, clip, (30,), 6)
    assert np.allclose(trend[0], histograms.trend(clip[-16:]).ravel())
