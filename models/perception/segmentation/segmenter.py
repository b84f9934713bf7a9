"""Gives the people in a source's raw frames their masks."""

import os
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Intrinsics, Person
from kinact.drivers.skeleton import HEAD
from kinact.models.perception.segmentation.people import PeopleFinder

#: A mask belongs to a skeleton if their middles are within this many metres.
_SAME_BODY = 0.6
#: From the head joint to the top of the forehead, in metres.
_CROWN = np.array([0, 0.1, -0.05], np.float32)

# The commands keep OpenCV to one core through this variable, which its build for Windows ignores.
if _threads := os.environ.get("OPENCV_FOR_THREADS_NUM"):
    cv2.setNumThreads(int(_threads))


class Segmenter:
    """Finds the people in one unbroken run of frames of one size. New people draw their ids from `ids`.

    Once the source has shown a skeleton, its ids are the only ones: a mask goes by the id of the skeleton
    that it last matched, and one that never matched is left out.
    """

    def __init__(self, image: NDArray[np.uint16], lens: Intrinsics, time: float, ids: Iterator[int]) -> None:
        self.camera = image.shape, lens
        self.finder = PeopleFinder(image, lens, time, ids)
        self._names: dict[int, int] | None = None

    def people(self, image: NDArray[np.uint16], frame: Frame) -> tuple[Person, ...]:
        """The people of a frame whose depth is `image`."""
        skeletons = {person.id: person.joints for person in frame.people if person.joints is not None}
        known = (self._names or {}).values()
        heads = [joints[HEAD] + _CROWN for name, joints in skeletons.items() if name not in known]
        found = self.finder.find(image, frame.time, heads)
        if self._names is None and not skeletons:
            return tuple(found)

        names = {own: name for own, name in (self._names or {}).items() if self.finder.follows(own)}
        matched = _match(found, skeletons)
        self._names = {own: name for own, name in names.items() if name not in skeletons} | matched
        people = {person.id: person for person in frame.people}
        for person in found:
            if (name := self._names.get(person.id)) is not None:
                people[name] = replace(
                    people.get(name, person), id=name, mask=person.mask, centre=person.centre
                )
        return tuple(people.values())


def _match(found: list[Person], skeletons: dict[int, NDArray[np.float32]]) -> dict[int, int]:
    """The skeleton's id for each found person's, closest pairs first."""
    middles = {name: joints.mean(axis=0) for name, joints in skeletons.items()}
    pairs = sorted(
        (float(np.linalg.norm(middle - person.centre)), person.id, name)
        for person in found
        if person.centre is not None
        for name, middle in middles.items()
    )
    names: dict[int, int] = {}
    for gap, own, name in pairs:
        if gap < _SAME_BODY and own not in names and name not in names.values():
            names[own] = name
    return names
