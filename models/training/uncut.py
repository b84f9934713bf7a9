"""Tells an uncut recording from a clip of one action, where neither has a label file."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, open_recording
from kinact.models.motion import STILL, landmarks, speed
from kinact.models.track import RATE, Track, read_tracks

#: The longest example of an action, in seconds.
MAX_SECONDS = 60
#: A recording of at least so many seconds is uncut if it holds so many motions with pauses between them.
LONG, MOTIONS = 10, 3
#: The least seconds of a pause, and the least metres of a motion.
PAUSE, MOTION = 0.6, 0.3


def are_uncut(paths: Sequence[Path], options: ReadOptions) -> bool:
    """Whether all of these plainly hold more than one action. The smallest usually settles it."""
    try:
        files = sorted((path.stat().st_size, path.stat().st_mtime_ns, path) for path in paths)
        return all(_is_uncut(*file, options) for file in files)
    except KinactError, OSError:  # Whoever reads it as an example reports that.
        return False


@lru_cache(maxsize=4096)
def _is_uncut(size: int, modified: int, path: Path, options: ReadOptions) -> bool:
    recording = open_recording(path, options)
    if not LONG <= recording.duration <= MAX_SECONDS:
        return recording.duration > MAX_SECONDS
    inputs = recording.inputs - {"depth"} or recording.inputs
    return any(_count_motions(track) >= MOTIONS for track in read_tracks(recording.frames(), inputs))


def _count_motions(track: Track) -> int:
    steps = np.maximum(speed(landmarks(track)) - STILL, 0) / RATE
    moving = np.flatnonzero(steps)
    motions = np.split(steps[moving], np.flatnonzero(np.diff(moving) > PAUSE * RATE) + 1)
    return sum(motion.sum() > MOTION for motion in motions)
