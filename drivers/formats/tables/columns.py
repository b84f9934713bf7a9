"""Which columns of a skeleton table hold the time and the person, and how the time is to be read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError
from kinact.drivers.formats.tables.clock import (
    RATES,
    SECONDS,
    UNIT,
    SpelledClock,
    is_spelled_out,
    likely_unit,
    named_unit,
)
from kinact.drivers.formats.tables.numbers import MISSING, parse_numbers
from kinact.drivers.formats.tables.table import squash
from kinact.drivers.formats.tables.text import quote

_IN_UNIT = f"(?:in)?(?P<unit>{UNIT})?"
#: Squashed names of time columns, the most telling first.
TIME_NAMES = (
    "time",
    f"(?!frame)(?:timestamps?|times?|ts|t|elapsed|stamp|){_IN_UNIT}",
    f".*?(?:timestamp|time|elapsed|clock|epoch){_IN_UNIT}",
    f"(?:zeit(?:stempel)?|temps|tiempo|tempo|tijd|date|duration){_IN_UNIT}",
    "(?P<unit>frame)s?(?:number|num|no|nr|index|idx|id|count|counter)?",
)
PERSON_NAMES = (
    "person",
    "(?:body|skeleton)?trackingid",
    "(?:person|body|skeleton)(?:id|index|idx|number|no)?",
    "(?:player|user)(?:id|index|idx|number|no)?",
    "id",
    "slot",
)
#: A file with fewer frames than this has no rate to judge its unit by.
MIN_FRAMES = 5
_COUNT_ROWS = "To count rows instead, pass --read time_column=none, with --read fps=... if it is not 30."


def candidates(header: list[str], patterns: tuple[str, ...], chosen: str | None) -> list[int]:
    """The columns whose names fit, best first; or else just the one that the user has `chosen`."""
    names = [squash(name) for name in header]
    if chosen is None:
        return list(_fitting(tuple(names), patterns))
    if squash(chosen) in names:
        return [names.index(squash(chosen))]
    if chosen.lower() == "none":
        return []
    raise FormatError(f"it has no column named {quote(chosen)}. Check the --read option that names it.")


@lru_cache(maxsize=16)
def _fitting(names: tuple[str, ...], patterns: tuple[str, ...]) -> tuple[int, ...]:
    fits = (i for pattern in patterns for i, name in enumerate(names) if name and re.fullmatch(pattern, name))
    return tuple(dict.fromkeys(fits))


class CoarseClockError(FormatError):
    """A column of times cannot tell frames apart, so another may be tried."""

    def __init__(self, name: str) -> None:
        super().__init__(f"its column {quote(name)} is too coarse to tell frames apart. {_COUNT_ROWS}")


@dataclass
class TimeColumn:
    """A column of times. `scale` is the seconds in one of its values, which `settle` finds."""

    index: int
    name: str
    mark: str
    spelled: bool
    unit: str = "s"
    scale: float = 1.0

    def reader(self) -> Callable[[list[str]], NDArray[np.float64]]:
        """A function from the next cells to their values, NaN where empty. It raises ValueError."""
        if not self.spelled:
            return lambda cells: parse_numbers(cells, self.mark)
        clock = SpelledClock(self.mark)
        return lambda cells: np.array(
            [np.nan if cell.strip().lower() in MISSING else clock.seconds(cell) for cell in cells]
        )

    def settle(self, step: float | None, frames: int, options: ReadOptions) -> None:
        """Find the unit, given the typical step between `frames` frames."""
        declared = "s" if self.spelled else options.time_unit or self._unit_in_name()
        self.unit = declared or (step and likely_unit(step)) or "s"
        self.scale = SECONDS.get(self.unit) or 1 / (options.fps or DEFAULT_FPS)
        if frames < MIN_FRAMES or (options.time_unit and not self.spelled):
            return
        if not step or (self.spelled and step >= 1):
            raise CoarseClockError(self.name)
        if not RATES[-1][0] <= 1 / (step * self.scale) <= 1000:
            raise FormatError(
                f"its column {quote(self.name)} steps by {step:g}, which leaves its unit open. Name it with "
                f"--read time_unit={', '.join(SECONDS)} or frames. {_COUNT_ROWS}"
            )

    def describe(self) -> str:
        """How the column is read."""
        if self.spelled:
            return f"column {quote(self.name)}, as dates or durations"
        rate = f" at {1 / self.scale:g} a second (--read fps=...)" if self.unit == "frames" else ""
        return f"column {quote(self.name)}, in {self.unit}{rate} (--read time_unit=...)"

    def _unit_in_name(self) -> str | None:
        matches = (re.fullmatch(pattern, squash(self.name)) for pattern in TIME_NAMES)
        word = next((match.groupdict().get("unit") for match in matches if match), None)
        return named_unit(word or "")


def spelled_out(cells: list[str]) -> bool:
    """Whether most of a column's times carry their own units."""
    filled = [cell for cell in cells if cell.strip()][:32]
    return sum(map(is_spelled_out, filled)) * 2 > len(filled)
