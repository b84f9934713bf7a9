"""Decides, for each gesture, what its mirror image is to be taught as."""

import logging
import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from kinact.models.training.similarity import distances

logger = logging.getLogger(__name__)

#: The data shows a mirror image if it does so for this share of a gesture's examples, and for two at least.
EVIDENCE = 0.1
#: A side as a word of its own, or joined to one that often goes with it. `brighten` and `upright` have none.
_SIDE = re.compile(
    r"(?<![a-z])(?:swipe|turn|lean|step|move|push|point|kick|punch|wave)?(?:left|right)"
    r"(?:wards?|hand(?:ed)?|arm|leg|foot|swipe|turn|kick|punch|wave)?(?![a-z])"
)


def _is_sided(label: str) -> bool:
    return _SIDE.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", label).lower()) is not None


def _namesake(label: str) -> str:
    """`swipe_right` for `swipe_left`, in lower case."""
    return re.sub("left|right", lambda side: "left" if side[0] == "right" else "right", label.lower())


def choose_mirrors(
    labels: Sequence[str],
    classes: NDArray,
    signatures: NDArray,
    reflections: NDArray,
    always: Collection[str],
    never: Collection[str],
) -> list[int | None]:
    """For each label, the index of the label that its mirror image is, or None not to mirror it.

    `classes` gives the label of each example, whose signature and mirrored signature follow. A gesture is
    mirrored only as the examples themselves show it: as itself if it is symmetric or done with either side,
    or as its twin, as a left punch is a right punch's. `always` adds mirrors, but never one that would merge
    a gesture with its twin.
    """
    direct, reflected = distances(signatures, signatures), distances(reflections, signatures)
    np.fill_diagonal(direct, np.inf)
    spread = np.where(classes[:, None] == classes, direct, np.inf).min(axis=1)
    nearest = np.stack([reflected[:, classes == other].min(axis=1) for other in range(len(labels))], axis=1)
    images = [int(np.median(nearest[classes == own], axis=0).argmin()) for own in range(len(labels))]
    names = [label.lower() for label in labels]

    mirrors: list[int | None] = []
    for own, (label, image) in enumerate(zip(labels, images, strict=True)):
        mine = classes == own
        shown = np.count_nonzero((nearest[mine, image] < spread[mine]) & np.isfinite(spread[mine]))
        proven = images[image] == own and shown >= max(2, EVIDENCE * mine.sum())
        namesake = _namesake(label)
        twin = names.index(namesake) if namesake != names[own] and namesake in names else None
        sided = twin is not None or _is_sided(label)
        if label in never:
            mirrors.append(None)
        elif label not in always:
            mirrors.append(image if proven and not (sided and image == own) else None)
        elif twin is not None or proven:
            mirrors.append(image if twin is None else twin)
        elif sided or _collides(reflected[mine][:, ~mine], direct[mine][:, ~mine]):
            logger.warning("%s is not mirrored: its mirror image is a different gesture.", label)
            mirrors.append(None)
        else:
            mirrors.append(own)
    return mirrors


def _collides(reflected: NDArray, direct: NDArray) -> bool:
    """Whether mirroring brings a gesture much closer to the others than it was."""
    return bool(direct.size and np.median(reflected.min(axis=1)) < 0.6 * np.median(direct.min(axis=1)))
