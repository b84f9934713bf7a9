"""Florence3D, as Vemulapalli and others packed it: all clips in one MATLAB file."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError, assumed_rate, reading
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording
from kinact.drivers.layouts import to_skeleton

#: The set states no rate. At this one, sitting down takes about 1.5 s.
FLORENCE_FPS = 15.0
#: The file has 2.4 MB, and scipy reads all of it at once.
MAX_BYTES = 50 << 20


class Clip(NamedTuple):
    """Joints (T, 15, 3) in OpenNI's order and our axes, and the numbers of the action and the subject."""

    joints: NDArray[np.float32]
    action: int
    subject: int


def read_florence(path: Path) -> list[Clip]:
    """All clips of `skeletal_data.mat`."""
    with reading(path):
        status = path.stat()
        if status.st_size > MAX_BYTES:
            raise FormatError(f"it has over {MAX_BYTES >> 20} MB, so it is not Florence3D.")
        return _read(path.absolute(), status.st_mtime_ns)


@lru_cache(maxsize=1)
def _read(path: Path, modified: int) -> list[Clip]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        rows = loadmat(path, simplify_cells=True, variable_names=["skeletal_data"])["skeletal_data"]
        return [
            # Stored as (x, depth, up) by joint by frame.
            Clip(
                np.ascontiguousarray(
                    row["original_skeletal_data"].reshape(3, 15, -1)[[0, 2, 1]].T, np.float32
                ),
                int(row["action"]),
                int(row["subject"]),
            )
            for row in rows
        ]
    except (MatReadError, NotImplementedError, LookupError, TypeError, ValueError, zlib.error) as error:
        raise FormatError("it is damaged, or not Florence3D's `skeletal_data`. Copy it again.") from error


class FlorenceClip(SkeletonRecording):
    """One of the file's clips."""

    format = "Florence3D skeleton"

    def __init__(self, path: Path, options: ReadOptions, index: int) -> None:
        super().__init__(path)
        self._joints, self._fps = read_florence(path)[index].joints, options.fps or FLORENCE_FPS
        self.notes["clock"] = assumed_rate(self._fps)

    def _rows(self) -> Iterator[Rows]:
        yield Rows(np.arange(len(self._joints)) / self._fps, to_skeleton(self._joints))
