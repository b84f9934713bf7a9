"""The `.bin` depth clips of Microsoft Research: frames, columns and rows, then the pixels, all int32.

In MSR DailyActivity3D, each row of depth is followed by a row of player ids, a byte each.
"""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.datasets.skeleton_text import MSR_FPS
from kinact.drivers.formats.depth.images import Convention, DepthRecording, check_shape
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError, Probe

_HEADER = struct.Struct("<III")
#: MSR DailyActivity3D shows whole rooms, at the Kinect's own rate and in its millimetres.
DAILY_ACTIVITY = Convention()


class MsrBin(DepthRecording):
    """The format has no signature, so the header must account for the file's size exactly."""

    format = "MSR depth"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        with path.open("rb") as file:
            count, self._columns, self._rows = _HEADER.unpack(file.read(_HEADER.size))
        check_shape(self._rows, self._columns)
        pixels, size = count * self._rows * self._columns, path.stat().st_size
        claimed, with_players = _HEADER.size + 4 * pixels, pixels and size == _HEADER.size + 5 * pixels
        self._row = np.dtype(
            [("depth", "<i4", (self._columns,)), ("players", "u1", (self._columns * bool(with_players),))]
        )
        if claimed != size and not with_players:
            raise FormatError(
                f"as an MSR clip of {count} frames of {self._columns}x{self._rows} it would have {claimed} "
                f"bytes, but it has {size}. It is cut short, or of another format."
            )
        super().__init__(
            path, options, count, DAILY_ACTIVITY if with_players else Convention(MSR_FPS, metric=False)
        )

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        """Whether these first bytes could be a header: its sizes are above 0 and far below 2**16."""
        head = probe.head
        return len(head) >= _HEADER.size and all(0 < side < 0xFFFF for side in _HEADER.unpack_from(head)[1:])

    def _images(self, first: int) -> Iterator[NDArray]:
        size = self._rows * self._row.itemsize
        with self.path.open("rb") as file:
            file.seek(_HEADER.size + first * size)
            while len(data := file.read(size)) == size:
                yield np.frombuffer(data, self._row)["depth"]
