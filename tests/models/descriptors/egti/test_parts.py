"""The pure functions: cloud, projection, GTI, sampling, Radon transform and words."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.filters import threshold_otsu
from skimage.transform import radon

from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.models.descriptors.egti import cloud, gti
from kinact.models.descriptors.egti.clips import LEVELS, level_descriptors
from kinact.models.descriptors.egti.projection import SIZE, clip_maps, project
from kinact.models.descriptors.egti.radon import ANGLES, LENGTH, describe, radon_matrix
from kinact.models.descriptors.egti.words import GAMMA, Vocabulary, chi2_map
from tests.models.descriptors.egti.figures import cloud_of, cut_out, performed, track_of

LENS = Intrinsics(500, 500, 320, 240)
seeds = st.integers(0, 2**32)


@given(st.integers(0, 200), st.integers(0, 300), st.integers(4, 280), st.integers(4, 340))
def test_a_cloud_is_a_bounded_sample_of_the_persons_own_pixels(top, left, height, width):
    depth = np.full((480, 640), 4000, np.uint16)
    depth[top : top + height, left : left + width] = 2000
    points = cloud_of(cut_out(depth, LENS, pixels=depth == 2000))
    assert min(height * width, cloud.MAX_POINTS / 5) <= len(points) < 1.3 * cloud.MAX_POINTS
    assert points.dtype == np.float32
    assert np.allclose(points[:, 2], 2)
    u, v = LENS.project(points).round().astype(int).T
    assert (depth[v, u] == 2000).all()


def test_a_mask_without_readings_gives_no_cloud():
    person = Person(1, mask=Mask(0, 0, np.ones((50, 50), bool)))
    assert cloud.person_cloud(Frame(0, (person,), np.zeros((480, 640), np.uint16), LENS), person) is None


def test_each_view_shows_a_point_in_its_place_and_nearer_is_brighter():
    maps = project(np.array([[4.5], [10.5], [20.5]], np.float32) / SIZE, 1.0)
    assert [np.unravel_index(view.argmax(), view.shape) for view in maps] == [(10, 4), (10, 20), (20, 4)]
    assert project(np.array([[4.5], [10.5], [2.5]], np.float32) / SIZE, 1.0)[0].max() > maps[0].max()


def test_clip_maps_ignore_the_unit_and_the_place_in_the_image():
    clouds = track_of(performed("wave")).clouds
    moved = [0.2 * (points + np.outer(points[:, 2], np.float32([0.2, 0.1, 0]))) for points in clouds]
    # Rounding moves a row of pixels that lies just on the border of a cell, which is too faint to be motion.
    assert np.count_nonzero(gti.ternary(clip_maps(moved), clip_maps(clouds))) < 0.02 * clip_maps(clouds).size


def test_walking_sideways_does_not_stretch_the_box():
    first = track_of(performed("wave")).clouds[0]
    maps = clip_maps([first + np.outer(first[:, 2], np.float32([0.03 * i, 0, 0])) for i in range(30)])
    assert (maps[:, 0] > 0).any(axis=1).sum(axis=1).min() > SIZE / 2
    assert np.count_nonzero(gti.ternary(maps[-2], maps[-1])) < 10


@given(seeds)
def test_a_gti_is_the_sign_beyond_otsus_threshold_and_flips_with_time(seed):
    before, after = np.random.default_rng(seed).integers(0, 256, (2, 3, 16, 16), np.uint8)
    image = gti.ternary(before, after)
    for view, change in zip(image, after.astype(int) - before, strict=True):
        assert np.array_equal(view, np.sign(change) * (np.abs(change) > threshold_otsu(np.abs(change))))
    assert np.array_equal(gti.ternary(after, before), -image)


def test_faint_noise_is_no_motion():
    before, after = np.random.default_rng(0).integers(100, 100 + gti.FLOOR, (2, 3, SIZE, SIZE), np.uint8)
    assert not gti.ternary(before, after).any()


def test_sampling_takes_the_first_frame_past_each_step_and_both_ends():
    assert gti.sample_by_energy(np.array([0, 0, 1, 4, 5, 11, 12, 12]), 5).tolist() == [0, 3, 5, 5, 7]


def test_pauses_change_no_level():
    maps = clip_maps(track_of(performed("punch")).clouds)
    halting = np.repeat(maps, np.random.default_rng(0).integers(1, 5, len(maps)), axis=0)
    for count, one, other in zip(LEVELS, level_descriptors(maps), level_descriptors(halting), strict=True):
        assert one.shape == (count - 1, LENGTH)
        assert np.array_equal(one, other)


@pytest.mark.parametrize("size", [SIZE, 21])
def test_the_radon_transform_agrees_with_scikit_image(size):
    image = np.zeros((size, size))
    image[3:9, 12:19] = image[10:20, 4:8] = 1
    ours = radon_matrix(size) @ image.ravel()
    theirs = radon(image, np.arange(1, ANGLES + 1) * 180 / ANGLES, circle=False).T
    assert np.allclose(ours.sum(axis=1), image.sum())
    # The two interpolate differently along oblique lines, and not at all along the axes.
    assert np.allclose(ours[[2, 5]], theirs[[2, 5]])
    assert np.abs(ours - theirs).max() < 0.05 * theirs.max()


def test_reversing_time_swaps_a_descriptors_halves():
    images = np.random.default_rng(0).integers(-1, 2, (2, 3, SIZE, SIZE), np.int8)
    forward, backward = (describe(gtis).reshape(2, 3, 2, -1) for gtis in (images, -images))
    assert np.allclose(forward, backward[:, :, ::-1])
    assert not np.allclose(forward, backward)


@given(seeds)
def test_the_feature_map_gives_the_homogeneous_chi2_kernel(seed):
    x, y = np.random.default_rng(seed).dirichlet(np.full(200, 2), 2)
    exact = np.sum((x * y) ** (GAMMA / 2) * 2 * np.sqrt(x * y) / (x + y))
    assert chi2_map(x) @ chi2_map(y) == pytest.approx(exact, rel=0.1)


def test_words_keep_clusters_apart_and_a_bag_sums_to_one():
    rng = np.random.default_rng(0)
    clusters = (rng.normal(0, 1, (3, 1, 60)) + rng.normal(0, 0.1, (3, 50, 60))).astype(np.float32)
    vocabulary = Vocabulary.fit(clusters.reshape(-1, 60), 20, rng)
    bags = np.array([vocabulary.bag(cluster) for cluster in clusters])
    assert np.allclose(bags.sum(axis=1), 1)
    assert np.count_nonzero(bags, axis=0).max() == 1
    assert (vocabulary.votes(clusters[0], inverse_temperature=1e6).max(axis=1) > 0.99).all()
    assert not vocabulary.bag(clusters[0, :0]).any()


def test_a_vocabulary_of_identical_descriptors_has_one_word():
    vocabulary = Vocabulary.fit(np.ones((30, LENGTH), np.float32), 1000, np.random.default_rng(0))
    assert vocabulary.bag(np.zeros((2, LENGTH), np.float32)).tolist() == [1]
