"""The ways in which the E-GTI paper damages clips of one person."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Mask


def _keeping(frame: Frame, kept: NDArray) -> Frame:
    """The frame with only those of the person's pixels that are true in `kept`, which has their patch's shape."""
    person = frame.people[0]
    mask = Mask(person.mask.top, person.mask.left, person.mask.pixels & kept)
    return replace(frame, people=(replace(person, mask=mask),))


def occluded(frames: Sequence[Frame], rng: Generator, late: bool, low: bool, right: bool) -> Iterator[Frame]:
    """The clip without one of the eight parts that halving its time, and the box around the person, gives."""
    frames = [frame for frame in frames if frame.people]
    masks = [frame.people[0].mask for frame in frames]
    corners = np.array([(mask.top, mask.left) for mask in masks])
    middle = (corners.min(axis=0) + (corners + [mask.pixels.shape for mask in masks]).max(axis=0)) / 2
    for index, (frame, mask) in enumerate(zip(frames, masks, strict=True)):
        rows, columns = np.indices(mask.pixels.shape, sparse=True)
        hidden = ((rows + mask.top >= middle[0]) == low) & ((columns + mask.left >= middle[1]) == right)
        yield _keeping(frame, ~hidden) if (2 * index >= len(frames)) == late else frame


def peppered(frames: Sequence[Frame], rng: Generator, share: float) -> Iterator[Frame]:
    """The clip with a share of its pixels lost."""
    for frame in frames:
        if frame.people:
            yield _keeping(frame, rng.random(frame.people[0].mask.pixels.shape, np.float32) >= share)


def thinned(frames: Sequence[Frame], rng: Generator) -> list[Frame]:
    """A random half of the frames."""
    return [frames[index] for index in np.sort(rng.permutation(len(frames))[: len(frames) // 2])]


#: By title: the damage, and the paper's accuracy with a bag of GTIs. It does not say which occlusion is which.
DAMAGE = {
    **{
        f"occluded {('early', 'late')[late]}, {('upper', 'lower')[low]} {('left', 'right')[right]}": (
            partial(occluded, late=late, low=low, right=right),
            "87.4 to 94.1",
        )
        for late, low, right in product((False, True), repeat=3)
    },
    **{
        f"{share:.1%} pepper noise": (partial(peppered, share=share), "over 94")
        for share in (0.01, 0.025, 0.05, 0.075, 0.1)
    },
    "half the frames dropped": (thinned, "87.2, all levels 90.6"),
}
