"""Recognises a recording's format from its content. A new format is one module, and one line in `FORMATS`."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from kinact.drivers.files import as_path
from kinact.drivers.formats.datasets.kinectron import Kinectron
from kinact.drivers.formats.datasets.msr_daily import MsrDaily
from kinact.drivers.formats.datasets.ntu import NtuSkeleton
from kinact.drivers.formats.datasets.skeleton_text import MsrAction3d, Msrc12, Precog, UtKinect
from kinact.drivers.formats.depth.arrays import ArrayFolder, NumpyDepth
from kinact.drivers.formats.depth.folders import PNG_MAGIC, FreenectDump, PngFolder
from kinact.drivers.formats.depth.images import DepthRecording
from kinact.drivers.formats.depth.matlab import is_matlab, open_matlab
from kinact.drivers.formats.depth.msr_bin import MsrBin
from kinact.drivers.formats.depth.realsense import RealSenseRecording
from kinact.drivers.formats.mcap.reader import McapRecording
from kinact.drivers.formats.options import DEFAULTS, ReadOptions, with_settings
from kinact.drivers.formats.pairs import PairedRecording, find_pair
from kinact.drivers.formats.recording import HEAD, FormatError, Probe, Recording, reading
from kinact.drivers.formats.tables.skeleton_table import SkeletonTable

type Reader = Callable[[Path, ReadOptions], Recording]

#: Each format's test and its reader. The first that fits is taken, so those with a signature come first.
FORMATS: tuple[tuple[Callable[[Probe], bool], Reader], ...] = (
    (McapRecording.fits, McapRecording),
    (RealSenseRecording.fits, RealSenseRecording),
    (is_matlab, open_matlab),
    (NumpyDepth.fits, NumpyDepth),
    (FreenectDump.fits, FreenectDump),
    (PngFolder.fits, PngFolder),
    (ArrayFolder.fits, ArrayFolder),
    (MsrBin.fits, MsrBin),
    (MsrAction3d.fits, MsrAction3d),
    (UtKinect.fits, UtKinect),
    (Msrc12.fits, Msrc12),
    (Precog.fits, Precog),
    (MsrDaily.fits, MsrDaily),
    (NtuSkeleton.fits, NtuSkeleton),
    (Kinectron.fits, Kinectron),
    (SkeletonTable.fits, SkeletonTable),
    (SkeletonTable.fits_numbers, SkeletonTable),
)
#: Files that are often tried, by their first bytes, and what to do with them.
FOREIGN: dict[bytes | tuple[bytes, ...], str] = {
    PNG_MAGIC: "it is one picture. Give the folder that holds the 16-bit PNGs.",
    (b"\xff\xfe", b"\xfe\xff"): "it is UTF-16 text. Save it as UTF-8.",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "it is a workbook, a model or an archive, not a recording. "
    "Save a table as CSV.",
    b"\x1f\x8b": "it is compressed. Unpack it first.",
    b"version https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`.",
}


def open_recording(
    path: str | PathLike[str], options: ReadOptions = DEFAULTS, **read_options: Any
) -> Recording:
    """Open a recording of any format, for its `frames()` or its `arrays()`. Either file of a pair opens the pair.

    `read_options` are the keys of `--read`, such as `fps=15` or `depth_scale=0.2`.
    """
    path, options = as_path(path), with_settings(options, read_options)
    if options.pair and (pair := find_pair(path)):
        skeleton, depth = (_open_file(file, options) for file in pair)
        if skeleton.inputs == {"skeleton"} and isinstance(depth, DepthRecording):
            return PairedRecording(skeleton, depth, options)
    return _open_file(path, options)


def is_recording(path: Path, options: ReadOptions = DEFAULTS) -> bool:
    """Whether the file begins as a recording does."""
    try:
        if _reader(path, options) is SkeletonTable and not options.layout:
            # Mere numbers could be anything.
            return SkeletonTable.fits(Probe.of(path, options))
    except FormatError:
        return False
    return True


def is_depth_folder(path: Path) -> bool:
    """Whether this folder is one recording."""
    return path.is_dir() and is_recording(path)


def _open_file(path: Path, options: ReadOptions) -> Recording:
    with reading(path):
        return _reader(path, options)(path, options)


def _reader(path: Path, options: ReadOptions) -> Reader:
    probe = Probe.of(path, options)
    if not (probe.text or len(probe.head) == HEAD or path.is_dir()):
        raise FormatError("it is empty. Record or copy it again.")
    for magic, remedy in FOREIGN.items():
        if probe.head.startswith(magic):
            raise FormatError(remedy)
    for fits, reader in FORMATS:
        if fits(probe):
            return reader
    if path.is_dir():
        raise FormatError("it is a folder, but not of depth images. Name a file in it.")
    raise FormatError(
        "it is not a recording that kinact knows. A table needs a header that names each joint's columns, "
        "as in HandRight_x. docs/formats.md lists the formats."
    )
