"""What a user can tell kinact about a file that does not say it itself."""

from typing import Annotated, Literal

import msgspec

TimeUnit = Literal["s", "ms", "us", "ns", "ticks", "days", "frames"]


class ReadOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each setting overrides what would be inferred, and is ignored by formats that have no use for it."""

    #: Frames a second, for a file without a clock.
    fps: Annotated[float, msgspec.Meta(ge=0.1, le=1000)] | None = None
    #: The unit of a table's positions.
    unit: Literal["m", "cm", "mm"] | None = None
    #: The axes of a table's positions: `kinect` has y up, `azure` has y down and x reversed.
    axes: Literal["kinect", "azure"] | None = None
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
    #: Whether depth images hold one person and nothing else.
    segmented: bool | None = None
    #: Whether a skeleton file and a depth file with matching names are read as one recording.
    pair: bool = True
    #: In a pair, skeleton frame t belongs with depth frame t + lag.
    lag: Annotated[int, msgspec.Meta(ge=-100_000, le=100_000)] | None = None


DEFAULTS = ReadOptions()
