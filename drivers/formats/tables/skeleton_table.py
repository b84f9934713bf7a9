"""Tables with a named column for each coordinate of each joint: kinact's own CSV, and other programs'."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import NO_FRAMES, FormatError, Probe
from kinact.drivers.formats.tables.joints import (
    AXES,
    METRES,
    find_axes,
    find_joint_columns,
    find_unit,
    is_azure,
    joint_column,
)
from kinact.drivers.formats.tables.numbers import (
    MARKS,
    find_decimal_mark,
    has_nonzero,
    parse_cells,
    parse_numbers,
)
from kinact.drivers.formats.tables.ordering import sort_rows
from kinact.drivers.formats.tables.row_times import RowTimes
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording
from kinact.drivers.formats.tables.table import Row, Table
from kinact.drivers.skeleton import HIP_CENTER, JOINTS

#: Tracked rows that a table's decimal mark, unit and axes are judged by.
SAMPLE = 64
#: Hips further apart than this, in metres, at one instant are two people's.
APART = 0.3
#: Coordinates beyond this are faults in any unit, and would overflow the statistics.
ABSURD = 1e12


def find_table(path: Path) -> Table | None:
    """The table in a file, if some line of it names the positions of at least two joints."""
    return Table.find(path, lambda header: sum(map(bool, map(joint_column, header[:2000]))) >= 6)


class SkeletonTable(SkeletonRecording):
    """How the table is written is settled once, from its first rows."""

    format = "skeleton table"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        table = find_table(path)
        assert table is not None
        self._columns = find_joint_columns(table.header)
        self._table = table = table.of_numbers(max(self._columns) + 1)
        if next(table.rows(), None) is None:
            raise FormatError(NO_FRAMES)
        pick = itemgetter(*self._columns)
        sample = list(islice((row for row in table.rows() if has_nonzero("".join(pick(row[1])))), SAMPLE))
        self._mark = MARKS.get(options.decimal or "") or _decimal_mark([pick(row) for _, row in sample])

        bodies = self._positions(sample)
        bodies[~(np.abs(bodies) < ABSURD).all(axis=2) | ~bodies.any(axis=2)] = np.nan
        whole = bodies[np.isfinite(bodies).any(axis=(1, 2))]
        unit = options.unit or find_unit(whole)
        axes = options.axes or find_axes(whole * METRES[unit], is_azure(table.header))
        self._scale = METRES[unit] * np.array(AXES[axes])

        others = [index for index in range(len(table.header)) if index not in self._columns]
        self._timeline = RowTimes(table, others, self._mark, options)
        if options.person_column is None:
            self._refuse_unnamed_people(sample, bodies[:, HIP_CENTER] * self._scale)
        trunk = ", ".join(table.header[column] for column in self._columns[:9:3])
        self.notes = {
            "table": table.describe(),
            **self._timeline.describe(),
            "joints": f"{trunk} and the rest by name",
            "positions": f"{unit} (--read unit=...), with {axes} axes (--read axes=...)",
            "decimal_mark": f"{'point' if self._mark == '.' else 'comma'} (--read decimal=...)",
        }

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return bool(probe.head) and "\0" not in probe.text and find_table(probe.path) is not None

    @cached_property
    def _unordered(self) -> bool:
        return self._timeline.needs_sorting()

    def _rows(self) -> Iterator[Rows]:
        rows = (
            Rows(times, self._positions(block) * self._scale, None, ids)
            for block, times, ids in self._timeline.stamp(self._table.rows())
        )
        return sort_rows(rows) if self._unordered else rows

    def _positions(self, rows: list[Row]) -> NDArray[np.float64]:
        """The joints (N, 20, 3) of these rows, as they are written."""
        parse = partial(parse_numbers, mark=self._mark)
        return parse_cells(parse, rows, self._columns, self._table, "a number").reshape(-1, JOINTS, 3)

    def _refuse_unnamed_people(self, sample: list[Row], hips: NDArray[np.float64]) -> None:
        """Read as one person, the rows of several would be a body that jumps about."""
        if (time := self._timeline.time) is None or len(sample) < 4:
            return
        keys = [time.index] if self._timeline.person is None else [time.index, self._timeline.person]
        cells = np.array([[row[key] for key in keys] for _, row in sample])
        clashes = (cells[1:] == cells[:-1]).all(axis=1) & (
            np.linalg.norm(np.diff(hips, axis=0), axis=1) > APART
        )
        if clashes.mean() > 0.25:
            raise FormatError(
                "it has several bodies at one time, and no `person` column tells them apart. "
                "Name the column that does with --read person_column=NAME."
            )


def _decimal_mark(rows: list[tuple[str, ...]]) -> str:
    """Where no number proves it, 2,907 beside 523 is millimetres with grouped thousands."""
    cells = [cell for row in rows for cell in row]
    if mark := find_decimal_mark(cells):
        return mark
    grouped = any(re.fullmatch(r"\D*[0-9]{3}\s*", cell) for cell in cells)
    return "," if any(("." if grouped else ",") in cell for cell in cells) else "."
