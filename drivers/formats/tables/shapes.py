"""Tables of joints in other shapes than one header over a row for each body, seen as if they had that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise
from pathlib import Path

from kinact.drivers.formats.options import ReadOptions, parse_layout
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.columns import PERSON_NAMES, candidates
from kinact.drivers.formats.tables.joints import field_name, joint_name, names_joints
from kinact.drivers.formats.tables.table import DerivedTable, Row, Table, squash
from kinact.drivers.layouts import LAYOUTS, layouts_of

#: Rows in which a table must have shown all its joints.
SAMPLE = 2000
#: Squashed names of a column that says which joint the columns beside it are of.
JOINT_COLUMN = frozenset(
    noun + word
    for noun in ("joint", "landmark", "keypoint", "")
    for word in ("", "type", "name", "id", "index")
) - {"", "id", "index"}


def find_named_table(path: Path, options: ReadOptions) -> Table | None:
    """The table in a file whose header or cells name the joints."""
    if (table := Table.find(path, lambda line: names_joints(line) or _has_axes(line))) is None:
        return None
    if names_joints(table.header):
        return table
    fields = [field_name(name) for name in table.header]
    if fields.count("x") == 1:
        return _row_per_joint(table, fields, options)
    return _two_line_header(table) or _repeated_groups(table, fields)


def numbered_joints(count: int, options: ReadOptions) -> str:
    """The layout of a body whose joints are only numbered: the user's, or else the usual for their count."""
    fitting = layouts_of(count)
    if options.layout and (chosen := parse_layout(options.layout).joints) in fitting:
        return chosen
    if options.layout or not fitting:
        known = ", ".join(f"{name} has {len(joints)}" for name, joints in LAYOUTS.items())
        raise FormatError(f"its bodies have {count} joints, which does not fit --read layout=...: {known}.")
    return fitting[0]


@dataclass(frozen=True, kw_only=True)
class JointRows(DerivedTable):
    """The rows of `source`, each of one joint, gathered into a row for each body."""

    source: Table
    #: The columns that hold the same for a whole body, and those of which each joint has its own.
    shared: list[int]
    own: list[int]
    #: The column that names the joint, and the place in the row of each joint or number. Without it,
    #: joints come in turn.
    joint: int | None
    places: dict[str, int]

    @classmethod
    def of(
        cls, source: Table, own: list[int], joint: int | None, joints: dict[str, str], layout: str | None
    ) -> JointRows:
        """`joints` has the name of the joint that each name or number in the column `joint` stands for."""
        shared = [index for index in range(len(source.header)) if index not in (*own, joint)]
        header = [source.header[index] for index in shared]
        header += [f"{name} {source.header[index]}" for name in joints.values() for index in own]
        places = {text: place for place, text in enumerate(joints)}
        return cls(
            source.path, source.line, source.separator, header, layout=layout,
            source=source.of_numbers(max(own) + 1), shared=shared, own=own, joint=joint, places=places,
        )  # fmt: skip

    def rows(self) -> Iterator[Row]:
        rows = (row for row in self.source.rows() if any(map(str.strip, row[1])))
        return self._in_turn(rows) if self.joint is None else self._by_name(rows, self.joint)

    def describe(self) -> str:
        return f"{self.source.describe()}, a row for each joint"

    def _in_turn(self, rows: Iterator[Row]) -> Iterator[Row]:
        while body := list(islice(rows, len(self.places))):
            if len(body) < len(self.places):
                raise FormatError(
                    f"it is cut short: its last frame has only {len(body)} joints. Copy it again."
                )
            number, first = body[0]
            yield number, [first[i] for i in self.shared] + [row[i] for _, row in body for i in self.own]

    def _by_name(self, rows: Iterator[Row], joint: int) -> Iterator[Row]:
        """A body ends where a joint comes again, or the person changes, or the joints and the time do."""
        people = candidates(self.header[: len(self.shared)], PERSON_NAMES[:-2], None)
        start, size = len(self.shared), len(self.own)
        body: Row = (0, [])
        seen: dict[int, None] = {}
        for number, row in rows:
            text = row[joint].strip()
            if (place := self.places.get(joint_name(text) or text)) is None and text:
                continue
            shared = [row[index] for index in self.shared]
            if (
                place is None
                or not seen
                or place in seen
                or (place < next(reversed(seen)) and shared != body[1][:start])
                or any(shared[index] != body[1][index] for index in people)
            ):
                if body[1]:
                    yield body
                body, seen = (number, shared + [""] * (len(self.header) - start)), {}
            if place is not None:
                seen[place] = None
                body[1][start + place * size : start + (place + 1) * size] = [row[i] for i in self.own]
        if body[1]:
            yield body


def _has_axes(header: list[str]) -> bool:
    return {"x", "y", "z"} <= set(map(field_name, header[:2000]))


def _row_per_joint(table: Table, fields: list[str | None], options: ReadOptions) -> Table | None:
    rows = [row for _, row in islice(table.rows(), SAMPLE)]
    columns = [[row[index].strip() for row in rows if row[index].strip()] for index in range(len(fields))]
    layout, joint = (
        None,
        next((i for i, texts in enumerate(columns) if any(map(joint_name, texts[:99]))), None),
    )
    if joint is not None:
        joints = {name: name for text in columns[joint] if (name := joint_name(text))}
    else:
        joint = next((i for i, name in enumerate(table.header) if squash(name) in JOINT_COLUMN), None)
        if (
            joint is None
            or not columns[joint]
            or not all(text.isdecimal() and len(text) < 3 for text in columns[joint])
        ):
            return None
        numbers = sorted(set(columns[joint]), key=int)
        layout = numbered_joints(len(numbers), options) if len(numbers) > 1 else None
        joints = dict(zip(numbers, LAYOUTS[layout or "kinect1"], strict=False))
    if 2 * sum(first == second for first, second in pairwise(columns[joint])) > len(columns[joint]):
        raise FormatError("its rows come joint by joint. Sort them by time, and then by person.")
    own = [index for index, field in enumerate(fields) if field]
    return JointRows.of(table, own, joint, joints, layout)


def _two_line_header(table: Table) -> Table | None:
    """Each joint's name stands above the first of its columns, or above all of them."""
    above = table.line_above()
    if sum(map(bool, map(joint_name, above))) < 2:
        return None
    above += [""] * (len(table.header) - len(above))
    groups: Iterator[str] = accumulate(above, lambda before, name: name or before)
    header = [
        f"{group} {name}" if joint_name(group) else name or top
        for group, top, name in zip(groups, above, table.header, strict=False)
    ]
    # A column of its own may follow the last joint's.
    header = [
        name if name and table.header.count(name) == 1 else full
        for name, full in zip(table.header, header, strict=True)
    ]
    return replace(table, header=header, written=(above[: len(header)], table.header))


def _repeated_groups(table: Table, fields: list[str | None]) -> Table | None:
    """The same few columns come once for each joint, which one of them names in every row."""
    rows = (row for _, row in islice(table.rows(), SAMPLE))
    row = next((row for row in rows if sum(map(bool, map(joint_name, row))) == fields.count("x")), None)
    if row is None:
        return None
    named = [index for index, cell in enumerate(row) if joint_name(cell)]
    header = list(table.header)
    for name in set(table.header):
        columns = [index for index, other in enumerate(table.header) if other == name]
        for column, joint in zip(columns, named, strict=False) if len(columns) == len(named) else ():
            header[column] = f"{row[joint].strip()} {name}"
    return replace(table, header=header, written=(table.header,), constants={i: row[i] for i in named})
