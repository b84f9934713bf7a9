"""Three-dimensional numeric arrays in MATLAB files, read one page at a time.

scipy's reader loads a v5 array whole, and trusts the size in its header; so v5 is read here.
"""

import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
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

_MATRIX, _COMPRESSED = 14, 15
_NUMERIC_CLASSES = range(6, 16)
_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}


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
            variable = _Variable(file, offset, order)
            if variable.end > end:
                raise FormatError(DAMAGED)
            if variable.shape:
                arrays[variable.name] = Array(variable.shape, partial(_v5_pages, path, offset, order))
            offset = variable.end
        return arrays


def _three(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """MATLAB drops a last dimension of 1."""
    return shape[0], shape[1], shape[2] if len(shape) == 3 else 1


class _Variable:
    """A v5 variable, opened up to its first value. `shape` is None if it is not an array of ours."""

    def __init__(self, file: BinaryIO, offset: int, order: str) -> None:
        self._file, self._order = file, order
        self._inflater: zlib._Decompress | None = None
        self._inline = b""
        self.shape: tuple[int, int, int] | None = None
        file.seek(offset)
        kind, size = self._tag()
        self.end = offset + 8 + size
        room = size
        if kind == _COMPRESSED:
            self._inflater, room = zlib.decompressobj(), size * MAX_COMPRESSION
            kind, _ = self._tag()
        if kind != _MATRIX:
            raise FormatError(DAMAGED)
        if not size or (self._integers() or (0,))[0] & 0xFF not in _NUMERIC_CLASSES:
            return
        shape, self.name = self._integers(), self._field().decode(errors="replace")
        kind, size = self._tag()
        if len(shape) in (2, 3) and kind in _TYPES:
            self.shape, self.dtype = _three(shape), np.dtype(order + _TYPES[kind])
            if size != self.shape[0] * self.shape[1] * self.shape[2] * self.dtype.itemsize or size > room:
                raise FormatError(DAMAGED)

    def read(self, size: int) -> bytes:
        """Exactly `size` of the variable's next bytes."""
        data, self._inline = self._inline[:size], self._inline[size:]
        if self._inflater is None:
            data += self._file.read(size - len(data))
        else:
            while len(data) < size and (part := self._inflate(self._inflater, size - len(data))) is not None:
                data += part
        if len(data) < size:
            raise FormatError(DAMAGED)
        return data

    def finish(self) -> None:
        """Read on to the checksum, without which damage would pass for values."""
        while self._inflater is not None and not self._inflater.eof:
            if self._inflate(self._inflater, 1 << 16) is None:
                raise FormatError(DAMAGED)

    def _inflate(self, inflater: "zlib._Decompress", size: int) -> bytes | None:
        if inflater.eof:
            return None
        packed = inflater.unconsumed_tail or self._file.read(1 << 16)
        try:
            return inflater.decompress(packed, size) or (b"" if packed else None)
        except zlib.error as error:
            raise FormatError(DAMAGED) from error

    def _tag(self) -> tuple[int, int]:
        """The type and size of the next element. One of four bytes or fewer sits inside its tag."""
        self._inline = b""
        tag = self.read(8)
        kind, size = struct.unpack(f"{self._order}II", tag)
        if kind >> 16:
            self._inline = tag[4:]
            return kind & 0xFFFF, min(kind >> 16, 4)
        return kind, size

    def _field(self) -> bytes:
        _, size = self._tag()
        if size > 1024:
            raise FormatError(DAMAGED)
        return self.read(size if self._inline else size + -size % 8)[:size]

    def _integers(self) -> tuple[int, ...]:
        data = self._field()
        return struct.unpack_from(f"{self._order}{len(data) // 4}I", data)


def _v5_pages(path: Path, offset: int, order: str, first: int) -> Iterator[NDArray]:
    with path.open("rb") as file:
        variable = _Variable(file, offset, order)
        rows, columns, count = variable.shape or (0, 0, 0)
        for index in range(count):
            data = variable.read(rows * columns * variable.dtype.itemsize)
            if index >= first:
                yield np.frombuffer(data, variable.dtype).reshape(columns, rows).T
        variable.finish()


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
