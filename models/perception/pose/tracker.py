"""Follows one person's skeleton from frame to frame."""

import math

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask
from kinact.models.perception.pose.confidence import confidences
from kinact.models.perception.pose.network import Network
from kinact.models.perception.pose.points import person_points
from kinact.models.perception.pose.smoothing import Steadier

#: Points of the person that the network sees. More cost time and gain under a millimetre.
POINTS = 64
#: After this many seconds without a skeleton, the last one says nothing about the next.
GAP = 0.5
#: The network's logit of being a body is limited to this size and averaged over this many seconds, so that one
#: odd frame neither takes a person's skeleton away nor gives a chair one.
VERDICT_LIMIT = 6.0
VERDICT_TIME = 0.4


class BodyTracker:
    """The skeleton of one person. Use a new tracker for each person."""

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or Network.load()
        self._steadier: Steadier | None = None
        self._time = -math.inf
        self._verdict = 0.0

    def update(
        self, depth: NDArray[np.uint16], intrinsics: Intrinsics, mask: Mask, time: float
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
        """Joints (20, 3) in metres and their `confidences` (20,).

        None if the pixels are too few, are not in millimetres, or do not look like a person.
        """
        points = person_points(depth, intrinsics, mask, POINTS) if intrinsics.metric else None
        if points is None:
            return None
        estimate = self._network(points.positions, points.probes.astype(np.float32))
        elapsed, self._time = float(time - self._time), time
        verdict = min(max(float(estimate.body), -VERDICT_LIMIT), VERDICT_LIMIT)
        if not 0 <= elapsed <= GAP:
            self._steadier, self._verdict = None, verdict
        else:
            self._verdict += (verdict - self._verdict) * elapsed / (elapsed + VERDICT_TIME)
        if self._verdict <= 0:
            self._steadier = None
            return None

        joints, errors = estimate.joints[-1] + points.centre, np.exp(estimate.log_error.clip(-6, 2))
        if self._steadier is None:
            self._steadier = Steadier(joints)
        else:
            joints = self._steadier.update(joints, errors, elapsed)
        return joints, confidences(joints, errors, estimate.seen > 0, mask, intrinsics)
