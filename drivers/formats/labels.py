"""Label files: which action happens when in an uncut recording."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kinact.drivers.errors import KinactError
from kinact.drivers.files import atomic_output
from kinact.drivers.formats.discovery import LABELS_SUFFIX
from kinact.drivers.formats.label_table import BACKGROUND, read_label_rows
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.pairs import find_pair, shared_stem
from kinact.drivers.formats.recording import FormatError, reading
from kinact.drivers.formats.tables.text import quote

__all__ = ["BACKGROUND", "Span", "check_label", "labels_path", "read_labels", "write_labels"]

#: The most characters in a label. At four bytes each, it still fits a file name.
MAX_LABEL = 60
#: A later time, over a year into a recording, is a date in seconds.
MAX_SECONDS = 4e7


class Span(NamedTuple):
    """One action, in seconds from its recording's first row."""

    start: float
    end: float
    label: str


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


def labels_path(recording: Path) -> Path:
    """Where a recording's label file is, or would be. A pair's may be named after either file or both."""
    files = find_pair(recording) or (recording,)
    stems = [file.name if file.is_dir() else file.stem for file in files]
    if len(files) > 1:
        stems.append(shared_stem(recording) or recording.stem)
    candidates = [recording.parent / (stem + LABELS_SUFFIX) for stem in stems]
    return next((path for path in candidates if path.exists()), candidates[0])


def read_labels(path: Path, options: ReadOptions = DEFAULTS) -> list[Span]:
    """The spans of a label file, by their start. Of the options, only the decimal mark applies."""
    with reading(path):
        return _checked([_span(*row) for row in read_label_rows(path, options)])


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    """Write a label file, replacing any that is there. Refuses spans that would not read back."""
    with reading(path):
        rows = _checked([_span(line, *span) for line, span in enumerate(spans, 2)])
    with atomic_output(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Span._fields, *rows])


def _span(line: int, start: float, end: float, text: str) -> Span:
    if not 0 <= start <= end <= MAX_SECONDS:
        raise FormatError(
            f"line {line} runs from {start:g} to {end:g}. "
            "Give a start and a later end, in seconds from the recording's first row."
        )
    try:
        return Span(round(float(start), 9), round(float(end), 9), check_label(text))
    except KinactError as error:
        encoding = " Save the file as UTF-8." if "\ufffd" in text else ""
        raise FormatError(f"line {line}: {error}{encoding}") from error


def _checked(spans: list[Span]) -> list[Span]:
    """The spans by their start. Wave beside wave would split one action's examples over two labels."""
    spellings: dict[str, str] = {}
    for _, _, label in spans:
        other = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold(), label)
        if other != label:
            raise FormatError(f"it has both {other!r} and {label!r}. Spell them alike, or more differently.")
    return sorted(spans)
