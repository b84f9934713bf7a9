"""Capturing all of a source, without recognising anything."""

import logging
import math
from collections.abc import Callable, Iterator

from kinact.daemon.recording.recorder import Recorder
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.source import Source
from kinact.models.perception.pipeline import Perception

log = logging.getLogger(__name__)

#: Seconds to wait for a frame, which bounds the delay of Ctrl+C.
READ_TIMEOUT = 0.1


def perceive(source: Source, track: bool, stopped: Callable[[], bool]) -> Iterator[Frame]:
    """A source's frames with their people complete, until it ends or `stopped` says so.

    Those of a fallback, which a bridge may play, are left out.
    """
    perception = Perception(track=track)
    while not stopped() and source.state != "ended":
        raw = source.read(READ_TIMEOUT)
        if raw is not None and source.kind != "fallback" and (frame := perception.process(raw)) is not None:
            yield frame


def capture(frames: Iterator[Frame], recorder: Recorder, seconds: float = math.inf) -> None:
    """Record up to `seconds` of frames, and close the recorder."""
    start, anyone = math.inf, False
    with recorder:
        for frame in frames:
            start = min(start, frame.time)
            if frame.time - start >= seconds or recorder.failed:
                break
            anyone = anyone or bool(frame.people)
            recorder.write(frame)
    target = recorder.destination
    if recorder.failed or target.lost:
        raise KinactError(f"The recording in {target.path} is incomplete.")
    if start == math.inf:
        raise KinactError("No frame came. `kinact doctor` checks the sensor.")
    if not target.written:
        raise KinactError(f"Nobody was in view, so {target.path} stays as it was.")
    if not anyone:
        log.warning("Nobody was in view.")
