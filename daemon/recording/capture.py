"""Capturing takes of one gesture."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinact.daemon.config import Config
from kinact.daemon.recording.takes import REST, Take
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Frame, without_depth
from kinact.drivers.skeleton import JOINTS
from kinact.models.motion import motion_span
from kinact.models.perception.selection import Selection

log = logging.getLogger(__name__)

#: Seconds of the countdown that a take keeps, for whoever starts early.
LEAD_IN = 0.7
#: A take ends when the performer has moved, and then kept still for this many seconds: back at rest, or away
#: from it, which may be a held pose or a pause within the gesture.
STILLNESS, STILLNESS_AWAY = 0.8, 4.0
#: Seconds between two checks for that.
CHECK_INTERVAL = 0.2
#: A motion that begins within this many seconds of the first frame was already under way.
EDGE = 0.05


class TakeSession:
    """Counts down, captures a performance and saves it. It runs on the frames' clock."""

    def __init__(self, frames: Iterator[Frame], config: Config, countdown: float, longest: float) -> None:
        # Judging motion loads a library, which must not happen while someone performs.
        motion_span(np.arange(2.0), np.zeros((2, JOINTS, 3), np.float32))
        self._frames = self._watched(frames, config)
        self._countdown, self._longest = countdown, longest

    def record(self, folder: Path, label: str, takes: int) -> Iterator[Path]:
        """Yield each saved file. A take that fails is repeated. There are fewer if the frames run out."""
        whole = label == BACKGROUND
        for number in range(1, takes + 1):
            while True:
                log.info("%s, take %d of %d", label, number, takes)
                frames = self.perform(whole, lambda left: log.info("  %s", left or "Go!"))
                if frames is None:
                    return
                try:
                    take, span = judge(frames, whole)
                    break
                except KinactError as error:
                    log.warning("%s Once more.", error)
            yield take.save(folder, label, span)

    def perform(self, whole: bool, announce: Callable[[int], None]) -> list[Frame] | None:
        """The frames of one performance, or None if they ran out first. `whole` takes the longest time.

        `announce` is told each second that is left of the countdown, and 0 for "Go".
        """
        frames = self._count_down(announce)
        go = checked = frames[-1].time if frames else 0.0
        for frame in self._frames:
            frames.append(frame)
            if frame.cut or frame.time - go >= self._longest:
                return frames
            if not whole and frame.time - checked >= CHECK_INTERVAL:
                checked = frame.time
                if _has_ended(frames, frame.time - go):
                    return frames
        return None

    @staticmethod
    def _watched(frames: Iterator[Frame], config: Config) -> Iterator[Frame]:
        selection = Selection(zone=config.zone)
        for frame in frames:
            frame = replace(frame, people=tuple(selection.update(frame)[0]))
            yield frame if config.record_depth else without_depth(frame)

    def _count_down(self, announce: Callable[[int], None]) -> list[Frame]:
        """The last frames before "Go"."""
        recent: deque[Frame] = deque()
        go, announced = math.inf, None
        for frame in self._frames:
            go = min(go, frame.time + self._countdown)
            if frame.cut:
                recent.clear()
            recent.append(frame)
            while recent[0].time < frame.time - LEAD_IN:
                recent.popleft()
            if (left := max(math.ceil(round(go - frame.time, 6)), 0)) != announced:
                announce(announced := left)
            if not left:
                break
        return list(recent)


def _has_ended(frames: list[Frame], since_go: float) -> bool:
    """Whether the performer has moved since "Go", and has been still again for long enough."""
    with suppress(KinactError):
        take = Take(frames)
        if (motion := take.motion()) is not None:
            needed = STILLNESS_AWAY if take.is_away(take.duration) else STILLNESS
            return needed <= take.duration - motion[1] < since_go
    return False


def judge(frames: list[Frame], whole: bool) -> tuple[Take, tuple[float, float] | None]:
    """The take and the part of it to keep. Raises KinactError if it would make a bad example."""
    if frames[-1].cut:
        raise KinactError("The stream was interrupted.")
    take = Take(frames)
    if whole:
        return take, None
    motion = take.motion()
    if motion is None:
        raise KinactError("Nothing moved: start from rest, also for a pose.")
    if motion[0] < EDGE:
        raise KinactError("The motion began too early: keep still during the countdown.")
    if motion[1] > take.duration - REST:
        raise KinactError("The motion had not ended: keep still after it, within the time of a take.")
    return take, take.trimmed()
