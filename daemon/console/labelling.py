"""Reading recordings for the browser, and saving their label files."""

import math
import shutil
import threading
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from kinact.daemon.console.library import Library, unused
from kinact.daemon.console.pictures import depth_picture, poses
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import Span, labels_path, read_labels, write_labels
from kinact.drivers.frame import Frame, without_depth
from kinact.models.perception.cleaning import Cleaner

#: The browser holds all skeletons of a recording, about 100 MB for an hour of one person.
MAX_HOURS = 4
#: Frames in one answer.
BATCH = 600
#: Up to this many seconds ahead, reading on is quicker than starting again.
READ_ON = 2.0


class Labeller:
    """A label file's `version` is a digest of its content, and None if there is none."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._skeletons, self._images = _Reader(library), _Reader(library)
        self._written: dict[Path, str | None] = {}
        self._lock = threading.Lock()

    def open(self, name: str) -> dict[str, Any]:
        recording = self._library.open(name)
        if recording.duration > MAX_HOURS * 3600:
            raise KinactError(f"{recording.path} is over {MAX_HOURS} hours long. Label shorter recordings.")
        path = labels_path(recording.path)
        spans = read_labels(path, self._library.options_for(recording.path)) if path.exists() else []
        return {
            "duration": float(recording.duration),
            "inputs": sorted(recording.inputs),
            "file": str(path),
            "version": _version(path),
            "spans": [span._asdict() for span in spans],
        }

    def poses(self, name: str, after: float | None = None) -> list[dict[str, Any]]:
        """The next skeletons after a time, or the first. Empty at the end."""
        return poses(self._skeletons.read(name, -math.inf if after is None else after, BATCH))

    def depth(self, name: str, time: float) -> dict[str, Any] | None:
        """The picture of the first frame from this time on."""
        frames = self._images.read(name, time - 1e-3, 1)
        return depth_picture(frames[0]) if frames else None

    def save(
        self, name: str, spans: list[tuple[float, float, str]], version: str | None, replace: bool = False
    ) -> dict[str, Any]:
        """Write the label file. One that is not the console's own needs `replace`, and is kept as a copy."""
        path, backup = labels_path(self._library.path(name)), None
        with self._lock:
            found = _version(path)
            if found is not None and not found == version == self._written.get(path):
                if not replace:
                    why = (
                        "was not written in this run of the console"
                        if found == version
                        else "has changed since it was opened"
                    )
                    return {"question": f"{path.name} {why}."}
                backup = shutil.copy2(path, unused(path.with_name(f"{path.name}.bak")))
            write_labels(path, [Span(*span) for span in spans])
            self._written[path] = _version(path)
        return {"version": self._written[path], "backup": backup and Path(backup).name}


class _Reader:
    """Keeps its place in a recording, so that going through it in many steps reads it once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._name: str | None = None
        self._time = math.inf
        self._frames: Iterator[Frame | None] = iter(())
        self._lock = threading.Lock()

    def read(self, name: str, after: float, most: int) -> list[Frame]:
        """Up to `most` frames that are later than `after`. Only a single one keeps its depth."""
        with self._lock:
            if name != self._name or not self._time <= after <= self._time + READ_ON:
                self._frames = map(Cleaner().clean, self._library.open(name).frames(max(after, 0.0)))
            self._name, found = None, []
            for frame in self._frames:
                if frame is not None and frame.time > after:
                    found.append(frame if most == 1 else without_depth(frame))
                    if len(found) == most:
                        break
            if found:
                self._name, self._time = name, found[-1].time
            return found


def _version(path: Path) -> str | None:
    return sha256(path.read_bytes()).hexdigest() if path.exists() else None
