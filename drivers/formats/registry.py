"""Recognises a recording's format from its content."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kinact.drivers.formats.datasets.kinectron import Kinectron
from kinact.drivers.formats.datasets.ntu import NtuSkeleton
from kinact.drivers.formats.datasets.skeleton_text import DATASETS
from kinact.drivers.formats.depth.folders import PNG_MAGIC, FreenectDump, PngFolder, is_depth_folder, is_dump
from kinact.drivers.formats.depth.images import DepthRecording
from kinact.drivers.formats.depth.matlab import open_matlab
from kinact.drivers.formats.depth.msr_bin import MsrBin
from kinact.drivers.formats.mcap.layout import MAGIC as MCAP_MAGIC
from kinact.drivers.formats.mcap.reader import McapRecording
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.pairs import PairedRecording, find_pair
from kinact.drivers.formats.recording import FormatError, Recording, reading
from kinact.drivers.formats.tables.skeleton_table import SkeletonTable, find_table

Reader = Callable[[Path, ReadOptions], Recording]

#: Bytes that a format is recognised by.
HEAD = 1 << 14
#: Files that are often tried, by their first bytes, and what to do with them.
FOREIGN: dict[bytes | tuple[bytes, ...], str] = {
    PNG_MAGIC: "it is one picture. Give the folder that holds the 16-bit PNGs.",
    (b"\xff\xfe", b"\xfe\xff"): "it is UTF-16 text. Save it as UTF-8.",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "it is a workbook, a model or an archive, not a recording. "
    "Save a table as CSV.",
    b"\x1f\x8b": "it is compressed. Unpack it first.",
    b"version https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`.",
}


def open_recording(path: Path, options: ReadOptions = DEFAULTS) -> Recording:
    """Open a recording of any format. Either file of a pair opens the pair."""
    if options.pair and (pair := find_pair(path)):
        skeleton, depth = (_open_file(file, options) for file in pair)
        if skeleton.inputs == {"skeleton"} and isinstance(depth, DepthRecording):
            return PairedRecording(skeleton, depth, options)
    return _open_file(path, options)


def is_recording(path: Path) -> bool:
    """Whether the file begins as a recording does."""
    try:
        _reader(path)
    except FormatError:
        return False
    return True


def _open_file(path: Path, options: ReadOptions) -> Recording:
    with reading(path):
        return _reader(path)(path, options)


def _reader(path: Path) -> Reader:
    if path.is_dir():
        if not is_depth_folder(path):
            raise FormatError(
                "it is a folder, but not of 16-bit PNGs or from libfreenect. Name a file in it."
            )
        return FreenectDump if is_dump(path) else PngFolder
    if path.exists() and not path.is_file():
        raise FormatError("it is a pipe or a device. Save the recording to a file first.")
    with path.open("rb") as file:
        head = file.read(HEAD)
    if head.startswith(MCAP_MAGIC):
        return McapRecording
    if head.startswith((b"MATLAB 5", b"MATLAB 7")):
        return open_matlab
    if MsrBin.fits(head):
        return MsrBin
    for magic, remedy in FOREIGN.items():
        if head.startswith(magic):
            raise FormatError(remedy)
    return _text_reader(path, head.decode("utf-8-sig", errors="replace").strip())


def _text_reader(path: Path, text: str) -> Reader:
    if not text and path.stat().st_size <= HEAD:
        raise FormatError("it is empty. Record or copy it again.")
    lines = [line for line in text.splitlines() if line.strip()] or [""]
    if dataset := next((dataset for dataset in DATASETS if dataset.fits(lines[0])), None):
        return dataset
    if NtuSkeleton.fits(lines):
        return NtuSkeleton
    if Kinectron.fits(text):
        return Kinectron
    if "\0" not in text and (table := find_table(path)):
        return partial(SkeletonTable, table=table)
    raise FormatError(
        "it is not a recording that kinact knows. A table needs a header that names each joint's columns, "
        "as in HandRight_x. docs/formats.md lists the formats."
    )
