"""Lines of text, and lines of numbers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError

#: The longest line, in characters. A row with all that an SDK knows of 32 joints has under 10,000.
MAX_LINE = 100_000

T = TypeVar("T")


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of a UTF-8 file, whichever way they end."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while line := file.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise FormatError(f"it has a line of over {MAX_LINE} characters, so it is not a table.")
            yield line


def filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return ((number, line) for number, line in enumerate(read_lines(path), 1) if not line.isspace())


def blocks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items; the last may be shorter."""
    iterator = iter(items)
    while block := list(islice(iterator, size)):
        yield block


def parse_lines(lines: list[tuple[int, str]], width: int) -> NDArray[np.float64]:
    """The array (lines, width) for numbered lines that each hold `width` numbers between spaces."""
    try:
        values = np.loadtxt([line for _, line in lines], comments=None, ndmin=2)
        if values.shape == (len(lines), width):
            return values
    except ValueError:
        pass
    number, line = next((pair for pair in lines if count_numbers(pair[1]) != width), lines[0])
    raise FormatError(
        f"line {number} should hold {width} numbers, but reads {quote(line)}. "
        "The file is cut short or damaged: copy it again, or remove that line."
    )


def count_numbers(line: str) -> int:
    """How many numbers the line holds between spaces, or 0 if it holds anything else."""
    try:
        return len([float(word) for word in line.split()])
    except ValueError:
        return 0


def quote(text: str) -> str:
    """A file's own text, short and safe enough for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
