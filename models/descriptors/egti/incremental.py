"""E-GTI for a stream, where there is no whole clip to take a box or an energy from."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.egti.gti import FLOOR, ternary
from kinact.models.descriptors.egti.projection import project

#: The corner and the extent of the volume (across, down, away), in body radii: about half a metre for an adult.
CORNER = np.array([[-1.8], [-2.6], [-2.0]], np.float32)
EXTENT = np.array([[3.6], [4.8], [3.2]], np.float32)
#: Points further than this many radii from the body's upright axis hardly count in finding it.
TRUNK = 0.4
#: The share by which the radius follows at each step. It rests when the person does, or it would be motion.
RADIUS_FOLLOW = 0.015
#: How full a cell must be to be fully lit. It is more than for clips, as noise must make no step.
FULL = 0.85
#: One step of energy, in moving cells. It is more than a Kinect's noise moves, and less than a forearm covers.
STEP = 30
#: A sensor's noise grows with the square of the distance. Beyond this many radii, about 3 m for an adult, so
#: does the energy that it takes to be heard at all, up to so many steps.
NEAR, FAR_STEPS = 6.5, 3.0
#: The energy, in steps, between the two frames of each level's E-GTI.
LEVELS = (1, 5)
#: A frame counts for at most this many steps, so that a glitch does not outweigh an action.
MAX_STEPS = 4.0

_DOWNWARD = np.array([[1], [-1], [1]], np.float32)


class Step(NamedTuple):
    """The E-GTIs (levels, 3, SIZE, SIZE) that end at a frame, and the steps that it has passed."""

    gtis: NDArray
    weight: float


def centred(cloud: NDArray) -> tuple[NDArray, float, float]:
    """A cloud (N, 3) as points (3, N) about the trunk, across, down and away; its radius; and its distance.

    The radius is the root mean square distance from the middle, as seen from the front.
    """
    points = np.multiply(cloud.T, _DOWNWARD, order="C")
    middle = points.sum(axis=1, keepdims=True) / len(cloud)
    points -= middle
    squares = np.square(points)
    radius = max(float(squares[:2].sum()) / len(cloud), 1e-12) ** 0.5
    nearness = 1 / (np.square((squares[0] + squares[2]) / (TRUNK * radius) ** 2) + 1)
    points[::2] -= (points[::2] @ nearness / nearness.sum())[:, None]
    return points, radius, float(middle[2, 0])


class EnergySampler:
    """Follows one person with a volume, and takes a frame each time that their motion has made a step.

    The paper sums the energy between consecutive frames. Here it is measured against the last frame taken, so
    that noise never adds up to a step, and slow motion counts the same at any frame rate.
    """

    def __init__(self, first: NDArray) -> None:
        points, self._radius, _ = centred(first)
        #: The maps of the last frame taken.
        self.maps = self._project(points)
        # Each earlier frame that a level may still need, with the steps from it to the next.
        self._past: deque[tuple[NDArray, float]] = deque(maxlen=max(LEVELS))

    def push(self, cloud: NDArray) -> Step | None:
        """Add a cloud (N, 3). None if too little has moved."""
        points, radius, distance = centred(cloud)
        maps = self._project(points)
        steps = np.count_nonzero(np.abs(maps.astype(np.int16) - self.maps) > FLOOR) / STEP
        if steps < min(max((distance / (NEAR * self._radius)) ** 2, 1), FAR_STEPS):
            return None
        weight = min(float(steps), MAX_STEPS)
        self._past.appendleft((self.maps, weight))
        self.maps = maps
        self._radius += RADIUS_FOLLOW * (radius - self._radius)
        return Step(ternary(np.stack([self._back(level) for level in LEVELS]), maps), weight)

    def _project(self, points: NDArray) -> NDArray:
        return project(points * (1 / (self._radius * EXTENT)) - CORNER / EXTENT, FULL)

    def _back(self, steps: float) -> NDArray:
        """The maps of about so many steps ago."""
        for maps, between in self._past:
            steps -= between
            if steps <= 0.5:
                return maps
        return self._past[-1][0]
