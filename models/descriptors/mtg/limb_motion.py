"""The default recipe's skeleton descriptor: the limbs' poses, directions and oscillation, and gravity."""

import numpy as np
from numpy.typing import NDArray

from kinact.models.descriptors.mtg import body, histograms
from kinact.models.descriptors.mtg.body_frame import (
    FRAME_TICKS,
    POSE,
    BodyMtg,
    smoothing_kernels,
    stretches,
    window_vector,
)
from kinact.models.descriptors.mtg.windows import Past
from kinact.models.descriptors.running import Readout, box

#: The borders, in ticks ago, of the stretches over which motion is summed.
MOTION_BORDERS = (0, 14, 36, 80)
#: Oscillation is the second difference of means over so many ticks. It peaks near 3 Hz, as a small wave does.
BEAT = 4


def _kernels() -> NDArray:
    """The smoothed measurement, its step since the last tick, its oscillation, and its slow mean."""
    beats = np.stack([box(n * BEAT, (n + 1) * BEAT, FRAME_TICKS) for n in range(3)])
    return np.insert(smoothing_kernels(), 2, np.array([1, -2, 1]) @ beats / BEAT**2, axis=0)


_SMOOTH = Readout(_kernels())
_MOTION = Readout(stretches(MOTION_BORDERS))


class LimbMotion(BodyMtg):
    """Like `BodyMtg`, but only the hands have direction histograms; each limb has its travel along each axis.

    It adds what tells a small wave from a raised hand, and a fall from a turn of the body's own frame.
    """

    name = "limb-3dmtg"
    hidden = (192, 96)
    window_share = 0.1

    def row(self, joints: NDArray) -> NDArray:
        return joints

    def describe(self, rows: NDArray, past: Past) -> NDArray:
        sums, count = past(_SMOOTH, body.measure(rows)), len(rows)
        size = sums[:, 3, -1:] + body.TINY
        limbs = body.limbs(sums[:, :3])
        turned = (limbs.reshape(count, -1, 3) @ body.frames(sums[:, 3])).reshape(limbs.shape)
        steps = turned[:, 1, : body.MOVERS]
        pose = (
            turned[:, 0, 1 : body.MOVERS].reshape(count, -1),
            turned[:, 0, body.SHOULDER_LINE],
            sums[:, 0].take(body.SPANS_AND_RISE, axis=1) / size,
            body.lengths(steps),
            steps[:, 0],
        )
        motion = (
            histograms.votes(steps[:, body.HAND_VECTORS]).reshape(count, -1),
            np.abs(turned[:, 1:]).reshape(count, -1),
        )
        return window_vector(
            past(POSE, np.concatenate(pose, axis=1), last=True),
            past(_MOTION, np.concatenate(motion, axis=1), last=True),
        )
