"""How far each estimated joint can be trusted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.drivers.frame import Intrinsics, Mask

#: The confidence of a joint that the body itself hides, as the Kinect SDKs report it.
INFERRED = 0.5
#: A joint in view with this expected error, in metres, has a confidence halfway between inferred and 1.
DOUBTFUL = 0.08
#: A joint lies on the person if one of their pixels is this many metres beside it.
_BESIDE = 0.07
_ACROSS, _UP = _BESIDE * np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)], np.float32).T
#: Each limb's joints beyond the shoulder or hip.
_LIMBS = np.add.outer([sk.ELBOW_LEFT, sk.ELBOW_RIGHT, sk.KNEE_LEFT, sk.KNEE_RIGHT], range(3))


def confidences(
    joints: NDArray, errors: NDArray, seen: NDArray[np.bool_], masks: Sequence[Mask], lens: Intrinsics
) -> NDArray[np.float32]:
    """(P, 20) for joints (P, 20, 3): above 0.5 in view, 0.5 behind the person's own body, and 0 for a guess.

    `errors` and `seen` are the network's word, which the masks have to bear out. A joint is a guess if it is
    outside the picture, behind something else, or part of a limb that is hidden altogether.
    """
    x, y, z = joints.transpose(2, 0, 1)[..., None]
    left, top, height, width = np.array([(m.left, m.top, *m.pixels.shape) for m in masks], np.int32).T[
        ..., None, None
    ]
    z = np.maximum(z, 0.1)
    u = np.rint(lens.cx + (x + _ACROSS) * (lens.fx / z)).astype(np.int32) - left
    v = np.rint(lens.cy - (y + _UP) * (lens.fy / z)).astype(np.int32) - top
    own = np.array([mask.pixels.take(at, mode="clip") for mask, at in zip(masks, v * width + u, strict=True)])
    own &= (u >= 0) & (u < width) & (v >= 0) & (v < height)
    seen = seen & own.any(axis=-1)
    in_view = INFERRED + (1 - INFERRED) / (1 + (errors / DOUBTFUL) ** 2)
    confidence = np.where(seen, in_view, INFERRED * own[..., 0]).astype(np.float32)
    confidence[:, _LIMBS] *= seen[:, _LIMBS].any(axis=-1, keepdims=True)
    return confidence
