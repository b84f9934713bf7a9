"""Writes frames to an MCAP file that can be replayed at any moment, finished or not."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from mcap.writer import Writer

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.mcap import foxglove
from kinact.drivers.formats.mcap import layout as layout
from kinact.drivers.frame import Frame, Input, without_depth

#: Seconds between flushes of a live recording, which is what a kill or a full disk can cost.
FLUSH_INTERVAL = 0.5
#: Bytes after which a chunk is written early: a few depth images, so that no write or read takes long.
CHUNK_SIZE = 1 << 20
#: MCAP's own timestamps are unsigned, and Protobuf's end in the year 9999.
MAX_STAMP = 2**32


class McapEncoder:
    """Lays frames out on an open file, in chunks of at most `interval` seconds that end with a frame."""

    def __init__(self, file: BinaryIO, depth: bool, interval: float) -> None:
        self._depth, self._interval = depth, interval
        self._inputs: set[Input] = set()
        #: The wall time and frame time at which the open chunk began, and its bytes.
        self._opened: tuple[float, float] | None = None
        self._size = 0
        self._writer = writer = Writer(file, chunk_size=1 << 40)
        writer.start()
        writer.add_metadata(layout.HEADER_RECORD, {"version": str(layout.VERSION), "depth": str(int(depth))})

        schema = writer.register_schema("kinact.Frame", "jsonschema", layout.frame_schema())
        self._channels = {layout.FRAMES: writer.register_channel(layout.FRAMES, "json", schema)}
        for topic, kind in foxglove.TOPICS.items():
            if depth or topic not in (layout.DEPTH, layout.CALIBRATION):
                schema = writer.register_schema(kind.DESCRIPTOR.full_name, "protobuf", foxglove.schema(kind))
                self._channels[topic] = writer.register_channel(topic, "protobuf", schema)
        writer.flush()

    def write(self, frame: Frame) -> None:
        """Add a frame. One without a valid time is left out, as nothing could use it."""
        if not math.isfinite(frame.time):
            return
        stamp = round(min(max(frame.time, 0), MAX_STAMP) * 1e9)
        fresh = self._opened is None
        wall, start = self._opened = self._opened or (time.monotonic(), frame.time)
        if fresh:
            self._add(layout.TRANSFORMS, stamp, foxglove.upright(stamp))
        frame = frame if self._depth else without_depth(frame)
        if (image := frame.depth) is not None and frame.intrinsics is not None:
            self._announce("depth")
            self._add(layout.CALIBRATION, stamp, foxglove.calibration(stamp, image.shape, frame.intrinsics))
            self._add(layout.DEPTH, stamp, foxglove.encode_image(stamp, image))
        if any(person.joints is not None for person in frame.people):
            self._announce("skeleton")
        if "skeleton" in self._inputs:
            self._add(layout.SKELETONS, stamp, foxglove.skeletons(stamp, frame.people))
        self._add(layout.FRAMES, stamp, layout.encode_frame(frame))
        if self._size >= CHUNK_SIZE or max(time.monotonic() - wall, frame.time - start) >= self._interval:
            self.flush()

    def flush(self) -> None:
        """Hand every frame so far to the operating system."""
        self._opened, self._size = None, 0
        self._writer.flush()

    def finish(self) -> None:
        """Add the index that lets viewers seek."""
        self._writer.finish()

    def _add(self, topic: str, stamp: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], stamp, data, stamp)
        self._size += len(data)

    def _announce(self, name: Input) -> None:
        if name not in self._inputs:
            self._inputs.add(name)
            self._writer.add_metadata(layout.INPUT_RECORD, {"name": name})


class McapWriter:
    """A recording in progress, at its final path. Depth images and masks are kept only if `depth` is true.

    A failed write raises KinactError and closes the file, which replays up to the last flush.
    """

    def __init__(self, path: Path, depth: bool) -> None:
        self.path = path
        try:
            self._file = path.open("wb")
        except OSError as error:
            raise KinactError(f"{path} could not be written: {error.strerror or error}.") from error
        with self._writing():
            self._encoder = McapEncoder(self._file, depth, FLUSH_INTERVAL)

    def write(self, frame: Frame) -> None:
        """Add a frame, and flush if that is due."""
        with self._writing():
            self._encoder.write(frame)

    def flush(self) -> None:
        """Secure the latest frames. For when the source falls silent, so that no `write` does it."""
        with self._writing():
            self._encoder.flush()

    def close(self) -> None:
        """Finish the file. Closing twice, or after a failed write, is harmless."""
        if not self._file.closed:
            with self._writing():
                self._encoder.finish()
                self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            raise KinactError(
                f"{self.path} could not be written: {error.strerror or error}. "
                "What it holds so far still replays. Free some space, or record to another disk."
            ) from error
