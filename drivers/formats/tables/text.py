"""Lines of text, and lines of numbers."""

import struct
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, chain
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError

#: The longest line, in characters. A row with all that an SDK knows of 32 joints has under 10,000.
MAX_LINE = 100_000
#: Rows parsed at once: enough to spread numpy's overhead, and too few to hold up a paced replay.
BLOCK = 256


_FLOATS = msgspec.json.Decoder(list[float])
#: Ends each row among the numbers of a block, so that one of another width shows.
_ROW_END = 7e21


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of a UTF-8 file, whichever way they end."""
    return chain.from_iterable(_runs_of_lines(path))


def _runs_of_lines(path: Path) -> Iterator[tuple[str, ...]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for lines in batched(iter(partial(file.readline, MAX_LINE), ""), 32, strict=False):
            if max(map(len, lines)) == MAX_LINE:
                raise FormatError(f"it has a line of over {MAX_LINE} characters, so it is not a table.")
            yield lines


def filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return ((number, line) for number, line in enumerate(read_lines(path), 1) if not line.isspace())


def parse_plain(
    lines: list[str], separator: str, mark: str, width: int, open_ended: bool = False
) -> NDArray[np.float64] | None:
    """The array (lines, width) if every cell is a number as JSON would write it, apart from the decimal mark.

    One call to a JSON parser is five times as fast as numpy's own reader. If lines are `open_ended`, with a
    separator before their end, the last column is 0.
    """
    end = "0" * open_ended + f"{separator}7e21"
    text = (end + separator).join(lines) + end
    if mark == "," and "." not in text and separator != ",":
        text = text.replace(",", ".")
    elif mark == "," or (separator != "," and "," in text):
        return None
    try:
        values = _FLOATS.decode(f"[{text if separator == ',' else text.replace(separator, ',')}]")
    except msgspec.DecodeError:
        return None
    if len(values) != len(lines) * (width + 1):
        return None
    table = np.frombuffer(struct.pack(f"{len(values)}d", *values)).reshape(-1, width + 1)
    return table[:, :-1] if (table[:, -1] == _ROW_END).all() else None


def parse_lines(lines: Sequence[tuple[int, str]], width: int) -> NDArray[np.float64]:
    """The array (lines, width) for numbered lines that each hold `width` numbers between spaces."""
    texts = [line for _, line in lines]
    if (values := parse_plain(texts, " ", ".", width)) is not None:
        return values
    try:
        values = np.loadtxt(texts, comments=None, ndmin=2)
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
