"""Tables of numbers with no header that names the joints. The `layout` option says what they hold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import FIELDS, Layout, parse_layout
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.numbers import find_decimal_mark, has_nonzero, parse_number
from kinact.drivers.formats.tables.shapes import JointRows
from kinact.drivers.formats.tables.table import Table
from kinact.drivers.layouts import LAYOUTS, MAX_MISFIT, misfit, to_skeleton

#: The most columns before the joints, and after them, that a suggestion allows for.
MAX_OTHERS = 4


def find_numbers(path: Path) -> Table | None:
    """The table that begins at the first line which is mostly numbers. Its columns have no names yet."""

    def is_numbers(cells: list[str]) -> bool:
        filled = [cell for cell in cells[:2000] if cell.strip()]
        count = sum(_number(cell, ".") is not None for cell in filled)
        # In a wide table, the row of a frame with nobody in it may hold only its time.
        return count > 0.7 * len(filled) and (count >= 3 or len(cells) > 40)

    if (table := Table.find(path, is_numbers, separators=";\t|, ")) is None:
        return None
    table = replace(table, line=table.line - 1, header=[""] * len(table.header), written=())
    with suppress(FormatError):
        # Rows may end in a separator.
        full = next((row for _, row in table.rows() if sum(map(bool, row)) >= 3), ["0"])
        return table if full[-1].strip() else replace(table, header=table.header[:-1])
    return table


def with_layout(table: Table, text: str | None) -> Table:
    """The table with the columns that a layout names: a row for each body, or for each joint."""
    if text is None:
        raise _refusal(table, "it is a table of numbers with no header that names the joints")
    layout = parse_layout(text)
    joints, fields = LAYOUTS[layout.joints], [FIELDS[letter] for letter in layout.fields]
    others, width = len(layout.before + layout.after), len(table.header)
    if width == others + len(joints) * len(fields):
        columns = [f"{joint} {field}" for joint in joints for field in fields]
        return replace(table, header=[*layout.before, *columns, *layout.after], layout=layout.joints)
    if width == others + len(fields):
        table = replace(table, header=[*layout.before, *fields, *layout.after])
        own = list(range(len(layout.before), len(layout.before) + len(fields)))
        return JointRows.of(table, own, None, {joint: joint for joint in joints}, layout.joints)
    raise _refusal(
        table, f"its rows have {width} cells, but that layout has {others + len(joints) * len(fields)}"
    )


def _refusal(table: Table, cause: str) -> FormatError:
    likely = _suggest(table)
    advice = (
        f"Its numbers fit --read layout={likely}" if likely else "Name its columns with --read layout=..."
    )
    return FormatError(
        f"{cause}. {advice}\nA layout is [time,][person,]JOINTS:FIELDS. JOINTS is one of {', '.join(LAYOUTS)}. "
        "FIELDS has a letter for each number of a joint: x, y, z, s (state), c (confidence) or _ (unused)."
    )


def _suggest(table: Table) -> Layout | None:
    """The layout in which the first rows are the most like human bodies, if they are in any."""
    rows: list[list[str]] = []
    with suppress(FormatError):
        filled = (row for _, row in table.rows() if has_nonzero("".join(row[len(row) > 4 :])))
        rows.extend(islice(filled, 16 if len(table.header) > 40 else 400))
    mark = find_decimal_mark(cell for row in rows for cell in row) or "."
    values = np.array([[_number(cell, mark) for cell in row] for row in rows], float).reshape(
        -1, len(table.header)
    )
    best, least = None, MAX_MISFIT
    for name, before, bodies, after in _readings(values):
        # Columns that are out of step put a state among the coordinates.
        solid = (bodies[:, 1:, :3] != bodies[:, 1:2, :3]).any(axis=(0, 1)).all()
        if solid and (error := misfit(to_skeleton(bodies[..., :3], name))) < least - 0.01:
            fields = "".join(_field(bodies[..., index]) for index in range(3, bodies.shape[2]))
            fields = "_" * (len(fields) - 1) + fields[-1:]
            columns = (tuple(map(_column, part.T)) for part in (before, after))
            best, least = Layout(next(columns), name, "xyz" + fields, next(columns)), error
    return best


def _readings(values: NDArray) -> Iterator[tuple[str, NDArray, NDArray, NDArray]]:
    """Each way to split rows into the columns before, bodies (N, J, fields), and the columns after."""
    count, width = values.shape
    for name, joints in LAYOUTS.items():
        size = len(joints)
        for before in range(MAX_OTHERS + 1):
            fields, after = divmod(width - before, size)
            if fields >= 3 and after <= MAX_OTHERS:
                bodies = values[:, before : width - after].reshape(count, size, fields)
                yield name, values[:, :before], bodies, values[:, width - after :]
            elif 3 <= width - before < size and (whole := count - count % size):
                bodies = values[:whole, before:].reshape(-1, size, width - before)
                yield name, values[:whole:size, :before], bodies, values[:, :0]


def _column(values: NDArray) -> str:
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.diff(values)
    if not (steps >= 0).all() or 3 * (steps > 0).sum() <= len(steps):
        return "_"
    return "frame" if np.isin(steps, range(5)).all() else "time"


def _field(values: NDArray) -> str:
    if np.isin(values, (0, 1, 2)).all():
        return "s"
    return "c" if ((values >= 0) & (values <= 1)).all() else "_"


def _number(cell: str, mark: str) -> float | None:
    try:
        return parse_number(cell, mark)
    except ValueError:
        return None
