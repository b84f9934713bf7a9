"""Bodies as both Kinect SDKs report them, turned into people."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Mask, Person


class Body(NamedTuple):
    """`joints` is (20, 3) in metres and `states` (20,): 0 missing, 1 inferred, 2 tracked.

    Someone whom the SDK sees but does not follow has only a `centre`.
    """

    tracking_id: int
    #: Its value in the image of owners.
    owner: int
    joints: NDArray | None = None
    states: NDArray | None = None
    centre: NDArray | None = None


class BodyIds:
    """Gives each tracking id a small number. The SDK's own are too long for JavaScript to tell apart."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._unused = itertools.count(1)

    def people(self, bodies: Sequence[Body], owners: NDArray) -> tuple[Person, ...]:
        """The people of one frame. `owners` tells for each depth pixel whose it is."""
        self._numbers = {
            body.tracking_id: self._numbers.get(body.tracking_id) or next(self._unused) for body in bodies
        }
        return tuple(self._person(body, owners) for body in bodies)

    def _person(self, body: Body, owners: NDArray) -> Person:
        person = Person(self._numbers[body.tracking_id], mask=Mask.from_image(owners == body.owner))
        if body.joints is not None and body.states is not None:
            person.joints = np.where(body.states[:, None] > 0, body.joints, np.nan).astype(np.float32)
            person.confidence = (body.states / 2).astype(np.float32)
        if body.centre is not None:
            person.centre = body.centre.astype(np.float32)
        return person
