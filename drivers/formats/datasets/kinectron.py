"""The JSON that Kinectron records: a list of bodies, or of frames with a list of bodies each."""

import json
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import msgspec
import numpy as np

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe, assumed_rate
from kinact.drivers.formats.tables.geometry import AZURE, METRES
from kinact.drivers.formats.tables.json_frames import json_entries
from kinact.drivers.formats.tables.rows import NOBODY, PersonIds, Rows, SkeletonRecording
from kinact.drivers.formats.tables.text import BLOCK
from kinact.drivers.layouts import LAYOUTS, joint_map
from kinact.drivers.skeleton import JOINTS

#: The layout of a body with this many joints.
SENSORS = {len(LAYOUTS[name]): name for name in ("kinect1", "kinect2", "azure")}


class Joint(msgspec.Struct, rename="camel", gc=False):
    """JSON has no NaN or infinity, so those were written as null."""

    camera_x: float | None
    camera_y: float | None
    camera_z: float | None
    tracking_state: int | None = None


class Entry(msgspec.Struct):
    """A frame with `bodies`, a Kinect v2 body with `joints`, or an Azure body with a `skeleton` of them."""

    record_timestamp: float | None = None
    bodies: list[Entry] | None = None
    joints: list[Joint] | None = None
    skeleton: Entry | None = None
    tracked: bool | None = None
    tracking_id: int | str | None = msgspec.field(default=None, name="trackingId")
    id: int | None = None
    body_index: int = msgspec.field(default=1, name="bodyIndex")


class Kinectron(SkeletonRecording):
    """Streamed entry by entry, as a long recording has gigabytes."""

    format = "Kinectron JSON"
    row_name = "entry"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self._fps = options.fps or DEFAULT_FPS
        first = next(_entries(path), None)
        self._timed = first is not None and first.record_timestamp is not None
        self.notes["clock"] = "record_timestamp, in ms" if self._timed else assumed_rate(self._fps)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        text = probe.text
        return text.startswith(("[", "{")) and any(
            f'"{key}"' in text for key in ("cameraX", "record_timestamp")
        )

    def _rows(self) -> Iterator[Rows]:
        for block in batched(self._bodies(), BLOCK, strict=False):
            times, ids, bodies, entries = zip(*block, strict=True)
            values = np.array(bodies)
            states = values[..., 3]
            known = np.isfinite(states).any()
            yield Rows(
                np.array(times), values[..., :3], states / 2 if known else None, np.array(ids), entries
            )

    def _bodies(self) -> Iterator[tuple[float, int, np.ndarray, int]]:
        """Seconds, person, (20, 4) of x, y, z and tracking state, and the entry's number."""
        people = PersonIds()
        for index, entry in enumerate(_entries(self.path)):
            if self._timed and entry.record_timestamp is None:
                raise FormatError(f"entry {index + 1} has no record_timestamp, unlike the first. Remove it.")
            time = (entry.record_timestamp or 0) / 1000 if self._timed else index / self._fps
            yield time, NOBODY, np.full((JOINTS, 4), np.nan), index + 1
            for body in [entry] if entry.bodies is None else entry.bodies:
                if body.tracked is not False:
                    name = next(
                        name for name in (body.tracking_id, body.id, body.body_index) if name is not None
                    )
                    yield (
                        time,
                        people[str(name)],
                        _joints((body.skeleton or body).joints or [], index),
                        index + 1,
                    )


def _joints(joints: list[Joint], index: int) -> np.ndarray:
    if len(joints) not in SENSORS:
        raise FormatError(
            f"entry {index + 1} has a body of {len(joints)} joints, not of 25 or 32. Remove it."
        )
    sensor = SENSORS[len(joints)]
    values = joint_map(LAYOUTS[sensor]).positions(np.array(list(map(msgspec.structs.astuple, joints)), float))
    if sensor == "azure":
        values[:, :3] = AZURE.apply(values[:, :3]) * METRES["mm"]
    return values


def _entries(path: Path) -> Iterator[Entry]:
    for count, entry in enumerate(json_entries(path, json.JSONDecoder()), 1):
        try:
            yield msgspec.convert(entry, Entry, strict=False)
        except (msgspec.ValidationError, RecursionError) as error:
            raise FormatError(f"entry {count} is not as Kinectron writes it: {error}.") from error
