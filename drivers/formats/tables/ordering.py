"""Puts the rows of a table into the order of play, when they come person by person or shuffled."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import ONLY_PERSON
from kinact.drivers.formats.tables.rows import NOBODY, Rows
from kinact.drivers.formats.tables.text import BLOCK
from kinact.drivers.frame import CLOCK_RESET
from kinact.drivers.skeleton import HIP_CENTER, JOINTS
from kinact.drivers.timing import SAME_FRAME, without_strays

#: If more of a person's rows than this step back in time, the order means nothing. Fewer are late frames or
#: clock resets, which sorting would mix up.
SHUFFLED = 0.25
#: Hips further apart than this, in metres, at one instant are two people's.
APART = 0.3

_BODY = np.dtype([("joints", np.float32, (JOINTS, 3)), ("confidence", np.float32, JOINTS)])
_KEY = np.dtype([("time", np.float64), ("id", np.int32), ("line", np.int64), ("hips", np.float32, 3)])


def needs_sorting(stamps: Iterable[tuple[float, int]]) -> bool:
    """Whether rows with these seconds and person ids may be out of order."""
    rows, backward, previous = 0, 0, -math.inf
    latest: dict[int, float] = {}
    for time, person in stamps:
        if time < previous:
            if time < latest.get(person, -math.inf):
                backward += 1
            elif time < previous - SAME_FRAME and person != NOBODY:
                return True
        rows, previous, latest[person] = rows + 1, time, time
    return backward > max(SHUFFLED * rows, 1)


def sort_rows(blocks: Iterable[Rows], on_stray: Callable[[int], None]) -> Iterator[Rows]:
    """The same rows in the order of play. Their bodies wait in a temporary file."""
    with tempfile.TemporaryFile(buffering=0) as spill:
        parts, trusted = [], False
        for block in blocks:
            bodies, keys = np.zeros(len(block.times), _BODY), np.empty(len(block.times), _KEY)
            with np.errstate(over="ignore"):
                bodies["joints"] = block.joints
                if trusted := block.confidence is not None:
                    bodies["confidence"] = block.confidence
            keys["time"], keys["id"] = block.times, ONLY_PERSON if block.ids is None else block.ids
            keys["line"], keys["hips"] = block.lines, bodies["joints"][:, HIP_CENTER]
            bodies.tofile(spill)
            parts.append(keys)
        keys = np.concatenate(parts)
        parts.clear()
        order = _order_of_play(keys, on_stray)
        for start in range(0, len(order), BLOCK):
            chosen, data = order[start : start + BLOCK], []
            for row in chosen.tolist():
                spill.seek(row * _BODY.itemsize)
                data.append(spill.read(_BODY.itemsize))
            bodies, own = np.frombuffer(b"".join(data), _BODY), keys[chosen]
            trust = bodies["confidence"] if trusted else None
            yield Rows(own["time"], bodies["joints"], trust, own["id"], own["line"].tolist())


def _order_of_play(keys: NDArray, on_stray: Callable[[int], None]) -> NDArray[np.intp]:
    """Shuffled rows go by time. Otherwise each recording that was appended to another is sorted by itself."""
    times, by_person = keys["time"], np.argsort(keys["id"], kind="stable")
    same = np.diff(keys["id"][by_person]) == 0
    if (same & (np.diff(times[by_person]) < 0)).sum() > max(SHUFFLED * same.sum(), 1):
        return np.argsort(times, kind="stable")

    believed = np.zeros(len(keys), bool)
    for rows in np.split(by_person, np.flatnonzero(~same) + 1):
        timed = ((float(times[row]), row) for row in rows)
        for _, row in without_strays(timed, lambda item: on_stray(int(keys["line"][item[1]])), origin=None):
            believed[row] = True
    rows = np.flatnonzero(believed)
    keys = keys[rows]
    starts = [0, *(np.flatnonzero(np.diff(keys["time"]) < -CLOCK_RESET) + 1).tolist(), len(keys)]
    appended, before = np.zeros(len(keys), bool), keys[:0]
    latest: dict[int, float] = {}
    for start, end in pairwise(starts):
        run = keys[start:end]
        people, first = np.unique(run["id"], return_index=True)
        restarts = any(
            person != NOBODY and time < latest.get(person, -math.inf) - CLOCK_RESET
            for person, time in zip(people.tolist(), run["time"][first].tolist(), strict=True)
        )
        if restarts or (start and not _could_meet(before, run)):
            appended[start], latest = True, {}
        latest.update(zip(run["id"].tolist(), run["time"].tolist(), strict=True))
        before = run
    return rows[np.lexsort((keys["time"], appended.cumsum()))]


def _could_meet(first: NDArray, second: NDArray) -> bool:
    """Whether two runs of rows can be of one recording: where they overlap, they share frames but not places."""
    first = first[np.argsort(first["time"])]
    second = second[(second["time"] >= first["time"][0]) & (second["time"] <= first["time"][-1])]
    partners = first[np.searchsorted(first["time"], second["time"] - SAME_FRAME)]
    together = partners["time"] <= second["time"] + SAME_FRAME
    with np.errstate(over="ignore", invalid="ignore"):
        near = np.linalg.norm(partners["hips"] - second["hips"], axis=1) < APART
    clash = together & near & second["hips"].any(axis=1)
    # The other person may be out of view for a while, but two clocks meet only by chance.
    seen = together | (partners["time"] - second["time"] < 0.1)
    return bool(2 * together.sum() >= seen.sum() and 2 * clash.sum() <= together.sum())
