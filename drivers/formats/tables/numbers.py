"""Numbers as they are typed and exported around the world."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, product
from operator import itemgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.table import Row, Table
from kinact.drivers.formats.tables.text import quote

MARKS = {"point": ".", "comma": ","}
#: What programs write for a value that is missing.
MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "--", "?", "\u221e", "-\u221e"}
)

_PLAIN = msgspec.json.Decoder(list[float | None])
#: Beside decimal commas a point groups thousands, which JSON must not take for decimals.
_TO_JSON = str.maketrans(",;.", ".,?")
#: A number whose one mark may as well group thousands as begin decimals.
_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_NUMBER = re.compile(r"[-+\u2212]?[\d.,\s']*\d(?:[eE][-+]?\d+)?\s*[a-z\u00b5]*")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{2,3}})*\{mark}\d{{3}}(?!\d)") for mark in ".,"
}
#: Spaces and apostrophes only ever group thousands.
_GAPS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells prove, or None if they could be read either way."""
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if marks and _NUMBER.fullmatch(cell.strip()) and not _EITHER_WAY.fullmatch(cell):
            return marks[-1] if marks.count(marks[-1]) == 1 else _other(marks[-1])
    return None


def has_nonzero(text: str) -> bool:
    """Whether some number in the text is other than 0, without parsing any."""
    return re.search("[1-9]", text) is not None


def parse_number(cell: str, mark: str) -> float:
    """The number in a cell, NaN if it is missing. Raises ValueError for anything else."""
    text = _GAPS.sub("", unicodedata.normalize("NFKC", cell).strip().removeprefix("'").replace("\u2212", "-"))
    if text.lower() in MISSING:
        return math.nan
    other = _other(mark)
    if grouped := _GROUPED[other].match(text):
        text = grouped[0].replace(other, "") + text[grouped.end() :]
    return float(text.replace(",", "."))


def parse_numbers(cells: list[str], mark: str) -> NDArray[np.float64]:
    """`parse_number` for many cells. Plain ones go through a JSON parser, which is three times as fast."""
    for filled in (cells, (cell or "null" for cell in cells)):
        text = ",".join(filled) if mark == "." else ";".join(filled).translate(_TO_JSON)
        with suppress(msgspec.DecodeError):
            if len(values := _PLAIN.decode(f"[{text}]")) == len(cells):
                return np.fromiter(values, np.float64, len(values))
    # Cells such as .5, +1 and nan are not JSON, but still plain to Python.
    if mark == ".":
        with suppress(ValueError):
            return np.array(cells, np.float64)
    return np.array([parse_number(cell, mark) for cell in cells], np.float64)


def parse_cells(
    parse: Callable[[list[str]], NDArray],
    rows: Sequence[Row],
    columns: list[int],
    table: Table,
    expected: str,
) -> NDArray[np.float64]:
    """What `parse` makes of these columns, row after row. If it fails, the message names the cell."""
    pick = itemgetter(*columns)
    picked = [pick(row) for _, row in rows]
    try:
        return parse(list(chain.from_iterable(picked)) if len(columns) > 1 else picked)
    except ValueError:
        for (number, row), column in product(rows, columns):
            try:
                parse([row[column]])
            except ValueError:
                raise FormatError(
                    f"{table.row_name} {number}, column {quote(table.header[column])}: {quote(row[column])} is not "
                    f"{expected}. Correct the cell, or remove the {table.row_name}."
                ) from None
        raise


def _other(mark: str) -> str:
    return "," if mark == "." else "."
