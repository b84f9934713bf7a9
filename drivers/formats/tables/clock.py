"""Time as files write it: counts of some unit, durations, times of day and dates."""

import math
import re
from datetime import datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.tables.numbers import parse_number
from kinact.drivers.formats.tables.table import squash

DAY = 86_400.0
#: Each unit's length in seconds. Ticks are Windows', and days a spreadsheet's.
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9, "days": DAY}
#: Frames a second: first what Kinects deliver, then what any skeleton file may have.
RATES = ((7.0, 35.0), (1.001, 250.0))
#: Numbers that step by more than this are a clock's readings, not the numbers of frames.
MAX_FRAME_STEP = 15

_UNIT_WORDS = {
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|usecs?|micros|microseconds?",
    "ticks": "ticks?|100ns",
    "ns": "ns|nsecs?|nanos|nanoseconds?",
    "s": "s|secs?|seconds?",
    "frames": "frames?",
}
#: Any unit, as a regular expression on a squashed name.
UNIT = "|".join(_UNIT_WORDS.values())

_CLOCK = re.compile(
    r"(?P<day>.*?)(?:(?P<h>\d{1,6}):)?(?P<m>\d{1,6}):(?P<s>\d\d)(?:[.,](?P<fraction>\d+)|:(?P<ms>\d{3}))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?\s*(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?"
)
_DAYS = re.compile(r"(-?\d{1,6})(?:\.|\s*d(?:ays?)?,?\s*\+?)")
_AMOUNT = re.compile(r"(\d[\d.,]*)\s*([a-z\u00b5\u03bc]+)\s*")
_LONG_UNITS = {"m": 60.0, "min": 60.0, "h": 3600.0}


def named_unit(word: str) -> str | None:
    """The unit that a squashed word spells, if any."""
    return next((unit for unit, words in _UNIT_WORDS.items() if re.fullmatch(words, word)), None)


def typical_step(values: NDArray[np.float64]) -> float | None:
    """The median gap between distinct values, or None if there are not two of them."""
    with np.errstate(over="ignore"):
        steps = np.diff(np.unique(values[np.isfinite(values)]))
    return float(np.sort(steps)[(len(steps) - 1) // 2]) if len(steps) else None


def likely_unit(step: float) -> str | None:
    """The one unit in which frames this far apart have a credible rate, or None."""
    for slowest, fastest in RATES:
        units = [unit for unit, length in SECONDS.items() if slowest * step <= 1 / length <= fastest * step]
        if units:
            return units[0] if len(units) == 1 else None
    return None


def is_spelled_out(cell: str) -> bool:
    """Whether a cell gives its time with its own units, rather than as a bare number."""
    text = cell.strip().lower()
    return ":" in text or (text[-1:] in tuple("smhnc") and any(map(str.isdigit, text)))


def parse_duration(cell: str, mark: str) -> float:
    """Seconds for `1:02.5`, `00:01:02.5`, `0 days 00:01:02.5`, `62500 ms`, `1m 2.5s` or `PT1M2.5S`."""
    day, seconds = _split_time(cell, mark)
    if day:
        raise ValueError(cell)
    return seconds


class SpelledClock:
    """Seconds for the cells of one column of durations, times of day or dates, in the file's order."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._first_day: str | None = None
        self._latest, self._midnights = -math.inf, 0

    def seconds(self, cell: str) -> float:
        """The cell's time, from an origin of the clock's own. Raises ValueError if it is not a time."""
        day, seconds = _split_time(cell, self._mark)
        if day:
            self._first_day = self._first_day or day
            return seconds + _days_between(self._first_day, day) * DAY
        if DAY - 3600 < self._latest < DAY and seconds < 3600:
            self._midnights += 1
        self._latest = seconds
        return seconds + self._midnights * DAY


def _split_time(cell: str, mark: str) -> tuple[str, float]:
    """The text of a cell's date, if it has one, and the seconds that its other parts add up to."""
    text = cell.strip().lower()
    if len(text) > 80:
        raise ValueError(cell)
    if not (clock := _CLOCK.fullmatch(text)):
        return "", _sum_amounts(text.removeprefix("pt"), mark)
    hours, minutes, seconds = (int(clock[part] or 0) for part in "hms")
    day, offset = clock["day"].strip().removesuffix("t"), 0.0
    if days := _DAYS.fullmatch(day):
        day, offset = "", int(days[1]) * DAY
    elif clock["h"] is None and (day or clock["half"]):
        hours, minutes, seconds = minutes, seconds, 0
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"] == "p")
    if clock["sign"]:
        offset -= int(clock["sign"] + "1") * (3600 * int(clock["zh"]) + 60 * int(clock["zm"] or 0))
    return day, offset + 3600 * hours + 60 * minutes + seconds + float(
        f"0.{clock['fraction'] or clock['ms'] or 0}"
    )


def _sum_amounts(text: str, mark: str) -> float:
    amounts = _AMOUNT.findall(text)
    lengths = [_LONG_UNITS.get(word) or SECONDS.get(named_unit(squash(word)) or "", 0) for _, word in amounts]
    if not amounts or not all(lengths) or _AMOUNT.sub("", text):
        raise ValueError(text)
    return sum(
        parse_number(number, mark) * length for (number, _), length in zip(amounts, lengths, strict=True)
    )


@lru_cache(maxsize=64)
def _days_between(first: str, second: str) -> int:
    """Of the two ways to read 01/02, the one that puts the dates nearer: a recording lasts days at most."""
    if first == second:
        return 0
    from dateutil import parser

    def read(day: str, dayfirst: bool) -> datetime:
        return parser.parse(day, default=datetime(2000, 1, 1), dayfirst=dayfirst, ignoretz=True)

    try:
        return min(((read(second, order) - read(first, order)).days for order in (False, True)), key=abs)
    except ArithmeticError as error:
        raise ValueError(second) from error
