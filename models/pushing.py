"""Turns the skeletons that a caller pushes, one person at a time, into cleaned frames."""

import math
import numbers
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.frame import MAX_PEOPLE, Frame, Person
from kinact.drivers.joint_arrays import AxesCheck, as_numbers, find_conversion, to_skeletons
from kinact.drivers.timing import SAME_FRAME
from kinact.models.perception.cleaning import complete
from kinact.models.track import MAX_GAP

#: After this many steps in a row that are too long to recognise anything, say so.
PATIENCE = 30


class PushedFrames:
    """Several people may share a time stamp, to within 3 ms, and each gets a frame of their own with that time.

    `clock` is the engine's cleaning of a frame. It sees each time stamp once, and so repeats, late frames and
    restarts of the clock are treated as in any source.
    """

    def __init__(self, clock: Callable[[Frame], Frame | None]) -> None:
        self._clock = clock
        self._stamp = math.nan
        self._instant: Frame | None = None
        #: The whole skeleton of each person, at this time stamp and at the one before.
        self._now: dict[int, NDArray | None] = {}
        self._before: dict[int, NDArray | None] = {}
        self._conversions: dict[int, NDArray] = {}
        self._axes = AxesCheck()
        self._slow_steps = 0

    def frame(self, time: float, joints: ArrayLike | None, person: int) -> Frame | None:
        """The frame of one push, or None if it is late or repeats an earlier one."""
        if not isinstance(time, numbers.Real) or not math.isfinite(time):
            raise InputError(f"time must be a number of seconds, not {time!r:.40}. Call push(time, joints).")
        if not isinstance(person, numbers.Integral):
            raise InputError(f"person must be a whole number, not {person!r:.40}.")
        skeleton = None if joints is None else self._skeleton(joints)
        # People may be stamped one by one, as they are read.
        first = not (
            time == self._stamp or (abs(time - self._stamp) <= SAME_FRAME and person not in self._now)
        )
        if first:
            self._advance(float(time))
        if self._instant is None or person in self._now:
            return None
        people: tuple[Person, ...] = ()
        if skeleton is not None:
            if len(self._now) >= MAX_PEOPLE:
                raise InputError(f"More than {MAX_PEOPLE} people were pushed with the time {time}.")
            whole = complete(Person(int(person), skeleton), skeleton, self._before.get(person))
            self._now[whole.id] = whole.joints
            people = () if whole.joints is None else (whole,)
        return Frame(self._instant.time, people, cut=first and self._instant.cut)

    def _advance(self, time: float) -> None:
        self._slow_steps = self._slow_steps + 1 if time - self._stamp > MAX_GAP else 0
        if self._slow_steps == PATIENCE:
            warnings.warn(
                f"The frames are {time - self._stamp:g} s apart, too far to recognise anything. "
                "Give time in seconds, not in milliseconds or frames.",
                stacklevel=4,
            )
        self._stamp, self._instant = time, self._clock(Frame(time))
        if self._instant is not None:
            self._before, self._now = {} if self._instant.cut else self._now, {}

    def _skeleton(self, joints: ArrayLike) -> NDArray[np.float32]:
        """The first person to stand up settles the unit and the axes, so that a later handstand is no error."""
        array = as_numbers(joints, "joints", "(J, 3)")
        if array.ndim != 2 or array.shape[1] != 3:
            raise InputError(
                f"joints must have the shape (J, 3), one person in one frame, not {array.shape}."
            )
        layout, skeleton = len(array), to_skeletons(array, "The skeleton")
        conversion = self._conversions.get(layout)
        if (
            conversion is None
            and (conversion := find_conversion(skeleton[None], layout, "The joints")) is not None
        ):
            self._conversions[layout] = conversion
        if conversion is not None:
            skeleton *= conversion
        self._axes.add(skeleton, doubts=True)
        return skeleton
