"""What a user can tell kinact about a file that does not say it itself."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from kinact.drivers.errors import InputError
from kinact.drivers.layouts import LAYOUTS
from kinact.drivers.orientation import Axes

TimeUnit = Literal["s", "ms", "us", "ns", "ticks", "days", "frames"]
#: What each letter of a layout says of one of a joint's numbers.
FIELDS = {"x": "x", "y": "y", "z": "z", "s": "state", "c": "confidence", "_": "unused"}


class Layout(NamedTuple):
    """The columns of a table without a header: names, then each joint's fields, then more names."""

    before: tuple[str, ...]
    joints: str
    fields: str
    after: tuple[str, ...]

    def __str__(self) -> str:
        return ",".join([*self.before, f"{self.joints}:{self.fields}", *self.after])


def parse_layout(text: str) -> Layout:
    """The layout for text such as `time,person,kinect2:xyzs`. Raises ValueError if it is none."""
    parts = [part.strip() for part in text.lower().split(",")]
    for index, part in enumerate(parts):
        joints, _, fields = part.partition(":")
        if joints in LAYOUTS and re.fullmatch("x?y?z?", "".join(sorted(re.sub("[sc_]", "", fields)))):
            if fields and not set(fields) >= set("xyz"):
                break
            return Layout(tuple(parts[:index]), joints, fields or "xyz", tuple(parts[index + 1 :]))
    raise ValueError(
        f"write it like time,person,kinect2:xyzs, with one of {', '.join(LAYOUTS)} and the letters x, y, z, "
        "s (tracking state), c (confidence) and _ (unused)"
    )


class ReadOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each setting overrides what would be inferred, and is ignored by formats that have no use for it."""

    #: Frames a second, for a file without a clock.
    fps: Annotated[float, msgspec.Meta(ge=0.1, le=1000)] | None = None
    #: The unit of a table's positions.
    unit: Literal["m", "cm", "mm"] | None = None
    #: The axes of a table's positions: `kinect`, `azure`, `ros`, or those that are our x, y and z, as `x,z,-y`.
    axes: str | None = None
    #: Whether the names of a table's left and right joints are exchanged.
    swap_sides: bool | None = None
    #: The columns of a table without a header, as `time,kinect2:xyzs`, or the order of numbered joints.
    layout: str | None = None
    #: The unit of a table's time column. A tick is 100 ns.
    time_unit: TimeUnit | None = None
    #: A table's time and person columns, by name. `none` says that there is no such column.
    time_column: str | None = None
    person_column: str | None = None
    #: A table's decimal mark. The other mark then groups thousands.
    decimal: Literal["point", "comma"] | None = None
    #: Millimetres for each unit of a stored depth value.
    depth_scale: Annotated[float, msgspec.Meta(ge=1e-6, le=1e6)] | None = None
    #: The depth camera's focal length, in pixels.
    focal: Annotated[float, msgspec.Meta(ge=1, le=1e5)] | None = None
    #: Whether depth images are stored as a mirror would show the scene.
    mirrored: bool | None = None
    #: Degrees that the camera of a depth file was turned clockwise, as seen from behind it.
    rotation: Literal[0, 90, 180, 270] = 0
    #: Whether depth images hold one person and nothing else.
    segmented: bool | None = None
    #: Whether a skeleton file and a depth file with matching names are read as one recording.
    pair: bool = True
    #: In a pair, skeleton frame t belongs with depth frame t + lag.
    lag: Annotated[int, msgspec.Meta(ge=-100_000, le=100_000)] | None = None

    def __post_init__(self) -> None:
        if self.axes is not None:
            Axes.parse(self.axes)
        if self.layout is not None:
            parse_layout(self.layout)


DEFAULTS = ReadOptions()


def with_settings(options: ReadOptions, settings: Mapping[str, Any]) -> ReadOptions:
    """The options with some keys changed, as a caller of the library names them."""
    if not settings:
        return options
    if unknown := settings.keys() - ReadOptions.__struct_fields__:
        keys = ", ".join(ReadOptions.__struct_fields__)
        raise InputError(f"There is no read option {min(unknown)!r}. Choose from: {keys}.")
    plain = {key: value.item() if hasattr(value, "item") else value for key, value in settings.items()}
    try:
        return msgspec.convert(msgspec.structs.asdict(options) | plain, ReadOptions, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A read option is wrong: {error}.") from error
