"""Recordings that are folders of images: 16-bit PNGs, and the dumps of libfreenect's `record`."""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.depth.images import Convention, DepthRecording, check_shape
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe
from kinact.drivers.formats.tables.clock import MAX_FRAME_STEP, SECONDS, likely_unit, typical_step
from kinact.drivers.formats.tables.text import quote, read_lines
from kinact.drivers.sensors.optics import KINECT1_SHAPE, TYPICAL, Calibration

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
DUMP_INDEX = "INDEX.txt"

_DAMAGED = "{} is cut short or damaged. Copy it again, or remove it."
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_DUMPED_DEPTH = re.compile(r"d-([0-9]{1,20}(?:\.[0-9]+)?)-[0-9]+\.pgm")


class ImageFolder(DepthRecording):
    """A file for each image. Their names may tell the time, unless a rate is given."""

    def __init__(
        self, path: Path, options: ReadOptions, names: list[str], times: list[float] | None, known: Convention
    ) -> None:
        self._names = names
        self._times = times if times and times[-1] > times[0] and not options.fps else None
        super().__init__(path, options, len(names), known)
        if self._times:
            self.fps = 1 / (typical_step(np.array(self._times)) or 1)
            self.notes["clock"] = "the numbers in the file names (--read fps=... counts images instead)"

    def _time(self, index: int) -> float:
        return self._times[index] - self._times[0] if self._times else super()._time(index)


class PngFolder(ImageFolder):
    """16-bit grey PNGs in the order of the numbers in their names. Other pictures are passed over."""

    format = "PNG depth folder"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        headers = {file: _png_header(file) for file in _pngs(path)}
        for file, header in headers.items():
            if header is None:
                raise FormatError(_DAMAGED.format(file.name))
            if header[2]:
                check_shape(*header[:2])
        files = (file for file, header in headers.items() if header and header[2])
        super().__init__(path, options, *numbered_series(files), Convention())

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.path.is_dir() and _has_depth_pngs(probe.path)

    def _images(self, first: int) -> Iterator[NDArray]:
        import cv2

        for name in self._names[first:]:
            image = cv2.imdecode(np.fromfile(self.path / name, np.uint8), cv2.IMREAD_ANYDEPTH)
            if image is None:
                raise FormatError(_DAMAGED.format(name))
            yield image


class FreenectDump(ImageFolder):
    """Raw Kinect v1 disparities, not mirrored, in the order of the index. Colour and tilt are passed over."""

    format = "libfreenect dump"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        entries = (_DUMPED_DEPTH.fullmatch(line.strip()) for line in read_lines(path / DUMP_INDEX))
        found = [(entry[0], float(entry[1])) for entry in entries if entry]
        self._calibration = _read_calibration(path / "device.json")
        known = Convention(
            metric=True, segmented=False, mirrored=False, intrinsics=self._calibration.intrinsics
        )
        super().__init__(path, options, [name for name, _ in found], [time for _, time in found], known)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return is_dump(probe.path)

    def _images(self, first: int) -> Iterator[NDArray]:
        rows, columns = KINECT1_SHAPE
        for name in self._names[first:]:
            with (self.path / name).open("rb") as file:
                header, data = file.readline(64), file.read(2 * rows * columns)
            if (
                header.split() != [b"P5", b"%d" % columns, b"%d" % rows, b"65535"]
                or len(data) < 2 * rows * columns
            ):
                raise FormatError(
                    f"{name} is not a whole {columns}x{rows} image. Remove it from {DUMP_INDEX}."
                )
            # Unlike a standard PGM, the values are little-endian.
            yield self._calibration.to_mm(np.frombuffer(data, "<u2").reshape(rows, columns))


def numbered_series(files: Iterable[Path]) -> tuple[list[str], list[float] | None]:
    """The files' names in the order of the numbers in them, and their seconds if those numbers tell."""
    numbered = sorted(([float(number) for number in _NUMBER.findall(file.stem)], file.name) for file in files)
    names = [name for _, name in numbered]
    if len({_NUMBER.sub("", name.lower()) for name in names}) > 1:
        raise FormatError(
            f"its depth images are not one numbered series ({quote(min(names))}, {quote(max(names))}). "
            "Give each series a folder of its own."
        )
    return names, _times_in([numbers for numbers, _ in numbered])


def _has_depth_pngs(folder: Path) -> bool:
    return any(header and header[2] for header in map(_png_header, _pngs(folder)))


def is_dump(path: Path) -> bool:
    """Whether this folder is libfreenect's."""
    return (path / DUMP_INDEX).is_file() and any(path.glob("d-*.pgm"))


def _pngs(folder: Path) -> Iterator[Path]:
    files = (file for file in folder.iterdir() if file.suffix.lower() == ".png" and file.name[0] != ".")
    return (file for file in files if file.is_file())


def _png_header(path: Path) -> tuple[int, int, bool] | None:
    """A PNG's rows and columns, and whether it is 16-bit grey. None if it does not begin as a PNG does."""
    with path.open("rb") as file:
        head = file.read(26)
    if len(head) < 26 or not head.startswith(PNG_MAGIC):
        return None
    columns, rows = struct.unpack_from(">II", head, 16)
    return rows, columns, head[24:] == b"\x10\x00"


def _times_in(numbers: list[list[float]]) -> list[float] | None:
    """Seconds for each file, if just one of the numbers in the names changes and can be read as time."""
    changing = [np.array(column) for column in zip(*numbers, strict=False) if len(set(column)) > 1]
    if len(changing) != 1 or not np.isfinite(changing[0]).all() or not (step := typical_step(changing[0])):
        return None
    if 1 <= step <= MAX_FRAME_STEP:
        return (changing[0] / DEFAULT_FPS).tolist()
    unit = likely_unit(step)
    return ((changing[0] - changing[0][0]) * SECONDS[unit]).tolist() if unit else None


def _read_calibration(path: Path) -> Calibration:
    """The unit's own calibration, which libfreenect 0.6 and later save beside a dump."""
    if not path.is_file():
        return TYPICAL
    try:
        device = msgspec.json.decode(path.read_bytes())
        values = {"const_shift": device["const_shift"], **device["reg_info"]["zero_plane_info"]}
        calibration = msgspec.convert(values, Calibration)
        if min(astuple(calibration)) > 0:
            return calibration
    except msgspec.DecodeError, KeyError, TypeError:
        pass
    raise FormatError(f"{path.name} holds no valid calibration. Remove it to use a typical Kinect's.")
