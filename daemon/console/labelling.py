"""A recording's label file: reading it with whatever faults it has, checking edits, and saving them."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec

from kinact.daemon.console.library import Library, lacks_unit, unused
from kinact.daemon.console.state import editing_state
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.label_table import LabelRow, LabelTable, read_label_table, write_label_table
from kinact.drivers.formats.labels import check_label, label_key, labels_path, row_problems

#: The browser holds all skeletons of a recording, about 100 MB for an hour of one person.
MAX_HOURS = 4
#: Seconds by which an action may outlast the time of the last frame, which has a length too.
LAST_FRAME = 0.05
FOREIGN, CHANGED = "was not written in this run of the console", "has changed since it was opened"


class Span(msgspec.Struct):
    """A row as the page has it, where an empty box is None."""

    start: float | str | None
    end: float | str | None
    label: str
    person: int | str | None = None
    others: list[str] = []

    def row(self) -> LabelRow:
        start, end = ("" if time is None else time for time in (self.start, self.end))
        return LabelRow(start, end, self.label, self.person, self.others)


class Labeller:
    """A label file's `version` is a digest of its content, and None if there is none."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._written: dict[Path, str | None] = {}
        self._lock = threading.Lock()

    def open(self, name: str) -> dict[str, Any]:
        """The recording and its labels, or else the `problem` that a depth unit would solve."""
        source = self._library.path(name)
        try:
            recording, options = self._library.open(name), self._library.options_for(source)
        except KinactError as error:
            if not lacks_unit(source):
                raise
            return {"takes_unit": True, "problem": f"{error} Here, press “Depth unit”."}
        if recording.duration > MAX_HOURS * 3600:
            raise KinactError(f"{recording.path} is over {MAX_HOURS} hours long. Label shorter recordings.")
        path, table, problem = labels_path(recording.path), LabelTable(), ""
        try:
            table = self._read(source)
        except KinactError as error:
            problem = str(error)
        return {
            "duration": float(recording.duration),
            "inputs": sorted(recording.inputs),
            "takes_unit": "depth_unit" in recording.notes,
            "depth_scale": options.depth_scale,
            "file": str(path),
            "file_problem": problem,
            "version": _version(path),
            "spans": sorted(table.rows, key=_by_start),
            "columns": table.others,
        }

    def scale(self, name: str, depth_scale: Annotated[float, msgspec.Meta(ge=1e-6, le=1e6)]) -> None:
        """Remember the millimetres that one unit of a recording's depth stands for."""
        self._library.path(name)
        with editing_state(self._library.folder) as state:
            state.depth_scales[name] = depth_scale

    def check(self, spans: list[Span], duration: float) -> list[str | None]:
        """For each span, what is wrong with it, or None."""
        problems = row_problems([span.row() for span in spans])
        for index, (span, problem) in enumerate(zip(spans, problems, strict=True)):
            if span.start is None or span.end is None:
                problem = "An action needs a start and an end."
            elif not problem and float(span.end) > duration + LAST_FRAME:
                problem = f"It ends after the recording, which lasts {duration:.2f} s."
            problems[index] = problem and problem[0].upper() + problem[1:]
        return problems

    def save(
        self,
        name: str,
        spans: list[Span],
        columns: list[str],
        duration: float,
        version: str | None,
        replace: bool = False,
    ) -> dict[str, Any]:
        """Write the label file, unless a span is `faulty`. A fault that the file has already may stay.

        A file that is not the console's own needs `replace`, and is kept as a copy.
        """
        source, rows = self._library.path(name), [span.row() for span in spans]
        path, backup, stored = labels_path(source), None, []
        with self._lock:
            with suppress(KinactError):
                stored = [msgspec.structs.replace(row, line=0) for row in self._read(source).rows]
            problems = self.check(spans, duration)
            for index, (row, problem) in enumerate(zip(rows, problems, strict=True)):
                if problem and row not in stored:
                    return {"faulty": index}
                row.label = row.label if problem else check_label(row.label)
            found = _version(path)
            if found is not None and not found == version == self._written.get(path):
                if not replace:
                    return {"question": f"{path.name} {FOREIGN if found == version else CHANGED}."}
                backup = _back_up(path).name
            write_label_table(path, LabelTable(sorted(rows, key=_by_start), columns))
            self._written[path] = _version(path)
        self._library.revision += 1
        return {"version": self._written[path], "backup": backup, "faults": sum(map(bool, problems))}

    def _read(self, source: Path) -> LabelTable:
        path = labels_path(source)
        return read_label_table(path, self._library.options_for(source)) if path.exists() else LabelTable()


def rename_label(path: Path, label: str, new: str) -> Callable[[], object] | None:
    """Rename a label in a label file, which is kept as a copy. Returns what undoes that, if anything changed."""
    try:
        table = read_label_table(path)
    except KinactError:
        return None
    rows = [row for row in table.rows if label_key(row.label.strip()) == label_key(label)]
    if not rows:
        return None
    backup = _back_up(path)
    for row in rows:
        row.label = new
    write_label_table(path, table)
    version = _version(path)
    return lambda: backup.replace(path) if _version(path) == version else rename_label(path, new, label)


def _by_start(row: LabelRow) -> float:
    return -1.0 if isinstance(row.start, str) else row.start


def _back_up(path: Path) -> Path:
    return Path(shutil.copy2(path, unused(path.with_name(f"{path.name}.bak"))))


def _version(path: Path) -> str | None:
    return sha256(path.read_bytes()).hexdigest() if path.exists() else None
