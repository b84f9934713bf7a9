"""JSON with an entry for each frame, seen as a table with a row for each body."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.joints import field_name, joint_name
from kinact.drivers.formats.tables.shapes import SAMPLE, numbered_joints
from kinact.drivers.formats.tables.table import DerivedTable, Row, Table
from kinact.drivers.layouts import LAYOUTS

#: The most characters in one entry. A frame of six bodies has 50,000.
MAX_ENTRY = 1 << 20
#: A list of fewer points is not a body.
MIN_JOINTS = 12

#: Where the list of frames begins inside an object: under that name, or else the first list that could be it.
_LISTS = (re.compile(r'"frames"\s*:\s*\[', re.IGNORECASE), re.compile(r'"\s*:\s*\[(?=\s*[\[{])'))
_RATE = re.compile(r'"(?:fps|frame_?rate)"\s*:\s*"?([1-9]\d{0,2}(?:\.\d+)?)', re.IGNORECASE)
_BETWEEN = re.compile(r"[\s,]*")


def json_entries(path: Path, decoder: json.JSONDecoder) -> Iterator[Any]:
    """Stream the entries of a JSON list, of the list inside one object, or of JSON Lines."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text, count = file.read(2 * MAX_ENTRY).lstrip(), 0
        wrapped = (
            next(filter(None, (start.search(text) for start in _LISTS)), None)
            if _is_one_object(text)
            else None
        )
        listed = bool(wrapped) or (text[:1] == "[" and not re.match(r"\[.*\]\s*\n\s*\[", text))
        at = wrapped.end() if wrapped else int(listed)
        while True:
            if len(text) - at < MAX_ENTRY and (more := file.read(MAX_ENTRY)):
                text, at = text[at:] + more, 0
            at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
            if (
                (text[at : at + 1] == "]" and (wrapped or not text[at + 1 :].strip()))
                if listed
                else at == len(text)
            ):
                return
            try:
                entry, at = decoder.raw_decode(text, at)
            except ValueError, RecursionError:
                raise FormatError(
                    f"the JSON is cut short or damaged after entry {count}. Copy it again."
                ) from None
            count += 1
            yield entry


def _is_one_object(text: str) -> bool:
    """Whether a file that begins so is one object, and not one after another."""
    try:
        return text[:1] == "{" and not text[json.JSONDecoder().raw_decode(text)[1] :].strip()
    except ValueError, RecursionError:
        return True


@dataclass(frozen=True, kw_only=True)
class JsonTable(DerivedTable):
    """The values beside a body are its row's other columns. `frame` and `slot` count entries and bodies."""

    options: ReadOptions

    def rows(self) -> Iterator[Row]:
        for number, entry in enumerate(_entries(self.path), 1):
            bodies = list(_bodies(entry, {}, self.options)) or [(_values(entry), None)]
            for slot, (row, _) in enumerate(bodies, 1):
                row = {"frame": str(number), "slot": str(slot)} | row
                yield number, [row.get(name, "") for name in self.header]

    def describe(self) -> str:
        return "JSON, an entry for each frame"


def find_json_table(path: Path, text: str, options: ReadOptions) -> Table | None:
    """The table in a file that begins with `text`, if that is JSON and one of its first entries has a body."""
    if not re.match(r'\[\s*[\[{]|\{\s*"', text):
        return None
    for entry in islice(_entries(path), 10 * SAMPLE):
        for row, layout in _bodies(entry, {}, options):
            rate = _RATE.search(text)
            header = list(row | {"frame": "", "slot": ""})
            return JsonTable(
                path,
                0,
                ",",
                header,
                layout=layout,
                fps=rate and float(rate[1]),
                row_name="entry",
                options=options,
            )
    return None


def _entries(path: Path) -> Iterator[Any]:
    return json_entries(path, json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str))


def _bodies(
    value: Any, beside: dict[str, str], options: ReadOptions, depth: int = 0
) -> Iterator[tuple[dict[str, str], str | None]]:
    """The cells of each body in a value, by column, and its layout if its joints have no names."""
    if not isinstance(value, dict | list) or depth > 8:
        return
    beside, layout = beside | _values(value), None
    items = list(value.values() if isinstance(value, dict) else value)
    points = [_point(item) for item in items] if len(items) >= MIN_JOINTS else []
    if sum(map(bool, points)) < MIN_JOINTS:
        if isinstance(value, dict) and any("world" in key.lower() for key in value):
            # MediaPipe gives its landmarks twice: in the picture, and in metres.
            items = [item for key, item in value.items() if "world" in key.lower()]
        for item in items:
            yield from _bodies(item, beside, options, depth + 1)
        return
    keys = list(value) if isinstance(value, dict) else [_own_name(point) for point in points]
    if not any(map(joint_name, keys)):
        keys = list(LAYOUTS[layout := numbered_joints(len(points), options)])
    cells = {
        f"{key} {field}": cell
        for key, point in zip(keys, points, strict=True)
        for field, cell in point.items()
    }
    yield beside | cells, layout


def _point(value: Any) -> dict[str, str]:
    """The cells of a joint, written as [x, y, z], with such keys, or with a position of either kind."""
    if isinstance(value, list):
        plain = len(value) in (3, 4) and all(isinstance(item, str | None) for item in value)
        return {axis: item or "" for axis, item in zip("xyz", value, strict=False)} if plain else {}
    if not isinstance(value, dict):
        return {}
    cells = _values(value)
    if "z" in cells or "z" in map(field_name, cells):
        return cells
    inner = next((item for key, item in value.items() if key.lower() in ("position", "pos", "point")), None)
    return cells | point if (point := _point(inner)) else {}


def _own_name(point: dict[str, str]) -> str:
    return next((cell for cell in point.values() if cell[:1].isalpha() and joint_name(cell)), "")


def _values(value: Any) -> dict[str, str]:
    items = value.items() if isinstance(value, dict) else ()
    return {
        key: "" if item is None else str(item) for key, item in items if not isinstance(item, dict | list)
    }
