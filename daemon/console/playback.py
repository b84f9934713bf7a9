"""Reading a recording for the browser, a piece at a time."""

import math
import threading
from collections.abc import Iterator
from itertools import dropwhile
from time import monotonic
from typing import Any

from kinact.daemon.console.library import Library
from kinact.daemon.console.palette import Palette
from kinact.daemon.console.pictures import depth_picture, poses
from kinact.drivers.frame import Frame
from kinact.drivers.timing import running_on
from kinact.models.perception.pipeline import Perception

#: The most frames in one answer, and the seconds after which it is sent with fewer.
BATCH, BATCH_SECONDS = 600, 1.0
#: Readings that are kept open: one for each tab that is loading.
MAX_READINGS = 4
#: Up to this many seconds ahead, reading on is quicker than starting again.
READ_ON = 2.0


class Playback:
    """Keeps its places in recordings, so that going through one in many steps reads it once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        #: By the recording's name and the last time that was read.
        self._readings: dict[tuple[str, float | None], Iterator[dict[str, Any]]] = {}
        self._images: Iterator[Frame] = iter(())
        self._imaged: tuple[object, float] = None, math.inf
        self._lock = threading.Lock()

    def poses(self, name: str, after: float | None = None) -> list[dict[str, Any]]:
        """The people in the next frames after a time, or in the first, as training finds them. Empty at the end."""
        if (reading := self._readings.pop((name, after), None)) is None:
            frames = filter(None, map(Perception().process, self._library.open(name).frames()))
            reading = dropwhile(lambda pose: after is not None and pose["time"] <= after, poses(frames))
        found, deadline = [], monotonic() + BATCH_SECONDS
        for pose in reading:
            found.append(pose)
            if len(found) == BATCH or monotonic() > deadline:
                break
        if found:
            kept = list(self._readings.items())[1 - MAX_READINGS :]
            self._readings = dict(kept) | {(name, found[-1]["time"]): reading}
        return found

    def depth(self, name: str, time: float) -> dict[str, Any] | None:
        """The picture of the first frame from this time on."""
        which, time = (name, self._library.options_for(self._library.path(name))), time - 1e-3
        with self._lock:
            if which != self._imaged[0] or not self._imaged[1] < time <= self._imaged[1] + READ_ON:
                self._images = running_on(self._library.open(name).frames(max(time, 0.0)))
            self._imaged = None, math.inf
            if (frame := next((frame for frame in self._images if frame.time >= time), None)) is None:
                return None
            self._imaged = which, frame.time
        return depth_picture(frame, Palette().assign(person.id for person in frame.people))
