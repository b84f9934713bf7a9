"""The columns and times of a label file, however it was saved."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.clock import SECONDS, UNIT, is_spelled_out, named_unit, parse_duration
from kinact.drivers.formats.tables.numbers import MARKS, find_decimal_mark, parse_cells, parse_number
from kinact.drivers.formats.tables.table import Row, Table, squash
from kinact.drivers.formats.tables.text import quote

#: The label of examples of "none of these".
BACKGROUND = "background"
#: What each column may be called. An earlier name wins.
COLUMN_NAMES = {
    "start": ("start", "begin", "onset", "from"),
    "end": ("end", "stop", "finish", "offset", "to"),
    "duration": ("duration", "length"),
    "label": ("label", "action", "gesture", "class", "activity", "annotation", "name"),
}
MAX_SPANS = 200_000
#: If every action is longer than this, the unit is hardly seconds.
LONG_SPAN = 300


def read_label_rows(path: Path, options: ReadOptions) -> list[tuple[int, float, float, str]]:
    """The line number, start and end in seconds, and label text of each row."""
    table = Table.find(path, lambda header: _find_columns(header) is not None)
    if table is None or (columns := _find_columns(table.header)) is None:
        raise FormatError("it has no header. Begin it with the line start,end,label, and save it as UTF-8.")
    filled = (row for row in table.rows() if any(row[1][column.place].strip() for column in columns))
    rows = list(islice(filled, MAX_SPANS + 1))
    if len(rows) > MAX_SPANS:
        raise FormatError(f"it has more than {MAX_SPANS} spans. Split the recording.")
    start, end, label = columns
    mark = MARKS.get(options.decimal or "") or _decimal_mark(table, rows, (start, end))
    starts, ends = (_seconds(table, rows, column, mark).tolist() for column in (start, end))
    spans = [
        (number, first, last + first if end.role == "duration" else last, row[label.place])
        for (number, row), first, last in zip(rows, starts, ends, strict=True)
    ]
    bare = not (start.unit or end.unit or any(is_spelled_out(row[end.place]) for _, row in rows))
    lengths = [last - first for _, first, last, text in spans if text.strip().lower() != BACKGROUND]
    if bare and lengths and min(lengths) > LONG_SPAN:
        raise FormatError(
            f"all its actions are longer than {LONG_SPAN}, which leaves their unit open. "
            "Name the columns start_ms,end_ms or start_s,end_s."
        )
    return spans


class _Column(NamedTuple):
    role: str
    place: int
    unit: str | None


def _find_columns(header: list[str]) -> tuple[_Column, _Column, _Column] | None:
    """The columns of the start, of the end or else the duration, and of the label."""
    names = [squash(name) for name in header]

    def find(role: str) -> _Column | None:
        for word in COLUMN_NAMES[role]:
            pattern = f"(?:time|t)?{word}(?:time|timestamp|name)?(?:in)?({UNIT})?"
            matches = [
                (index, match) for index, name in enumerate(names) if (match := re.fullmatch(pattern, name))
            ]
            for index, match in sorted(matches, key=lambda found: named_unit(found[1][1] or "") == "frames"):
                return _Column(role, index, named_unit(match[1] or ""))
        return None

    start, end, label = find("start"), find("end") or find("duration"), find("label")
    return (start, end, label) if start and end and label else None


def _decimal_mark(table: Table, rows: list[Row], columns: tuple[_Column, _Column]) -> str:
    """Where 1,500 could be either, whole units finer than a second are grouped, and seconds are not."""
    cells = [row[column.place] for _, row in rows for column in columns]
    if mark := find_decimal_mark(cells):
        return mark
    seen = next((mark for mark in ",." if any(mark in cell and ":" not in cell for cell in cells)), None)
    if seen and columns[0].unit not in (None, "s"):
        return "." if seen == "," else ","
    if seen == table.separator:
        raise FormatError(
            f"{quote(next(cell for cell in cells if seen in cell))} has two readings. "
            "Write it without the comma, or pass --read decimal=point or comma."
        )
    return seen or "."


def _seconds(table: Table, rows: list[Row], column: _Column, mark: str) -> NDArray[np.float64]:
    if column.unit == "frames":
        raise FormatError("it counts frames. Give start and end in seconds from the recording's first row.")
    scale = SECONDS[column.unit or "s"]

    def parse(cells: list[str]) -> NDArray[np.float64]:
        return np.array(
            [
                parse_duration(cell, mark) if is_spelled_out(cell) else parse_number(cell, mark) * scale
                for cell in cells
            ]
        )

    return parse_cells(parse, rows, [column.place], table, "a time since the recording's first row")
