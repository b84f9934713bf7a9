"""Delimited text as people and spreadsheets save it. Skeleton tables and label files share this reader."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.text import read_lines

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
#: The header must come within this many lines.
MAX_PREAMBLE = 200

#: A spreadsheet's #REF!, #N/A or ##### is a value that went wrong, not a comment.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#{3,}[,;\t])")
_SUMMARIES = frozenset({"Total", "total", "TOTAL", "Sum", "Average", "Mean", "mean"})
_UNIT = re.compile(r"-|[mun\u00b5]?s|sec|seconds|[mc]?m|met(er|re)s|ticks|id|text")

#: A line's number and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """A file with a header on line `line`, whose cells are split by `separator`."""

    path: Path
    line: int
    separator: str
    header: list[str]
    needed: int = 0

    @classmethod
    def find(cls, path: Path, is_header: Callable[[list[str]], bool]) -> "Table | None":
        """The table that begins at the first line which, split in some way, passes as a header."""
        for number, line in enumerate(islice(read_lines(path), MAX_PREAMBLE), 1):
            for separator in SEPARATORS:
                try:
                    header = _split(line.lstrip("#% "), separator, iter(()))
                except csv.Error:
                    continue
                if is_header(header):
                    return cls(path, number, separator, [name.strip() for name in header])
        return None

    def of_numbers(self, cells: int) -> "Table":
        """The same table, in which a row with fewer cells is cut short, and a row of totals is no row."""
        return replace(self, needed=cells)

    def rows(self, cells: int = -1) -> Iterator[Row]:
        """Stream the rows, each as wide as the header, less blank lines, comments and repeated headers.

        With `cells`, only that many are split off and nothing is checked, which is faster.
        """
        lines = enumerate(islice(read_lines(self.path), self.line, None), self.line + 1)
        more = (line for _, line in lines)
        width, key = len(self.header), next(index for index, name in enumerate(self.header) if name)
        for number, line in lines:
            if (line[0] == "#" and _COMMENT.match(line)) or (
                line.isspace() and self.separator not in line.strip(" ")
            ):
                continue
            try:
                row = _split(line, self.separator, more, cells)
            except csv.Error as error:
                raise FormatError(f"line {number} has a stray quotation mark. Remove it.") from error
            if len(row) != width:
                row = self._fit(number, row) if cells < 0 else row + [""] * (cells + key + 1 - len(row))
            if row[key].strip("\ufeff ") == self.header[key]:
                if cells < 0 and [name.strip("\ufeff ") for name in row] != self.header:
                    raise FormatError(f"line {number} begins another table. Give each a file of its own.")
            elif self.needed and row[key] in _SUMMARIES:
                continue
            elif number > self.line + 1 or not _holds_units(line):
                yield number, row

    def _fit(self, number: int, row: list[str]) -> list[str]:
        """The row at the header's width. Two cells may stand alone: an untracked row's time and person."""
        width = len(self.header)
        if "".join(row[width:]).strip():
            remedy = "Name every column, and quote any cell that holds a separator, such as a decimal comma."
        elif len(row) < self.needed and sum(bool(cell.strip()) for cell in row) > 2:
            remedy = "The file is cut short or damaged: copy it again, or remove that line."
        else:
            return row[:width] + [""] * (width - len(row))
        raise FormatError(f"line {number} has {len(row)} cells, but the header has {width}. {remedy}")

    def describe(self) -> str:
        """Where the header is and what splits the cells."""
        return f"header on line {self.line}, split by {SEPARATORS[self.separator]}"


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:100]).lower().replace("\u03bc", "u"))


def _holds_units(line: str) -> bool:
    """Whether a line is like `s,m,m,m`, which some programs put under the header."""
    words = re.findall(r"[\w-]+", line.lower())
    return len(words) > 1 and all(map(_UNIT.fullmatch, words))


def _split(line: str, separator: str, more: Iterator[str], cells: int = -1) -> list[str]:
    """A line's cells. A quoted cell may run on into `more` lines."""
    if '"' not in line:
        # Five times as fast as the csv module.
        return line.split(None, cells) if separator == " " else line.rstrip("\n").split(separator, cells)
    lines = chain([re.sub(f'" +(?={re.escape(separator)}|$)', '"', line)], more)
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])
