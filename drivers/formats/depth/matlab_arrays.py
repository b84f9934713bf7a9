"""Numeric arrays of two or three dimensions in MATLAB files."""

import math
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError

HEADER_SIZE = 128
DAMAGED = "the MATLAB file is cut short or damaged. Copy it again."
#: A file with more variables than this is a workspace, not a clip.
MAX_VARIABLES = 1000
#: Bytes of a v7.3 array that are unpacked at once. Its chunks may span every page, so few passes are better.
SLAB = 32 << 20
#: No array packs to less than this share of its size.
MAX_COMPRESSION = 1100

#: The most bytes of a v5 array, which is read whole. MATLAB itself saves none that is larger.
MAX_V5_BYTES = 1 << 31

_MATRIX, _COMPRESSED = 14, 15
_NUMERIC_CLASSES, _COMPLEX = range(6, 16), 0x800
#: The bytes of each numeric type.
_SIZES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8}


class Array(NamedTuple):
    """A variable: its shape (rows, columns, pages), and its pages (rows, columns) from a given index on."""

    shape: tuple[int, int, int]
    pages: Callable[[int], Iterator[NDArray]]


def list_arrays(path: Path) -> dict[str, Array]:
    """The file's numeric variables of two or three dimensions, by name."""
    with path.open("rb") as file:
        marker = file.read(HEADER_SIZE)[124:]
        if marker == b"\x00\x02IM":
            return _list_hdf5(path)
        if marker not in (b"\x00\x01IM", b"\x01\x00MI"):
            raise FormatError(DAMAGED)
        order = "<" if marker.endswith(b"IM") else ">"
        arrays, offset, end = {}, HEADER_SIZE, path.stat().st_size
        for _ in range(MAX_VARIABLES):
            if offset >= end:
                break
            file.seek(offset)
            try:
                size, name, shape = _v5_header(file.read(4096), order)
            except (struct.error, zlib.error, IndexError) as error:
                raise FormatError(DAMAGED) from error
            if offset + size > end:
                raise FormatError(DAMAGED)
            if len(shape) in (2, 3):
                load = cache(partial(_v5_values, path, offset, size, name, _three(shape)))
                arrays[name] = Array(_three(shape), partial(_v5_pages, load))
            offset += size
        return arrays


def _three(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """MATLAB drops a last dimension of 1."""
    return shape[0], shape[1], shape[2] if len(shape) == 3 else 1


def _v5_header(data: bytes, order: str) -> tuple[int, str, tuple[int, ...]]:
    """The bytes, name and shape of the variable that begins with `data`. Unless it is numeric, its shape is ().

    scipy trusts the sizes in a header, and crashes at an unknown type, so those are checked here.
    """
    kind, stored = struct.unpack_from(f"{order}II", data)
    room = stored
    if kind == _COMPRESSED:
        data, room = zlib.decompressobj().decompress(data[8 : 8 + stored], 1024), stored * MAX_COMPRESSION
    offset, fields = 8, []
    if struct.unpack_from(f"{order}I", data)[0] != _MATRIX:
        raise FormatError(DAMAGED)
    flags = struct.unpack_from(f"{order}I", data, 16)[0] if stored else 0
    if flags & 0xFF not in _NUMERIC_CLASSES or flags & _COMPLEX:
        return 8 + stored, "", ()
    # Flags, shape, name and values. An element of up to four bytes sits inside its tag.
    for _ in range(4):
        kind, size = struct.unpack_from(f"{order}II", data, offset)
        kind, size, start = (
            (kind & 0xFFFF, kind >> 16, offset + 4) if kind >> 16 else (kind, size, offset + 8)
        )
        fields.append(data[start : start + size])
        offset = start + size + -(start + size) % 8
    shape = struct.unpack(f"{order}{len(fields[1]) // 4}I", fields[1])
    if len(fields[0]) != 8 or kind not in _SIZES or size != math.prod(shape) * _SIZES[kind] or size > room:
        raise FormatError(DAMAGED)
    if size > MAX_V5_BYTES:
        raise FormatError("it has an array of over 2 GiB. Save it with MATLAB's -v7.3.")
    return 8 + stored, fields[2].decode("latin-1"), shape


def _v5_values(path: Path, offset: int, size: int, name: str, shape: tuple[int, int, int]) -> NDArray:
    """The variable at `offset`. scipy is shown no other."""
    from scipy.io import matlab

    with path.open("rb") as file:
        header = file.read(HEADER_SIZE)
        file.seek(offset)
        alone = BytesIO(header + file.read(size))
    try:
        return matlab.loadmat(alone)[name].reshape(shape, order="F")
    except (matlab.MatReadError, zlib.error, OSError, ValueError, TypeError, KeyError) as error:
        raise FormatError(DAMAGED) from error


def _v5_pages(load: Callable[[], NDArray], first: int) -> Iterator[NDArray]:
    yield from load().transpose(2, 0, 1)[first:]


@contextmanager
def _hdf5_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, RuntimeError, TypeError, ValueError, OverflowError) as error:
        raise FormatError(DAMAGED) from error


def _list_hdf5(path: Path) -> dict[str, Array]:
    """A v7.3 file is HDF5, with the axes reversed."""
    import h5py

    arrays = {}
    with _hdf5_faults(), h5py.File(path, "r") as file:
        for name in list(file)[:MAX_VARIABLES]:
            # Links and external storage would read other files than this one.
            item = file[name] if isinstance(file.get(name, getlink=True), h5py.HardLink) else None
            if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual:
                continue
            if item.attrs.get("MATLAB_empty"):
                arrays[name] = Array((0, 0, 0), lambda _: iter(()))
            elif item.ndim in (2, 3) and item.dtype.kind in "iuf":
                if item.nbytes > MAX_COMPRESSION * path.stat().st_size:
                    raise FormatError(DAMAGED)
                arrays[name] = Array(_three(item.shape[::-1]), partial(_hdf5_pages, path, name))
    return arrays


def _hdf5_pages(path: Path, name: str, first: int) -> Iterator[NDArray]:
    import h5py

    with _hdf5_faults(), h5py.File(path, "r") as file:
        data = file[name]
        if data.ndim == 2:
            yield data[()].T
            return
        step = max(1, SLAB * len(data) // data.nbytes)
        for start in range(first, len(data), step):
            yield from data[start : start + step].transpose(0, 2, 1)
