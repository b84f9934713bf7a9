"""Follows everybody's skeleton from frame to frame."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask
from kinact.models.perception.pose.confidence import confidences
from kinact.models.perception.pose.network import Network
from kinact.models.perception.pose.points import people_points
from kinact.models.perception.pose.smoothing import smooth

#: Points of a person that the network sees. More cost time and gain about a millimetre.
POINTS = 48
#: After this many seconds without a frame, the last one says nothing about the next.
GAP = 0.5
#: A body score is the network's logit that some pixels are a person's, limited to this size.
SCORE_LIMIT = 8.0
#: The score of pixels that are too few to tell.
UNCLEAR = -2.0
#: Scores are averaged over this many seconds, so that one odd frame neither takes a person's skeleton away
#: nor gives a chair one.
_SCORE_TIME = 0.4


class Skeleton(NamedTuple):
    """Joints (20, 3) in metres, and their confidences (20,) as `confidence` explains them."""

    joints: NDArray[np.float32]
    confidence: NDArray[np.float32]


class BodyTracker:
    """The skeletons of the people before one sensor. All go through the network together."""

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or Network.load()
        self._time = -math.inf
        #: The body score of each id in the last frame.
        self.scores: dict[int, float] = {}
        self._averages: dict[int, float] = {}
        #: The smoothed joints and their drift, for those who had a skeleton in the last frame.
        self._states: dict[int, tuple[NDArray, NDArray]] = {}

    def update(
        self, depth: NDArray[np.uint16], lens: Intrinsics, masks: Mapping[int, Mask], time: float
    ) -> dict[int, Skeleton]:
        """Skeletons by id, but for masks that are too small, not in millimetres, or unlike a person."""
        elapsed, self._time = float(time - self._time), time
        averages, states = self._averages, self._states
        if not 0 < elapsed <= GAP:
            averages, states, elapsed = {}, {}, GAP
        self.scores, self._averages, self._states = dict.fromkeys(masks, UNCLEAR), {}, {}
        points = people_points(depth, lens, list(masks.values()), POINTS) if lens.metric else None
        if points is None:
            return {}
        ids = [id for number, id in enumerate(masks) if number in points.people]
        estimate = self._network(points.positions, points.probes.astype(np.float32))
        raw = estimate.joints[-1] + points.centres[:, None]
        errors = np.exp(estimate.log_error.clip(-6, 2))
        before = np.array([states.get(id) or (new, 0 * new) for id, new in zip(ids, raw, strict=True)])
        joints, drift = smooth(before[:, 0], before[:, 1], raw, errors, elapsed)
        confidence = confidences(joints, errors, estimate.seen > 0, [masks[id] for id in ids], lens)

        skeletons = {}
        for n, (id, score) in enumerate(zip(ids, _limited(estimate.body), strict=True)):
            average = averages.get(id, score)
            self.scores[id] = score
            self._averages[id] = average + (score - average) * elapsed / (elapsed + _SCORE_TIME)
            if self._averages[id] > 0:
                self._states[id] = joints[n], drift[n]
                skeletons[id] = Skeleton(joints[n], confidence[n])
        return skeletons


def body_scores(depth: NDArray[np.uint16], lens: Intrinsics, masks: Sequence[Mask]) -> list[float]:
    """For each mask, the logit that its pixels are a person's."""
    scores = {}
    if points := people_points(depth, lens, masks, POINTS):
        estimate = Network.load()(points.positions, points.probes.astype(np.float32))
        scores = dict(zip(points.people, _limited(estimate.body), strict=True))
    return [scores.get(number, UNCLEAR) for number in range(len(masks))]


def _limited(logits: NDArray) -> list[float]:
    return [min(max(logit, -SCORE_LIMIT), SCORE_LIMIT) for logit in logits.tolist()]
