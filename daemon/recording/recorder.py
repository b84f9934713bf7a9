"""Recording frames beside the frame loop."""

import logging
import math
import queue
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Self

from kinact.daemon.recording.destinations import Destination
from kinact.drivers.frame import Frame, without_depth

log = logging.getLogger(__name__)

#: Frames that may wait for the disk: 2 s and 40 MB of depth, or 2 minutes of skeletons.
DEPTH_BACKLOG, SKELETON_BACKLOG = 60, 3600
#: Seconds that a hung disk may delay the exit.
CLOSE_TIMEOUT = 20.0
#: Seconds without a frame after which the last ones are handed to the system.
FLUSH_AFTER = 0.25

_SILENCE = Frame(math.nan)


class Recorder:
    """Writes frames on a thread of its own. A failed disk harms the recording, and nothing else.

    A slow disk costs frames, which are counted, unless `lossless` lets it hold up the caller.
    """

    def __init__(self, destination: Destination, lossless: bool) -> None:
        self.destination = destination
        self.dropped = 0
        self.failed = False
        self._lossless = lossless
        self._cut = False
        self._frames: queue.Queue[Frame | None] = queue.Queue(
            DEPTH_BACKLOG if destination.depth else SKELETON_BACKLOG
        )
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def write(self, frame: Frame) -> None:
        if self.failed:
            return
        frame = frame if self.destination.depth else without_depth(frame)
        try:
            self._frames.put(replace(frame, cut=True) if self._cut else frame, block=self._lossless)
            self._cut = False
        except queue.Full:
            if not self.dropped:
                log.warning(
                    "%s: the disk is too slow, so the recording is losing frames.", self.destination.path
                )
            self.dropped += 1
            self._cut |= frame.cut

    def close(self) -> None:
        with suppress(queue.Full):
            self._frames.put(None, timeout=CLOSE_TIMEOUT)
            self._thread.join(CLOSE_TIMEOUT)
        target = self.destination
        if self._thread.is_alive():
            self._fail(f"the disk of {target.path} does not answer.")
        elif not self.failed and not target.written:
            log.warning("Nothing was recorded to %s.", target.path)
        elif not self.failed:
            lost = self.dropped + target.lost
            more = f"; {lost} more were lost to a slow or full disk" if lost else ""
            log.info("Recorded %d frames to %s%s.", target.written, target.path, more)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        frames = self._queued()
        try:
            with closing(self.destination):
                for frame in frames:
                    if frame is _SILENCE:
                        self.destination.flush()
                    else:
                        self.destination.write(frame)
        except Exception as error:  # Whatever it is, recognition must go on.
            self._fail(error)
            for _ in frames:
                pass

    def _queued(self) -> Iterator[Frame]:
        """The frames until `close`, and `_SILENCE` whenever none has come for a while."""
        while True:
            try:
                frame = self._frames.get(timeout=FLUSH_AFTER)
            except queue.Empty:
                frame = _SILENCE
            if frame is None:
                return
            yield frame

    def _fail(self, cause: object) -> None:
        self.failed = True
        log.error("The recording has stopped: %s", cause)
