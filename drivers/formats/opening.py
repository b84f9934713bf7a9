"""Recognises a recording's format from its content."""

from collections.abc import Callable
from pathlib import Path

from kinact.drivers.formats.datasets import DATASETS
from kinact.drivers.formats.depth import DepthRecording
from kinact.drivers.formats.matlab import open_matlab
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.pairs import PairedRecording, find_pair
from kinact.drivers.formats.recording import FormatError, Recording, reading
from kinact.drivers.formats.skeleton_table import SkeletonTable

Reader = Callable[[Path, ReadOptions], Recording]


def open_recording(path: Path, options: ReadOptions = DEFAULTS) -> Recording:
    """Open a recording of any format. Either file of a pair opens the pair."""
    if options.pair and (pair := find_pair(path)):
        skeleton, depth = (_open_file(file, options) for file in pair)
        if skeleton.inputs == {"skeleton"} and isinstance(depth, DepthRecording):
            return PairedRecording(skeleton, depth, options)
    return _open_file(path, options)


def is_recording(path: Path) -> bool:
    """Whether the file begins as a recording does."""
    return _reader(path) is not SkeletonTable


def _open_file(path: Path, options: ReadOptions) -> Recording:
    with reading(path):
        return _reader(path)(path, options)


def _reader(path: Path) -> Reader:
    with path.open("rb") as file:
        head = file.read(1 << 14)
    if head.startswith(b"MATLAB"):
        return open_matlab
    lines = head.decode("utf-8-sig", errors="replace").strip().splitlines()
    if not lines:
        raise FormatError("it is empty. Record or copy it again.")
    return next((dataset for dataset in DATASETS if dataset.fits(lines[0])), SkeletonTable)
