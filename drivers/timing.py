"""Which times to believe. A clock's jump counts only when the frames after it agree."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import Any

from kinact.drivers.frame import CLOCK_RESET, MAX_PEOPLE, Frame

log = logging.getLogger(__name__)

#: Times within this many seconds are one instant: loggers stamp each person's row as they write it.
SAME_FRAME = 0.003
#: The usual time from one frame to the next, in seconds.
FRAME_TIME = 1 / 30
#: A step of more than this many times the one before it is a jump.
JUMP = 3
#: In a stream, where a doubt costs a frame, a jump is also longer than this many seconds.
STREAM_SLACK = 0.25
#: Frames of a file that vote on each jump. A run of half as many stray times is still found.
FILE_VOTES = 8
#: A file's first or last frame is a stray if it lies more than this many seconds from its neighbour.
MAX_LONE_GAP = 60.0

#: A time in seconds, followed by whatever happened then.
type Timed = tuple[Any, ...]


class StrayFilter[T: Timed]:
    """Passes items on at once while time runs evenly, and holds one that jumps until `votes` more have come.

    If those go on from the jump it was a gap or a restart. If they go on from the time before it, the item
    goes to `on_stray` instead.
    """

    def __init__(
        self,
        on_stray: Callable[[T], None],
        votes: int = 1,
        slack: float = STREAM_SLACK,
        last: float | None = None,
    ) -> None:
        self._on_stray, self._votes, self._slack = on_stray, votes, slack
        self._last, self._reach = last, slack + JUMP * FRAME_TIME
        self._held: deque[T] = deque()

    def feed(self, item: T, cut: bool = False) -> Sequence[T]:
        """The items that are believed now, in their order. At a `cut`, any time is believed."""
        time, last = item[0], self._last
        if last is not None and SAME_FRAME < time - last <= self._reach and not self._held:
            self._last, self._reach = time, self._slack + JUMP * (time - last)
            return (item,)
        if not math.isfinite(time):
            self._on_stray(item)
            return ()
        if cut:
            before, self._last = self.flush(), time
            return (*before, item)
        self._held.append(item)
        return self._release(ended=False)

    def flush(self) -> Sequence[T]:
        """Decide on the held items, as no more will come."""
        return self._release(ended=True)

    def _follow(self, time: float, believed: bool = False) -> bool:
        """Move on to `time`, unless it is a jump that is not believed."""
        step = 0.0 if self._last is None else time - self._last
        if not (believed or -SAME_FRAME <= step <= self._reach):
            return False
        self._last = time
        if step > SAME_FRAME:
            self._reach = self._slack + JUMP * step
        return True

    def _release(self, ended: bool) -> list[T]:
        released, held = [], self._held
        while held:
            if not self._follow(time := held[0][0]):
                later = [time for time, _ in islice(groupby(item[0] for item in held), 1, self._votes + 1)]
                if len(later) < self._votes and not ended and len(held) <= MAX_PEOPLE * self._votes:
                    break
                if not self._agree(time, later):
                    self._on_stray(held.popleft())
                    continue
                self._follow(time, believed=True)
                if later:
                    self._reach = self._slack + JUMP * max(min(abs(t - time) for t in later), FRAME_TIME)
            released.append(held.popleft())
        return released

    def _agree(self, time: float, later: list[float]) -> bool:
        last = self._last or 0.0
        if time > last:
            yes, no = sum(t > time for t in later), sum(last <= t < time for t in later)
        else:
            yes, no = sum(time < t < last for t in later), sum(t >= last for t in later)
        return yes > no if yes or no else 0 < time - last <= MAX_LONE_GAP


def without_strays[T: Timed](
    items: Iterable[T], on_stray: Callable[[T], None], origin: float | None = 0.0
) -> Iterator[T]:
    """A file's items, less those with a stray time. Its time is expected to begin at `origin`."""
    strays = StrayFilter(on_stray, FILE_VOTES, slack=0.0, last=origin)
    for item in items:
        yield from strays.feed(item)
    yield from strays.flush()


def find_origin(times: Iterable[float]) -> float:
    """When a file begins: at its first time or, if that is a stray, where the times after it put it."""
    first = [time for time, _ in islice(groupby(filter(math.isfinite, times)), FILE_VOTES)]
    steps = [after - before for before, after in pairwise(first) if after > before]
    step = sorted(steps)[(len(steps) - 1) // 2] if steps else 0.0
    for index, time in enumerate(first[: len(first) // 2] if len(first) > 3 else ()):
        later = first[index + 1 :]
        if 2 * sum(-SAME_FRAME <= t - time <= MAX_LONE_GAP + FILE_VOTES * step for t in later) > len(later):
            return time - index * step
    return first[0] if first else 0.0


class StrayLog:
    """Warns of a stream's stray times: of the first, the tenth, the hundredth and so on."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, item: tuple[Any, ...]) -> None:
        self.count += 1
        if math.log10(self.count).is_integer():
            so_far = f" ({self.count} so far)" * (self.count > 1)
            log.warning("A frame with the stray time %.3f s was dropped%s.", item[0], so_far)


class SteadyClock:
    """Makes a stream's time run strictly forward. The frame at a jump is skipped, as it may be a stray."""

    def __init__(self) -> None:
        self._log = StrayLog()
        self._strays: StrayFilter[tuple[float]] = StrayFilter(self._log)
        self._time, self.shift = -math.inf, 0.0

    def place(self, time: float, cut: bool = False) -> tuple[float, bool] | None:
        """A frame's time and whether it is a cut, or None if it is to be skipped: late, repeated or in doubt.

        After a restart of the clock, time runs on and the frame is a cut.
        """
        believed = self._strays.feed((time,), cut)
        if not believed or believed[-1][0] != time:
            return None
        first = time if cut else believed[0][0]
        if first + self.shift <= self._time and (cut or self._time - first - self.shift > CLOCK_RESET):
            self.shift, cut = self._time + FRAME_TIME - first, True
        time += self.shift
        if time <= self._time:
            return None
        self._time = time
        return time, cut


def running_on(frames: Iterable[Frame]) -> Iterator[Frame]:
    """All the frames, in the time that the engine gives them: each restart of their clock is a cut."""
    clock = SteadyClock()
    for frame in frames:
        time, cut = clock.place(frame.time, frame.cut) or (frame.time + clock.shift, False)
        yield replace(frame, time=time, cut=cut) if clock.shift else frame
