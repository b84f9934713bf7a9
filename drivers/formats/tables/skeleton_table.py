"""Tables of joints: kinact's own CSV, and other programs'."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import NO_FRAMES, FormatError, Probe
from kinact.drivers.formats.tables.geometry import find_geometry
from kinact.drivers.formats.tables.headerless import find_numbers, with_layout
from kinact.drivers.formats.tables.joints import JointColumns
from kinact.drivers.formats.tables.json_frames import find_json_table
from kinact.drivers.formats.tables.numbers import MARKS, find_decimal_mark, has_nonzero
from kinact.drivers.formats.tables.ordering import APART, sort_rows
from kinact.drivers.formats.tables.row_times import RowTimes
from kinact.drivers.formats.tables.rows import Rows, SkeletonRecording, refuse_wrong_order
from kinact.drivers.formats.tables.shapes import find_named_table
from kinact.drivers.formats.tables.table import Block, Row, Table
from kinact.drivers.skeleton import HIP_CENTER

#: Tracked rows that a table's decimal mark and unit are judged by.
SAMPLE = 64
#: If those are not plainly upright, every eighth row is judged, in up to this many blocks with a body.
MORE_BLOCKS = 64


class SkeletonTable(SkeletonRecording):
    """How the table is written is settled once, from its first rows."""

    format = "skeleton table"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        table = _find_table(Probe.of(path, options))
        if table is None:
            if (table := find_numbers(path)) is None:
                raise FormatError(NO_FRAMES)
            table = with_layout(table, options.layout)
        self._joints = joints = JointColumns(table)
        self._table = table = table.of_numbers(max(joints.positions) + 1)
        self.row_name = table.row_name
        if next(table.rows(), None) is None:
            raise FormatError(NO_FRAMES)
        pick = itemgetter(*joints.positions)
        sample = Block(
            list(islice((row for row in table.rows() if has_nonzero("".join(pick(row[1])))), SAMPLE))
        )
        mark = MARKS.get(options.decimal or "") or _decimal_mark([pick(row) for _, row in sample.rows])
        joints.settle(mark, sample)
        if table.layout:
            refuse_wrong_order(joints.read_all(sample), table.layout)
        first = joints.read(sample)[0]
        self._geometry = find_geometry(first, self._more_bodies, joints.names, options)

        others = [index for index in range(len(table.header)) if index not in joints.positions]
        self._times = RowTimes(table, others, mark, replace(options, fps=options.fps or table.fps))
        if options.person_column is None:
            self._refuse_unnamed_people(sample.rows, self._geometry.apply(first)[:, HIP_CENTER])
        self.notes = {
            "table": table.describe(),
            **self._times.describe(),
            **joints.describe(),
            "positions": self._geometry.describe(),
            "decimal_mark": f"{'point' if mark == '.' else 'comma'} (--read decimal=...)",
        }

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.is_text and _find_table(probe) is not None

    @staticmethod
    def fits_numbers(probe: Probe) -> bool:
        """Whether a file is mere numbers. They need the `layout` option, and the refusal suggests one."""
        return probe.is_text and find_numbers(probe.path) is not None

    @cached_property
    def _unordered(self) -> bool:
        return self._times.needs_sorting()

    def _rows(self) -> Iterator[Rows]:
        return sort_rows(self._written_rows(), self._drop) if self._unordered else self._written_rows()

    def _written_rows(self) -> Iterator[Rows]:
        for block, times, ids in self._times.stamp(self._table.blocks(self._times.cells, self._joints.mark)):
            joints, trust = self._joints.read(block)
            trust = None if trust is None else self._geometry.sides(trust)
            yield Rows(times, self._geometry.apply(joints), trust, ids, [number for number, _ in block.rows])

    def _more_bodies(self) -> NDArray[np.float64]:
        blocks = (self._joints.read(block)[0] for block in self._table.blocks(0, self._joints.mark))
        found = (
            bodies[::8] for joints in blocks if len(bodies := joints[(np.abs(joints) > 0).any(axis=(1, 2))])
        )
        return np.concatenate([self._joints.read(Block([]))[0], *islice(found, MORE_BLOCKS)])

    def _refuse_unnamed_people(self, sample: Sequence[Row], hips: NDArray[np.float64]) -> None:
        """Read as one person, the rows of several would be a body that jumps about."""
        if (time := self._times.time) is None or len(sample) < 4:
            return
        keys = [time.index] if self._times.person is None else [time.index, self._times.person]
        cells = np.array([[row[key] for key in keys] for _, row in sample])
        with np.errstate(over="ignore", invalid="ignore"):
            apart = np.linalg.norm(np.diff(hips, axis=0), axis=1) > APART
        if ((cells[1:] == cells[:-1]).all(axis=1) & apart).mean() > 0.25:
            raise FormatError(
                "it has several bodies at one time, and no `person` column tells them apart. "
                "Name the column that does with --read person_column=NAME."
            )


def _find_table(probe: Probe) -> Table | None:
    return find_json_table(probe.path, probe.text, probe.options) or find_named_table(
        probe.path, probe.options
    )


def _decimal_mark(rows: list[tuple[str, ...]]) -> str:
    """Where no number proves it, 2,907 beside 523 is millimetres with grouped thousands."""
    cells = [cell for row in rows for cell in row]
    if mark := find_decimal_mark(cells):
        return mark
    grouped = any(re.fullmatch(r"\D*[0-9]{3}\s*", cell) for cell in cells)
    return "," if any(("." if grouped else ",") in cell for cell in cells) else "."
