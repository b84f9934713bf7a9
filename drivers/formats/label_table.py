"""A label file as a table: its columns and times however it was saved, and its rows before they are checked."""

import csv
import math
import re
import unicodedata
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from kinact.drivers.files import atomic_output
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.recording import FormatError, reading
from kinact.drivers.formats.tables.clock import SECONDS, UNIT, is_spelled_out, named_unit, parse_duration
from kinact.drivers.formats.tables.numbers import MARKS, MISSING, find_decimal_mark, parse_number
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
_PERSON = re.compile(r"(?:person|id|p|#)?\s*(\d{1,10})(?:[.,]0+)?", re.IGNORECASE)


class LabelRow(msgspec.Struct):
    """One row, right or wrong. A time or a person that cannot be read keeps its cell's text."""

    start: float | str
    end: float | str
    label: str
    person: int | str | None = None
    #: The cells of the user's own columns. A new row has none.
    others: list[str] = []
    #: Where the row stood in its file.
    line: int = 0


class LabelTable(msgspec.Struct):
    """A label file's rows in their order, with times in seconds, and the names of the user's own columns."""

    rows: list[LabelRow] = []
    others: list[str] = []


def read_label_table(path: Path, options: ReadOptions = DEFAULTS) -> LabelTable:
    """Every row of a label file. Only a fault of the file as a whole is an error."""
    with reading(path):
        return _read(path, options)


def write_label_table(path: Path, table: LabelTable) -> None:
    """Write the rows as they are, replacing any file that is there. `person` is a column only if it is used."""
    width = 4 if any(row.person is not None for row in table.rows) else 3
    with atomic_output(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["start", "end", "label", "person"][:width] + table.others)
        for row in table.rows:
            times = [
                time if isinstance(time, str) else round(float(time), 9) for time in (row.start, row.end)
            ]
            others = (row.others + [""] * len(table.others))[: len(table.others)]
            writer.writerow([*times, row.label, row.person][:width] + others)


def _read(path: Path, options: ReadOptions) -> LabelTable:
    table = Table.find(path, lambda header: _find_columns(header) is not None)
    if table is None or (columns := _find_columns(table.header)) is None:
        raise FormatError("it has no header. Begin it with the line start,end,label, and save it as UTF-8.")
    filled = (row for row in table.rows() if any(row[1][column.place].strip() for column in columns))
    lines = list(islice(filled, MAX_SPANS + 1))
    if len(lines) > MAX_SPANS:
        raise FormatError(f"it has more than {MAX_SPANS} spans. Split the recording.")
    start, end, label = columns
    if "frames" in (start.unit, end.unit):
        raise FormatError("it counts frames. Give start and end in seconds from the recording's first row.")
    mark = MARKS.get(options.decimal or "") or _decimal_mark(table, lines, (start, end))
    person = _person_column(table.header, lines)
    others = [
        place
        for place, name in enumerate(table.header)
        if place not in (start.place, end.place, label.place, person)
        and (name or any(cells[place].strip() for _, cells in lines))
    ]
    rows = []
    for number, cells in lines:
        first, last = _seconds(cells, start, mark), _seconds(cells, end, mark)
        if end.role == "duration" and isinstance(first, float) and isinstance(last, float):
            last += first
        who = None if person is None else _person(cells[person])
        rows.append(LabelRow(first, last, cells[label.place], who, [cells[i] for i in others], number))
    if not (start.unit or end.unit or any(is_spelled_out(cells[end.place]) for _, cells in lines)):
        _check_unit(rows)
    return LabelTable(rows, [table.header[place] for place in others])


def _check_unit(rows: list[LabelRow]) -> None:
    lengths = [
        row.end - row.start
        for row in rows
        if isinstance(row.start, float) and isinstance(row.end, float)
        if row.label.strip().lower() != BACKGROUND
    ]
    if lengths and min(lengths) > LONG_SPAN:
        raise FormatError(
            f"all its actions are longer than {LONG_SPAN}, which leaves their unit open. "
            "Name the columns start_ms,end_ms or start_s,end_s."
        )


def _person(cell: str) -> int | str | None:
    text = unicodedata.normalize("NFKC", cell).strip().removeprefix("'")
    if match := _PERSON.fullmatch(text):
        return int(match[1])
    return None if text.lower() in MISSING else cell


def _person_column(header: list[str], lines: list[Row]) -> int | None:
    """The column of people's ids. One that holds only names is the user's own."""
    for place, name in enumerate(header):
        if squash(name) in ("person", "personid"):
            kinds = {type(_person(cells[place])) for _, cells in lines}
            if int in kinds or str not in kinds:
                return place
    return None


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


def _seconds(cells: list[str], column: _Column, mark: str) -> float | str:
    cell = cells[column.place]
    try:
        if is_spelled_out(cell):
            seconds = parse_duration(cell, mark)
        else:
            seconds = parse_number(cell, mark) * SECONDS[column.unit or "s"]
    except ValueError:
        return cell
    return float(seconds) if math.isfinite(seconds) else cell
