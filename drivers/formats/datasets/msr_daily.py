"""The skeleton text files of MSR DailyActivity3D, which lie beside its depth."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe, assumed_rate
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording
from kinact.drivers.formats.tables.text import filled_lines, parse_lines, quote
from kinact.drivers.skeleton import JOINTS

#: A body's lines: for each joint one in metres, and one in the picture.
BODY_LINES = 2 * JOINTS


class MsrDaily(SkeletonRecording):
    """A line with the counts of frames and joints. Each frame is a count of lines, and those lines."""

    format = "MSR DailyActivity3D skeleton"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self._fps = options.fps or DEFAULT_FPS
        self.notes["clock"] = assumed_rate(self._fps)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return re.match(rf"\d+ +{JOINTS}\s+(0|40|80) *[\r\n]", probe.text) is not None

    def _rows(self) -> Iterator[Rows]:
        lines = islice(filled_lines(self.path), 1, None)
        for frame, (number, line) in enumerate(lines):
            if line.strip() not in ("0", "40", "80"):
                raise FormatError(f"line {number} should be a count of lines, not {quote(line)}.")
            if len(own := list(islice(lines, int(line)))) < int(line):
                raise FormatError("it is cut short in its last frame. Copy it again.")
            # The data set's authors use only the first of two bodies.
            joints = parse_lines(own[:BODY_LINES:2], 4)[:, :3] if own else np.zeros((JOINTS, 3))
            yield Rows(np.array([frame / self._fps]), joints[None])
