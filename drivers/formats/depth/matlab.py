"""Depth clips and UTD-MHAD skeletons in MATLAB files."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.datasets.skeleton_text import MSR_FPS
from kinact.drivers.formats.depth.images import MIN_SIDE, Convention, DepthRecording, check_shape
from kinact.drivers.formats.depth.matlab_arrays import Array, list_arrays
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe, Recording, assumed_rate
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording
from kinact.drivers.formats.tables.text import BLOCK
from kinact.drivers.layouts import LAYOUTS, joint_map
from kinact.drivers.skeleton import JOINTS

#: The data sets' depth variables: those of UTD-MHAD, MSR-Action3D and MSRGesture3D.
CONVENTIONS = {
    "d_depth": Convention(metric=True),
    "depth": Convention(MSR_FPS, metric=False),
    "depth_part": Convention(MSR_FPS, metric=False, segmented=True),
}


class UtdSkeleton(SkeletonRecording):
    """The variable `d_skel`, (20, 3, frames)."""

    format = "UTD-MHAD skeleton"

    def __init__(self, path: Path, options: ReadOptions, array: Array) -> None:
        super().__init__(path)
        if array.shape[:2] != (JOINTS, 3):
            raise FormatError(f"d_skel must have the shape ({JOINTS}, 3, frames), not {array.shape}.")
        self._array, self._fps = array, options.fps or DEFAULT_FPS
        self.notes["clock"] = assumed_rate(self._fps)

    def _rows(self) -> Iterator[Rows]:
        for index, pages in enumerate(batched(self._array.pages(0), BLOCK, strict=False)):
            yield Rows(
                (index * BLOCK + np.arange(len(pages))) / self._fps,
                joint_map(LAYOUTS["utd"]).positions(np.stack(pages)),
            )


class MatlabDepth(DepthRecording):
    """A variable of (rows, columns, frames)."""

    format = "MATLAB depth"

    def __init__(self, path: Path, options: ReadOptions, name: str, array: Array) -> None:
        self._array = array
        rows, columns, count = array.shape
        if count:
            check_shape(rows, columns)
        # Anyone might call a variable `depth`; MSR-Action3D's always has this size.
        foreign = name == "depth" and (rows, columns) != (240, 320)
        super().__init__(
            path, options, count, Convention() if foreign else CONVENTIONS.get(name, Convention())
        )
        self.notes["variable"] = name

    def _images(self, first: int) -> Iterator[NDArray]:
        return self._array.pages(first)


def is_matlab(probe: Probe) -> bool:
    """Whether a file begins as MATLAB's do."""
    return probe.head.startswith((b"MATLAB 5", b"MATLAB 7"))


def open_matlab(path: Path, options: ReadOptions) -> Recording:
    """The recording in a MATLAB file: a variable that a data set uses, or else its one stack of images."""
    arrays = list_arrays(path)
    if "d_skel" in arrays:
        return UtdSkeleton(path, options, arrays["d_skel"])
    names = [name for name in CONVENTIONS if name in arrays][:1] or [
        name for name, (shape, _) in arrays.items() if min(shape[:2]) >= MIN_SIDE and shape[2] > 1
    ]
    if len(names) != 1:
        raise FormatError(
            f"the MATLAB file holds {len(names) or 'no'} arrays of (rows, columns, frames). "
            "Save depth in millimetres as `d_depth`, or a skeleton of (20, 3, frames) as `d_skel`. "
            "If each file holds one frame, give their folder."
        )
    return MatlabDepth(path, options, names[0], arrays[names[0]])
