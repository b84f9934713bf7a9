"""The skeleton text files of public data sets, which have no header that explains them."""

from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe, assumed_rate
from kinact.drivers.formats.tables.clock import MAX_FRAME_STEP, typical_step
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording, refuse_wrong_order
from kinact.drivers.formats.tables.text import BLOCK, count_numbers, filled_lines, parse_lines
from kinact.drivers.layouts import LAYOUTS, joint_map
from kinact.drivers.skeleton import JOINT_NAMES, JOINTS

#: The rate of the clips from Microsoft Research, skeleton and depth.
MSR_FPS = 15.0
NEEDS_HEADER = "its first column is not {}. Add a header, or pass --read layout=time,kinect1:xyz{}."


class NumberLines(SkeletonRecording):
    """A file in which every line holds the same count of numbers."""

    width: int
    lines_per_frame = 1
    #: Frames a second, or None if the file has a clock.
    fps: float | None = None

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self._fps = options.fps or self.fps or DEFAULT_FPS
        if self.fps:
            self.notes["clock"] = assumed_rate(self._fps)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return not probe.options.layout and count_numbers(probe.lines[0]) == cls.width

    def _lines(self) -> Iterator[tuple[int, str]]:
        return filled_lines(self.path)

    def _numbers(self) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """Blocks of frames: their times by the frame rate (N,), and their numbers (N, all of a frame's)."""
        for index, lines in enumerate(batched(self._lines(), BLOCK * self.lines_per_frame, strict=False)):
            values = parse_lines(lines, self.width)
            count, rest = divmod(len(lines), self.lines_per_frame)
            if rest:
                raise FormatError(
                    f"it is cut short: its last frame has only {rest} joints. "
                    "Copy it again, or name another tracker's joints with --read layout=..."
                )
            yield (index * BLOCK + np.arange(count)) / self._fps, values.reshape(count, -1)


class MsrAction3d(NumberLines):
    """A line of `x y z confidence` for each joint."""

    format = "MSR-Action3D skeleton"
    width = 4
    lines_per_frame = JOINTS
    fps = MSR_FPS

    def _rows(self) -> Iterator[Rows]:
        for times, values in self._numbers():
            bodies = values.reshape(-1, JOINTS, 4)
            # The data set also comes in screen coordinates, which look the same but are pixels.
            if (np.abs(bodies[..., :3]) > 20).mean() > 0.5:
                raise FormatError("its positions are not in metres. Use the data set's skeleton3D files.")
            if not times[0]:
                refuse_wrong_order(bodies[..., :3], "msr", ":xyzc")
            bodies = joint_map(LAYOUTS["msr"]).positions(bodies)
            yield Rows(times, bodies[..., :3], bodies[..., 3])


class UtKinect(NumberLines):
    """A frame number, then `x y z` for each joint."""

    format = "UTKinect skeleton"
    width = 1 + 3 * JOINTS

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self._fps = options.fps or 60.0
        self.notes["clock"] = f"frame numbers, {self._fps:g} a second (--read fps=...)"

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return super().fits(probe) and probe.lines[0].split()[0].isdecimal()

    def _rows(self) -> Iterator[Rows]:
        for _, values in self._numbers():
            numbers = values[:, 0]
            if (numbers != np.round(numbers)).any() or _usual_step(numbers, 1) > MAX_FRAME_STEP:
                raise FormatError(NEEDS_HEADER.format("UTKinect's frame numbers", ""))
            yield Rows(values[:, 0] / self._fps, values[:, 1:].reshape(-1, JOINTS, 3))


class Msrc12(NumberLines):
    """Microseconds, then `x y z tracked` for each joint."""

    format = "MSRC-12 skeleton"
    width = 1 + 4 * JOINTS

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self.notes["clock"] = "first column, in microseconds"

    def _rows(self) -> Iterator[Rows]:
        for _, values in self._numbers():
            if not 1e4 <= _usual_step(values[:, 0], 1e4) <= 2e5:
                raise FormatError(NEEDS_HEADER.format("MSRC-12's microseconds", "s"))
            yield Rows(values[:, 0] / 1e6, values[:, 1:].reshape(-1, JOINTS, 4)[..., :3])


class Precog(NumberLines):
    """A header of joint names, then rows of `x y z;` for each joint and the number of an action."""

    format = "PRECOG skeleton"
    width = 3 * JOINTS
    fps = DEFAULT_FPS

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return tuple(name.strip() for name in probe.lines[0].split(";")[:JOINTS]) == JOINT_NAMES

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in islice(filled_lines(self.path), 1, None):
            if line.strip("; \n"):
                yield (
                    number,
                    " ".join(line.split(";")[:JOINTS]).replace(",", ".").strip() or "0 " * self.width,
                )

    def _rows(self) -> Iterator[Rows]:
        for times, values in self._numbers():
            yield Rows(times, values.reshape(-1, JOINTS, 3))


def _usual_step(values: NDArray[np.float64], default: float) -> float:
    """The step of a block's clock, or the default if a few rows, which may straddle a gap, are all it has."""
    return (typical_step(values) if len(values) > 8 else None) or default
