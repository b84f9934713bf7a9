"""Label files: which action happens when in an uncut recording, and who does it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.label_names import labels_path
from kinact.drivers.formats.label_table import (
    BACKGROUND,
    LabelRow,
    LabelTable,
    read_label_table,
    write_label_table,
)
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.tables.text import quote

__all__ = ["BACKGROUND", "Span", "check_label", "labels_path", "read_labels", "write_labels"]

#: The most characters in a label. At four bytes each, it still fits a file name.
MAX_LABEL = 60
#: A later time, over a year into a recording, is a date in seconds.
MAX_SECONDS = 4e7


class Span(NamedTuple):
    """One action, in seconds from its recording's first row. `person` is the id of who acts, if that is said."""

    start: float
    end: float
    label: str
    person: int | None = None


def check_label(text: str) -> str:
    """The label in its one spelling: trimmed, and with accents composed as macOS's file names are not."""
    label = unicodedata.normalize("NFC", re.sub(r"[^\S\n]+", " ", text).strip())
    # Many scripts write their vowels as marks, and some need the joiners.
    allowed = (unicodedata.category(char)[0] in "LMN" or char in "_- \u200c\u200d" for char in label)
    if not 0 < len(label) <= MAX_LABEL or not all(allowed):
        raise KinactError(
            f"{quote(text)} cannot be a label. Use 1 to {MAX_LABEL} letters, digits, spaces, '_' and '-'."
        )
    return BACKGROUND if label.lower() == BACKGROUND else label


def label_key(label: str) -> str:
    """What two spellings of one label, such as Wave and wave, have in common."""
    return unicodedata.normalize("NFKC", label).casefold()


def read_labels(path: Path, options: ReadOptions = DEFAULTS) -> list[Span]:
    """The spans of a label file, by their start. Of the options, only the decimal mark applies."""
    return _spans(path, read_label_table(path, options).rows)


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    """Write a label file, replacing any that is there. Refuses spans that would not read back."""
    checked = _spans(path, [LabelRow(*span, line=line) for line, span in enumerate(spans, 2)])
    write_label_table(path, LabelTable([LabelRow(*span) for span in checked]))


def row_problems(rows: Sequence[LabelRow]) -> list[str | None]:
    """For each row what keeps it from being used, or None."""
    spellings: dict[str, str] = {}
    return [_problem(row, spellings) for row in rows]


def _problem(row: LabelRow, spellings: dict[str, str]) -> str | None:
    if isinstance(row.start, str) or isinstance(row.end, str):
        name, cell = ("start", row.start) if isinstance(row.start, str) else ("end", str(row.end))
        return f"the {name} {quote(cell)} is not a time since the recording's first row. Correct it."
    if not 0 <= row.start <= row.end <= MAX_SECONDS:
        return (
            f"it runs from {row.start:g} to {row.end:g}. "
            "Give a start and a later end, in seconds from the recording's first row."
        )
    if isinstance(row.person, str):
        return f"{quote(row.person)} is not a person's number. Give the one that `kinact detect` prints."
    try:
        label = check_label(row.label)
    except KinactError as error:
        return f"{error} Save the file as UTF-8." if "\ufffd" in row.label else str(error)
    if (other := spellings.setdefault(label_key(label), label)) != label:
        return f"the file has both {other!r} and {label!r}. Spell them alike, or more differently."
    return None


def _spans(path: Path, rows: list[LabelRow]) -> list[Span]:
    spans = []
    for row, problem in zip(rows, row_problems(rows), strict=True):
        if problem:
            raise KinactError(f"{path}: line {row.line}: {problem}")
        start, end = round(float(row.start), 9), round(float(row.end), 9)
        spans.append(
            Span(start, end, check_label(row.label), None if row.person is None else int(row.person))
        )
    return sorted(spans, key=lambda span: span[:3])
