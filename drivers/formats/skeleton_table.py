"""Tables with a named column for each coordinate of each joint."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.rows import Rows, SkeletonRecording
from kinact.drivers.formats.text import read_lines
from kinact.drivers.skeleton import JOINT_NAMES


class SkeletonTable(SkeletonRecording):
    format = "skeleton table"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)

    def _rows(self) -> Iterator[Rows]:
        header, *rows = csv.reader(read_lines(self.path))
        names = [name.replace("_", "") for name in header]
        try:
            columns = [
                names.index(j + a) if j + a in names else names.index(j + a.upper())
                for j in JOINT_NAMES
                for a in "xyz"
            ]
        except ValueError as error:
            raise FormatError("it is not a recording.") from error
        times = np.array([float(row[0]) for row in rows]) / (1 if names[0] == "time" else 1000)
        joints = np.array([[float(row[c] or "nan") for c in columns] for row in rows]).reshape(-1, 20, 3)
        order = np.argsort(times, kind="stable")
        ids = (
            np.array([int(row[names.index("person")] or 0) for row in rows])[order]
            if "person" in names
            else None
        )
        yield Rows(times[order], joints[order], None, ids)
