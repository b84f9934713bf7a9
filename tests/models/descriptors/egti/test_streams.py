"""The incremental form, and both descriptors."""

import numpy as np
import pytest

from kinact.drivers.simulator.performer import motion
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.descriptors.egti.bag_of_words import Egti
from kinact.models.descriptors.egti.ordered_words import BodyEgti
from kinact.models.descriptors.egti.windows import steps_of
from kinact.models.track import RATE, Track
from tests.models.descriptors.egti.figures import cloud_of, cut_out, performed, track_of

ACTIONS = ("wave", "kick", "squat")


@pytest.fixture(scope="module", params=[Egti, BodyEgti])
def descriptor(request):
    return request.param.fit([track_of(performed(action)) for action in ACTIONS], np.random.default_rng(0))


def last_vector(descriptor, track):
    stream = descriptor.stream()
    return [stream.push(time, cloud) for time, cloud in zip(track.times, track.clouds, strict=True)][-1]


@pytest.mark.parametrize(
    ("name", "distance"),
    [("kinect1", 2.0), ("kinect1", 4.0), ("kinect2", 2.0), ("kinect2", 4.0), ("realsense", 2.0)],
)
def test_standing_still_in_sensor_noise_makes_no_words(name, distance):
    pose = motion("stand", np.random.default_rng(0))[0]
    pose -= (pose[0, 0], 0, pose[0, 2] - distance)
    renderer = Renderer(SENSORS[name], Room(), Camera(1.0, 0.0, 0.0))
    images = (renderer.render([(pose, Build())]) for _ in range(40))
    clouds = [
        cloud_of(cut_out(depth, SENSORS[name].intrinsics, pixels=owner == 1)) for depth, owner in images
    ]
    assert not np.array_equal(clouds[0], clouds[1])
    assert steps_of(clouds)[1] == []


def test_words_stop_when_the_person_has_sat_down():
    clouds = track_of(performed("sit_down")).clouds
    indices = steps_of(clouds + clouds[-1:] * 200)[0]
    assert len(indices) > 5
    assert indices[-1] <= len(clouds)


def test_a_stream_gives_the_windows_that_training_sees(descriptor):
    clouds = [cloud for action in ACTIONS * 2 for cloud in track_of(performed(action, 1)).clouds]
    track = Track(np.arange(len(clouds)) / 15, None, clouds).on_ticks()
    at = np.flatnonzero([cloud is not None for cloud in track.clouds])
    stream = descriptor.stream()
    live = [stream.push(track.times[tick], track.clouds[tick]) for tick in at]
    assert at[-1] > 2 * descriptor.readout.reach
    assert np.allclose(live, descriptor.windows(track, at), atol=2e-3)


def test_words_leave_the_windows_and_nothing_drifts(descriptor):
    clouds = track_of(performed("kick")).clouds
    clouds += clouds[-1:] * 50
    stream, start = descriptor.stream(), 90 * 86400.0
    vectors = np.array([stream.push(start + i / 15, cloud) for i, cloud in enumerate(clouds * 6)])
    words = vectors.reshape(6, len(clouds), -1)[..., : 2 * descriptor.width]
    assert words[:, len(clouds) - 50].any(axis=1).all()
    assert words[:, -1].max() < 1e-4


@pytest.mark.parametrize(
    ("width", "fps", "unit"), [(200, 8, 1), (200, RATE, 1), (480, 15, 1), (200, 15, 0.2)]
)
def test_rate_resolution_and_unit_matter_less_than_the_action(descriptor, width, fps, unit):
    usual = [last_vector(descriptor, track_of(performed(action))) for action in ACTIONS]
    for index, action in enumerate(ACTIONS):
        track = track_of(performed(action, 0, width, fps))
        vector = last_vector(descriptor, Track(track.times, None, [unit * cloud for cloud in track.clouds]))
        assert np.linalg.norm(usual - vector, axis=1).argmin() == index


def test_degenerate_clips_give_finite_vectors(descriptor):
    whole = track_of(performed("wave"))
    for clouds in (
        whole.clouds[:1],
        [None, whole.clouds[0], None],
        [None],
        [np.ones((16, 3), np.float32)] * 3,
    ):
        track = Track(np.arange(len(clouds)) / RATE, None, clouds)
        assert descriptor.clip(track).shape == descriptor.clip(whole).shape
        assert np.isfinite(descriptor.clip(track)).all()
        assert np.isfinite(descriptor.windows(track, np.arange(len(clouds)))).all()


@pytest.mark.parametrize("kind", [Egti, BodyEgti])
def test_clips_in_which_nothing_moves_can_be_fitted(kind):
    track = track_of(performed("wave")[:1])
    assert np.isfinite(kind.fit([track], np.random.default_rng(0)).clip(track)).all()


def test_words_that_do_not_fit_their_axes_are_refused(descriptor):
    with pytest.raises(ValueError, match="stream words"):
        type(descriptor)(**descriptor.arrays() | {"stream_words": np.zeros((5, 3), np.float32)})
