"""Examples, as the tracker sees them when they are performed again."""

import numpy as np

from kinact.drivers import skeleton as s
from kinact.models.training.examples import Example
from tests.models.simulated import track_of
from tools.tracked_examples import tracked


def test_a_tracked_example_shows_the_same_motion_at_the_same_time():
    example = Example.clip("a wave", track_of(["wave"]), "wave")
    copy = tracked.func(example)
    true, seen = example.track.sample(copy.track.times).skeleton, copy.track.skeleton
    heights = [joints[:, s.HAND_RIGHT, 1] - joints[:, s.HIP_CENTER, 1] for joints in (true, seen)]
    assert copy.spans == example.spans
    assert 0.002 < np.median(np.abs(heights[0] - heights[1])) < 0.1
