"""When, and of whom, each row of a skeleton table is."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched, chain, islice, repeat

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, ONLY_PERSON, FormatError, assumed_rate
from kinact.drivers.formats.tables.clock import likely_unit, typical_step
from kinact.drivers.formats.tables.columns import (
    MIN_FRAMES,
    PERSON_NAMES,
    TIME_NAMES,
    CoarseClockError,
    TimeColumn,
    candidates,
    spelled_out,
)
from kinact.drivers.formats.tables.numbers import MARKS, find_decimal_mark, has_nonzero, parse_cells
from kinact.drivers.formats.tables.ordering import needs_sorting
from kinact.drivers.formats.tables.rows import NOBODY, PersonIds
from kinact.drivers.formats.tables.table import Block, Row, Table, squash
from kinact.drivers.formats.tables.text import BLOCK, quote
from kinact.drivers.frame import MAX_PEOPLE

#: Rows that a table is judged by.
SAMPLE = 256
#: No clock counts this far, even in nanoseconds.
ABSURD_TIME = 1e30
#: A clock that reads more than this many seconds right after 0 did not start at 0.
LATE_START = 600

#: A block, its rows' seconds, and their person ids if the table has any.
type Stamped = tuple[Block, NDArray[np.float64], NDArray[np.int64] | None]


class RowTimes:
    """Finds a table's time and person columns from its first rows, and reads them."""

    def __init__(self, table: Table, others: list[int], mark: str, options: ReadOptions) -> None:
        """`others` are the columns that hold no joints, and `mark` is the joints' decimal mark."""
        self._table, self._mark, self._options = table, mark, options
        self._head = list(islice(filter(_is_filled, table.rows()), SAMPLE))
        self.person = self._find_person()
        self._step = 1 / (options.fps or DEFAULT_FPS)
        self._starts_late = False
        self.time = self._find_time()
        if self.time is None and options.time_column is None and options.fps is None:
            self._refuse_unnamed_clock(others)
        #: How many of a row's cells are needed for its time and person.
        self.cells = 1 + max(self.time.index if self.time else 0, self.person or 0)

    def describe(self) -> dict[str, str]:
        """The notes for `kinact info`."""
        person = "none" if self.person is None else quote(self._table.header[self.person])
        return {
            "clock": self.time.describe() if self.time else assumed_rate(1 / self._step),
            "person_column": f"{person} (--read person_column=...)",
        }

    def needs_sorting(self) -> bool:
        """Whether the rows are out of order. With several people, that takes a pass over the file."""
        if self.time is None:
            return False
        alone = self.person is None or self._table.has_one_value(self.person)
        head = [Block(self._head)] if alone else self._table.blocks(self.cells, None)
        return needs_sorting(
            chain.from_iterable(
                zip(times.tolist(), repeat(ONLY_PERSON) if ids is None else ids.tolist(), strict=False)
                for _, times, ids in self.stamp(head)
            )
        )

    def stamp(self, blocks: Iterable[Block]) -> Iterator[Stamped]:
        """The blocks with their times and ids. An empty row counts only where rows are the clock."""
        people, counter, person = PersonIds(), _RowCounter(self._step), self.person
        read = self.time.reader() if self.time else None
        for block in blocks:
            if self.time and block.numbers is None:
                block = Block([row for row in block.rows if row[1][0].strip() or _is_filled(row)])
            if not (rows := block.rows):
                continue
            ids = None if person is None else np.array([people[row[person]] for _, row in rows])
            times = np.full(len(rows), np.nan)
            if self.time and read:
                values = parse_cells(read, rows, [self.time.index], self._table, "a time")
                times = np.where(np.abs(values) < ABSURD_TIME, values, np.nan) * self.time.scale
                for index in np.flatnonzero(times == 0).tolist():
                    if self._is_placeholder(rows[index]):
                        times[index] = np.nan
            counter.fill(times, np.full(len(rows), NOBODY) if ids is None else ids)
            yield block, times, ids

    def _is_placeholder(self, row: Row) -> bool:
        """Whether a row at time 0 is a logger's "not tracked", with zeros even for its time."""
        number, cells = row
        if has_nonzero("".join(cell for index, cell in enumerate(cells) if index != self.person)):
            return False
        return number > self._head[0][0] or self._starts_late

    def _cells(self, column: int) -> list[str]:
        return [row[column] for _, row in self._head]

    def _find_person(self) -> int | None:
        chosen = self._options.person_column
        for column in candidates(self._table.header, PERSON_NAMES, chosen):
            # An `id` that never repeats itself numbers the rows.
            unique = len(set(self._cells(column))) == len(self._head)
            if chosen or not unique or squash(self._table.header[column]) != "id":
                return column
        return None

    def _find_time(self) -> TimeColumn | None:
        """The best-named column that tells frames apart. If none does, the complaint is about the best."""
        complaints = []
        for column in candidates(self._table.header, TIME_NAMES, self._options.time_column):
            if any(map(str.isdigit, "".join(self._cells(column)))):
                try:
                    return self._settle_time(column)
                except CoarseClockError as complaint:
                    complaints.append(complaint)
        if complaints:
            raise complaints[0]
        return None

    def _settle_time(self, column: int) -> TimeColumn:
        name, cells = self._table.header[column], self._cells(column)
        if len(cells) > MAX_PEOPLE and len(set(cells)) == 1:
            raise CoarseClockError(name)
        mark = MARKS.get(self._options.decimal or "") or find_decimal_mark(cells) or self._mark
        time = TimeColumn(column, name, mark, spelled_out(cells))
        values = self._sample_times(time)
        step = typical_step(values)
        time.settle(step, len(values), self._options)
        self._starts_late = bool((values[values != 0][:1] * time.scale > LATE_START).any())
        self._step = step * time.scale if step else self._step
        return time

    def _sample_times(self, time: TimeColumn) -> NDArray[np.float64]:
        """The column's first values for the most frequent person, as they are written."""
        names = [""] * len(self._head) if self.person is None else self._cells(self.person)
        person = Counter(names).most_common(1)[0][0]

        def values(rows: Iterable[Row]) -> NDArray[np.float64]:
            read = time.reader()
            own = (row for row in rows if self.person is None or row[1][self.person] == person)
            parts = [
                parse_cells(read, part, [time.index], self._table, "a time")
                for part in batched(own, BLOCK, strict=False)
            ]
            return np.concatenate(parts)

        sample = values(self._head)
        if needs_sorting((value, ONLY_PERSON) for value in sample.tolist()):
            # The first rows of a shuffled table are far apart in time.
            sample = values(self._table.rows())
        return sample[np.abs(sample) < ABSURD_TIME]

    def _refuse_unnamed_clock(self, columns: list[int]) -> None:
        """Assuming 30 Hz beside a column that runs like a clock would be a guess."""
        for column in columns if len(self._head) >= MIN_FRAMES else ():
            with suppress(ValueError):
                cells = self._cells(column)
                values = TimeColumn(column, "", self._mark, spelled_out(cells)).reader()(cells)
                step = typical_step(values)
                if step and likely_unit(step) and (values[1:] >= values[:-1]).all() and len(set(cells)) > 4:
                    name = self._table.header[column]
                    raise FormatError(
                        f"column {column + 1}, {quote(name)}, runs like a clock but is not named as one. "
                        "Name it `time`, or pass --read time_column=NAME or --read time_column=none."
                    )


class _RowCounter:
    """Times for rows that have none. Such a row joins the frame before it unless its person is in that."""

    def __init__(self, step: float) -> None:
        self._step = step
        self._latest: float | None = None
        self._present = {NOBODY}

    def fill(self, times: NDArray[np.float64], ids: NDArray[np.int64]) -> None:
        """Replace each NaN in the next block of `times`."""
        missing = np.isnan(times)
        if not missing.any():
            self._latest, self._present = times[-1], set(ids[times == times[-1]].tolist())
            return
        if self._latest is None:
            first = int(missing.argmin())
            self._latest = (0.0 if missing.all() else times[first]) - (first + 1) * self._step
        for index, (time, person) in enumerate(zip(times.tolist(), ids.tolist(), strict=True)):
            if missing[index]:
                again = person == NOBODY or not self._present.isdisjoint((person, NOBODY))
                time = times[index] = self._latest + self._step * again
            if time != self._latest:
                self._latest, self._present = time, set()
            self._present.add(person)


def _is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))
