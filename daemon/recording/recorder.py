"""Recording frames beside the frame loop."""

import logging
import math
import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.files import check_output
from kinact.drivers.formats.inputs import input_files
from kinact.drivers.frame import Frame

log = logging.getLogger(__name__)

#: Frames that may wait for the disk: 2 s and 40 MB of depth, or 2 minutes of skeletons.
DEPTH_BACKLOG, SKELETON_BACKLOG = 60, 3600
#: Seconds that a hung disk may delay the exit.
CLOSE_TIMEOUT = 20.0
#: Seconds without a frame after which the last ones are handed to the system.
FLUSH_AFTER = 0.25

_SILENCE = Frame(math.nan)


def recording_path(target: Path, config: Config, force: bool) -> Path:
    """The file to record to. A folder gets a new file for each run, named after the sensor and the time."""
    if target.is_dir():
        target /= f"{config.sensor}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".mcap"
    if target.suffix.lower() != ".mcap":
        raise KinactError(
            f"{target}: recordings are MCAP. Name a .mcap file or an existing folder;"
            " `kinact convert` makes a CSV of it afterwards."
        )
    check_output(target, force, input_files(config.recording, config.fallback, config.model))
    return target


class Recorder:
    """Writes frames on a thread of its own. A failed disk ends the recording, and nothing else.

    A slow disk costs frames, which are counted, unless `lossless` lets it hold up the caller.
    """

    def __init__(self, path: Path, depth: bool, lossless: bool) -> None:
        from kinact.drivers.formats.mcap.writer import McapWriter

        self.path = path
        self.depth = depth
        self.written = self.dropped = 0
        self.failed = False
        self._lossless = lossless
        self._cut = False
        self._writer = McapWriter(path, depth)
        self._frames: queue.Queue[Frame | None] = queue.Queue(DEPTH_BACKLOG if depth else SKELETON_BACKLOG)
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def write(self, frame: Frame) -> None:
        if self.failed:
            return
        frame = frame if self.depth else without_depth(frame)
        try:
            self._frames.put(replace(frame, cut=True) if self._cut else frame, block=self._lossless)
            self._cut = False
        except queue.Full:
            if not self.dropped:
                log.warning("%s: the disk is too slow, so the recording is losing frames.", self.path)
            self.dropped += 1
            self._cut |= frame.cut

    def close(self) -> None:
        with suppress(queue.Full):
            self._frames.put(None, timeout=CLOSE_TIMEOUT)
            self._thread.join(CLOSE_TIMEOUT)
        if self._thread.is_alive():
            self._fail(f"the disk of {self.path} does not answer.")
        elif not self.failed:
            lost = f"; {self.dropped} more were lost to a slow disk" if self.dropped else ""
            log.info("Recorded %d frames to %s%s.", self.written, self.path, lost)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        frames = self._queued()
        try:
            with self._writer:
                for frame in frames:
                    if frame is _SILENCE:
                        self._writer.flush()
                    else:
                        self._writer.write(frame)
                        self.written += 1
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


def without_depth(frame: Frame) -> Frame:
    """Only the skeletons of a frame."""
    if frame.depth is None:
        return frame
    people = tuple(replace(person, mask=None) for person in frame.people if person.joints is not None)
    return Frame(frame.time, people, cut=frame.cut)
