"""Delimited text as people and spreadsheets save it. Skeleton tables and label files share this reader."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import batched, chain, islice
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.text import BLOCK, parse_plain, quote, read_lines

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
#: The header must come within this many lines.
MAX_PREAMBLE = 200

#: A spreadsheet's #REF!, #N/A or ##### is a value that went wrong, not a comment.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#{3,}[,;\t])")
_SUMMARIES = frozenset({"Total", "total", "TOTAL", "Sum", "Average", "Mean", "mean"})
_UNIT = re.compile(r"-|[mun\u00b5]?s|sec|seconds|[mc]?m|met(er|re)s|ticks|id|text")

#: A line's number and its cells.
type Row = tuple[int, list[str]]


class Block(NamedTuple):
    """Some rows. If all their cells are plain numbers, those are in `numbers` and only the first are split off."""

    rows: Sequence[Row]
    numbers: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class Table:
    """A file whose rows follow line `line`, and whose cells are split by `separator`."""

    path: Path
    line: int
    separator: str
    header: list[str]
    needed: int = 0
    #: The lines of the header as the file has them, where `header` is made from them or from nothing.
    written: tuple[list[str], ...] | None = None
    #: Cells that `header` relies on, by column: each row must have the same there, or nothing.
    constants: dict[int, str] = field(default_factory=dict)
    #: The layout that named the joints, if the file does not, and the frame rate, if the file does.
    layout: str | None = None
    fps: float | None = None
    #: What messages call a row.
    row_name: str = "line"

    @classmethod
    def find(
        cls, path: Path, is_header: Callable[[list[str]], bool], separators: Iterable[str] = SEPARATORS
    ) -> Table | None:
        """The table that begins at the first line which, split in some way, passes as a header."""
        for number, line in enumerate(islice(read_lines(path), MAX_PREAMBLE), 1):
            for separator in separators:
                if is_header(header := _split_header(line, separator)):
                    return cls(path, number, separator, header)
        return None

    def line_above(self) -> list[str]:
        """The cells of the last line above the header that has any."""
        lines = (_split_header(line, self.separator) for line in islice(read_lines(self.path), self.line - 1))
        return [[], *filter(any, lines)][-1]

    def of_numbers(self, cells: int) -> Self:
        """The same table, in which a row with fewer cells is cut short, and a row of totals is no row."""
        return replace(self, needed=cells)

    def rows(self) -> Iterator[Row]:
        """Stream the rows, each as wide as the header, less blank lines, comments and repeated headers."""
        return self._rows(self._lines(), iter(()))

    def blocks(self, cells: int, mark: str | None) -> Iterator[Block]:
        """The rows in blocks, of which the first `cells` are needed as text, and the rest as numbers.

        Without a decimal `mark` the rest is not needed, and not checked.
        """
        lines, width, separator = self._lines(), len(self.header), self.separator.strip(" ") or None
        for batch in batched(lines, BLOCK, strict=False):
            texts = [line for _, line in batch]
            open_ended = not self.header[-1] and texts[0].rstrip("\n").endswith(self.separator)
            numbers = parse_plain(texts, self.separator, mark, width, open_ended) if mark else None
            if numbers is not None or not (mark or any('"' in text for text in texts)):
                rows = [(number, line.split(separator, cells)) for number, line in batch]
                if mark or all(
                    len(row) > cells and row[0][-1:].isdigit() and "#" not in row[0] for _, row in rows
                ):
                    yield Block(rows, numbers)
                    continue
            if rows := list(self._rows(iter(batch), lines)):
                yield Block(rows)

    def has_one_value(self, column: int) -> bool:
        """Whether a quick look at the lines shows that all have the same text in this column, or none."""
        separator, seen = self.separator.strip(" ") or None, {""}
        for lines in batched(islice(read_lines(self.path), self.line, None), BLOCK, strict=False):
            try:
                seen |= {line.split(separator, column + 1)[column] for line in lines}
            except IndexError:
                return False
            if len(seen) > 2 or '"' in lines[0]:
                return False
        return True

    def _lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(islice(read_lines(self.path), self.line, None), self.line + 1)

    def _rows(self, lines: Iterator[tuple[int, str]], beyond: Iterator[tuple[int, str]]) -> Iterator[Row]:
        """The rows that begin in `lines`. A quoted cell may run on `beyond` them."""
        more = (line for _, line in chain(lines, beyond))
        headers = (self.header,) if self.written is None else self.written
        keys = [next((index, name) for index, name in enumerate(header) if name) for header in headers]
        width, key = len(self.header), keys[-1][0] if keys else 0
        for number, line in lines:
            if (line[0] == "#" and _COMMENT.match(line)) or (
                line.isspace() and self.separator not in line.strip(" ")
            ):
                continue
            try:
                row = _split(line, self.separator, more)
            except csv.Error as error:
                raise FormatError(f"line {number} has a stray quotation mark. Remove it.") from error
            if len(row) != width:
                row = self._fit(number, row)
            if any(row[index].strip("\ufeff ") == name for index, name in keys):
                if [name.strip("\ufeff ") for name in row] not in headers:
                    raise FormatError(f"line {number} begins another table. Give each a file of its own.")
            elif self.needed and row[key] in _SUMMARIES:
                continue
            elif number > self.line + 1 or not _holds_units(line):
                for index, text in self.constants.items():
                    if row[index] != text and squash(row[index]) not in (squash(text), "", "0"):
                        raise FormatError(
                            f"line {number} has {quote(row[index])} where the first row has {quote(text)}. "
                            "Give every row its joints in the same order."
                        )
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
        model = "first row" if self.written == () else "header"
        raise FormatError(f"line {number} has {len(row)} cells, but the {model} has {width}. {remedy}")

    def describe(self) -> str:
        """Where the header is and what splits the cells."""
        header = "no header" if self.written == () else f"header on line {self.line}"
        return f"{header}, split by {SEPARATORS[self.separator]}"


@dataclass(frozen=True)
class DerivedTable(Table):
    """A table whose `rows` are made from something else than one line each."""

    def blocks(self, cells: int, mark: str | None) -> Iterator[Block]:
        return map(Block, batched(self.rows(), BLOCK, strict=False))

    def has_one_value(self, column: int) -> bool:
        return False


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:100]).lower().replace("\u03bc", "u"))


def _holds_units(line: str) -> bool:
    """Whether a line is like `s,m,m,m`, which some programs put under the header."""
    words = re.findall(r"[\w-]+", line.lower())
    return len(words) > 1 and all(map(_UNIT.fullmatch, words))


def _split_header(line: str, separator: str) -> list[str]:
    try:
        return [name.strip() for name in _split(line.lstrip("#% "), separator, iter(()))]
    except csv.Error:
        return []


def _split(line: str, separator: str, more: Iterator[str]) -> list[str]:
    """A line's cells. A quoted cell may run on into `more` lines."""
    if '"' not in line:
        # Five times as fast as the csv module.
        return line.split() if separator == " " else line.rstrip("\n").split(separator)
    lines = chain([re.sub(f'" +(?={re.escape(separator)}|$)', '"', line)], more)
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])
