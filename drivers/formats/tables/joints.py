"""Which columns of a table hold which joint's position and tracking state."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.numbers import parse_cells, parse_number, parse_numbers
from kinact.drivers.formats.tables.table import Block, Table, squash
from kinact.drivers.layouts import LAYOUTS, SPELLINGS, joint_map
from kinact.drivers.skeleton import JOINTS

#: What a column of how well a joint is tracked may be called. An earlier name wins.
QUALITIES = (
    "trackingstate", "state", "status", "tracked", "tracking",
    "confidencelevel", "confidence", "conf", "visibility", "score",
)  # fmt: skip
#: Those of them in which 0 means that the position is no position.
STATES = QUALITIES[:5]
#: The SDKs' words for it, by how they end: NotTracked, K4ABT_JOINT_CONFIDENCE_LOW.
WORDS = {"nottracked": 0, "untracked": 0, "false": 0, "none": 0, "inferred": 0.5, "infered": 0.5, "low": 0.5}

_FILLER = (
    "(?:k4abt|kinect|nui|skeleton|body|joints?|type|position|pose?|landmarks?|camera|world|coord(?:inate)?)*"
)
_JOINT = f"(?P<joint>{'|'.join(SPELLINGS)})"
_AXIS_UNIT = "(?:in)?(?:[mc]?m|(?:milli|centi)?met(?:er|re)s?)?"
_FIELD = f"{_FILLER}(?P<field>[xyz]|{'|'.join(QUALITIES)}){_FILLER}{_AXIS_UNIT}"
_SPELLED = {name.lower(): name for names in LAYOUTS.values() for name in names}


def _match(pattern: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, squash(name).replace("centre", "center"))


@lru_cache(maxsize=4096)
def joint_name(text: str) -> str | None:
    """The joint that a cell such as `JointType.HandRight` names, if any."""
    match = _match(f"{_FILLER}{_JOINT}{_FILLER}", text)
    return SPELLINGS[match["joint"]] if match else None


@lru_cache(maxsize=4096)
def field_name(name: str) -> str | None:
    """The axis or quality that a column such as `PositionX` holds of some joint, if any."""
    match = _match(_FIELD, name)
    return match["field"] if match else None


@lru_cache(maxsize=4096)
def joint_column(name: str) -> tuple[str, str] | None:
    """The joint, and the axis or quality, that a column such as `HandRight_x` stands for, if any."""
    match = _match(f"{_FILLER}{_JOINT}{_FIELD}", name) or _match(
        f"{_FILLER}(?P<field>[xyz]){_FILLER}{_JOINT}{_FILLER}{_AXIS_UNIT}", name
    )
    return (SPELLINGS[match["joint"]], match["field"]) if match else None


def names_joints(header: list[str]) -> bool:
    """Whether a header names the positions of at least two joints."""
    return sum(key[1] in "xyz" for key in map(joint_column, header[:2000]) if key) >= 6


class JointColumns:
    """Reads our joints, in the file's unit and axes, from the columns that they are made of."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._found: dict[tuple[str, str], list[int]] = {}
        for index, name in enumerate(table.header):
            if key := joint_column(name):
                self._found.setdefault(key, []).append(index)
        #: Every joint that the table has, in its order.
        self.names = tuple(dict.fromkeys(joint for joint, field in self._found if field in "xyz"))
        try:
            used = sorted(set(joint_map(self.names).sources.ravel().tolist()))
        except ValueError as lacking:
            raise FormatError(f"it lacks the joints {lacking}. Add them, even if they stay empty.") from None
        self._used = tuple(self.names[index] for index in used)
        self._map = joint_map(self._used)
        self.positions = self._axes_of(self._used)
        self._quality = next((q for q in QUALITIES if all((j, q) in self._found for j in self._used)), None)
        #: The number that stands for a tracked joint, or 0 if the table does not tell how well they are.
        self._tracked = 0.0
        self.mark = "."

    def settle(self, mark: str, sample: Block) -> None:
        """Take the decimal mark, and find the scale of the states: 0 to 1, the SDKs' 0 to 2, or percent."""
        self.mark = mark
        if self._quality and sample.rows:
            self._tracked = 1.0
            most = self._qualities(sample).max()
            self._tracked = 0.0 if most <= 0 else 1.0 if most <= 1 else 2.0 if most <= 3 else 100.0

    def read(self, block: Block) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
        """The joints (N, 20, 3) of a block's rows, and their confidence (N, 20) if the table has it."""
        joints, trust = self._numbers(block, self.positions), None
        if self._tracked:
            qualities = self._qualities(block)
            trust = self._map.confidence(qualities)
            if self._quality in STATES:
                joints[qualities == 0] = np.nan
        return self._map.positions(joints), trust

    def read_all(self, block: Block) -> NDArray[np.float64]:
        """All of the table's own joints (N, J, 3)."""
        return self._numbers(block, self._axes_of(self.names))

    def describe(self) -> dict[str, str]:
        """The notes for `kinact info`."""
        way = f"in the order of {self._table.layout} (--read layout=...)" if self._table.layout else "by name"
        made = int((self._map.weights[:, 0] != 1).sum())
        notes = {
            "joints": f"{len(self.names)} {way}"
            + f"; {made} of kinact's {JOINTS} are interpolated" * bool(made)
        }
        return notes | ({"confidence": f"each joint's `{self._quality}`"} if self._tracked else {})

    def _axes_of(self, joints: tuple[str, ...]) -> list[int]:
        columns = []
        for joint, axis in ((joint, axis) for joint in joints for axis in "xyz"):
            matches, name = self._found.get((joint, axis), []), f"{_SPELLED.get(joint, joint)}_{axis}"
            if not matches:
                raise FormatError(f"its header lacks {name}. Add it, even if it stays empty.")
            if len(matches) > 1:
                twins = " and ".join(str(index + 1) for index in matches[:2])
                raise FormatError(f"columns {twins} both hold {name}. Remove or rename one of them.")
            columns += matches
        return columns

    def _numbers(self, block: Block, columns: list[int]) -> NDArray[np.float64]:
        if block.numbers is not None:
            values = block.numbers.take(columns, axis=1)
        else:
            values = parse_cells(
                lambda cells: parse_numbers(cells, self.mark), block.rows, columns, self._table, "a number"
            )
        return values.reshape(-1, len(columns) // 3, 3)

    def _qualities(self, block: Block) -> NDArray[np.float64]:
        columns = [self._found[joint, self._quality or ""][0] for joint in self._used]
        if block.numbers is not None:
            return block.numbers[:, columns] / self._tracked
        values = [
            _quality(row[column], self.mark, self._tracked) for _, row in block.rows for column in columns
        ]
        return np.array(values, float).reshape(-1, len(columns))


@lru_cache(maxsize=4096)
def _quality(cell: str, mark: str, tracked: float) -> float:
    """1 for a tracked joint, and for a cell that says nothing against it."""
    try:
        value = parse_number(cell, mark) / tracked
    except ValueError:
        value = np.nan
    if np.isnan(value):
        return next((trust for word, trust in WORDS.items() if squash(cell).endswith(word)), 1.0)
    return value
