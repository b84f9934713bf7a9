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
_AROUND = _BESIDE * np.array([(x, y, 0) for x in (0, -1, 1) for y in (0, -1, 1)], np.float32)
#: Each limb's joints beyond the shoulder or hip.
_LIMBS = np.add.outer([sk.ELBOW_LEFT, sk.ELBOW_RIGHT, sk.KNEE_LEFT, sk.KNEE_RIGHT], range(3))


def confidences(
    joints: NDArray, errors: NDArray, seen: NDArray[np.bool_], masks: Sequence[Mask], lens: Intrinsics
) -> NDArray[np.float32]:
    """(P, 20) for joints (P, 20, 3): above 0.5 in view, 0.5 behind the person's own body, and 0 for a guess.

    `errors` and `seen` are the network's word, which the masks have to bear out. A joint is a guess if it is
    outside the picture, behind something else, or part of a limb that is hidden altogether.
    """
    points = joints[:, :, None] + _AROUND
    np.maximum(points[..., 2], 0.1, out=points[..., 2])
    boxes = np.array([(mask.left, mask.top, *mask.pixels.shape[::-1]) for mask in masks])[:, None, None]
    pixels = np.rint(lens.project(points)).astype(np.intp) - boxes[..., :2]
    inside = (pixels >= 0) & (pixels < boxes[..., 2:])
    places = pixels[..., 1] * boxes[..., 2] + pixels[..., 0]
    own = np.array([mask.pixels.take(at, mode="clip") for mask, at in zip(masks, places, strict=True)])
    own &= inside[..., 0] & inside[..., 1]
    seen = seen & own.any(axis=-1)
    in_view = INFERRED + (1 - INFERRED) / (1 + (errors / DOUBTFUL) ** 2)
    confidence = np.where(seen, in_view, INFERRED * own[..., 0]).astype(np.float32)
    confidence[:, _LIMBS] *= seen[:, _LIMBS].any(axis=-1, keepdims=True)
    return confidence
