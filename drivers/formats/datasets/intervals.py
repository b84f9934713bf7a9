"""The actions in the uncut streams of public data sets, from each set's own label files."""

from itertools import dropwhile, groupby
from pathlib import Path

from kinact.drivers.formats.labels import Span, check_label
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS
from kinact.drivers.formats.tables.text import filled_lines

PRECOG_LABELS = (
    "none", "right_punch", "left_punch", "front_right_kick", "front_left_kick",
    "side_right_kick", "side_left_kick", "back_fist", "elbow_strike",
)  # fmt: skip
#: UTKinect's label list, after a third party's correction of seven lines or as published.
UTKINECT_LISTS = ("actionLabel_modified.txt", "actionLabel.txt")
UTKINECT_RATE = 60.0


def precog_spans(path: Path, options: ReadOptions = DEFAULTS) -> list[Span]:
    """The runs of one label in the last column, which has no header."""
    rows = [line.split(";") for _, line in filled_lines(path) if line.strip("; \n")][1:]
    numbers = [int("".join(row[20:21]).strip() or 0) for row in rows]
    spans, fps, first = [], options.fps or DEFAULT_FPS, 0
    for number, run in groupby(numbers):
        count = len(list(run))
        if number:
            spans.append(Span(first / fps, (first + count - 1) / fps, PRECOG_LABELS[number]))
        first += count
    return spans


def utkinect_spans(path: Path, options: ReadOptions = DEFAULTS) -> list[Span]:
    """The file's entry in the label list, which counts frame numbers and lies beside it or one folder up."""
    folder = path.absolute().parent
    lists = (place / name for place in (folder, folder.parent) for name in UTKINECT_LISTS)
    if (found := next((file for file in lists if file.is_file()), None)) is None:
        return []
    first, rate = float(next(filled_lines(path))[1].split()[0]), options.fps or UTKINECT_RATE
    spans, current = [], None
    for _, line in filled_lines(found):
        label, _, frames = line.partition(":")
        if not frames:
            current = f"joints_{line.strip()}"
        elif current == path.stem and "NaN" not in frames:
            start, end = ((float(number) - first) / rate for number in frames.split())
            spans.append(Span(start, end, check_label(label)))
    return sorted(spans)


def msrc12_spans(path: Path, label: str) -> list[Span]:
    """The intervals of the `.sep` file, which counts rows from 1, after the leading untracked ones."""
    if not path.with_suffix(".sep").is_file():
        return []
    rows = [line.split(maxsplit=1) for _, line in filled_lines(path)]
    tracked = dropwhile(lambda row: not any(map(float, row[1].split())), rows)
    times = [round((float(row[0]) - float(rows[0][0])) / 1e6, 9) for row in tracked]
    spans = []
    for _, line in filled_lines(path.with_suffix(".sep")):
        start, end = (times[min(max(int(float(row)), 1), len(times)) - 1] for row in line.split())
        spans.append(Span(start, end, label))
    return spans
