"""Puts the rows of a table into the order of time, when they come person by person or shuffled."""

import math
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

from kinact.drivers.formats.recording import ONLY_PERSON
from kinact.drivers.formats.tables.rows import BLOCK, NOBODY, SAME_FRAME, Rows
from kinact.drivers.skeleton import JOINTS

#: If more of a person's rows than this step back in time, the order means nothing. Fewer are late frames or
#: clock resets, which sorting would mix up.
SHUFFLED = 0.25

_ROW = np.dtype([("id", np.int64), ("joints", np.float32, (JOINTS, 3))])


def needs_sorting(stamps: Iterable[tuple[float, int]]) -> bool:
    """Whether rows with these seconds and person ids are out of order."""
    rows, backward, previous = 0, 0, -math.inf
    latest: dict[int, float] = {}
    for time, person in stamps:
        if time < latest.get(person, -math.inf):
            backward += 1
        elif time < previous - SAME_FRAME and person != NOBODY:
            return True
        rows, previous, latest[person] = rows + 1, time, time
    return backward > max(SHUFFLED * rows, 1)


def sort_rows(blocks: Iterable[Rows]) -> Iterator[Rows]:
    """The same rows by time. They wait in a temporary file, so that memory holds only their times."""
    with tempfile.TemporaryFile(buffering=0) as spill:
        parts = []
        for block in blocks:
            stored = np.empty(len(block.times), _ROW)
            with np.errstate(over="ignore"):
                stored["id"], stored["joints"] = ONLY_PERSON if block.ids is None else block.ids, block.joints
            stored.tofile(spill)
            parts.append(block.times)
        times = np.concatenate(parts)
        order = np.argsort(times, kind="stable")
        for start in range(0, len(order), BLOCK):
            chosen, data = order[start : start + BLOCK], []
            for row in chosen.tolist():
                spill.seek(row * _ROW.itemsize)
                data.append(spill.read(_ROW.itemsize))
            stored = np.frombuffer(b"".join(data), _ROW)
            yield Rows(times[chosen], stored["joints"], None, stored["id"])
