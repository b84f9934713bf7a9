"""Reads kinact's MCAP recordings, also those that were never finished.

The mcap library's readers need a file's end or unpack whatever size a chunk claims, so the container's few
records are walked here. The format is at https://mcap.dev/spec.
"""

import logging
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import BinaryIO

import msgspec

from kinact.drivers.formats.depth.images import describe_image
from kinact.drivers.formats.mcap import layout as layout
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import NO_FRAMES, FormatError, Probe, Recording, duration_of, reading
from kinact.drivers.frame import CLOCK_RESET, Frame, Input
from kinact.drivers.timing import FILE_VOTES, StrayFilter, find_origin

log = logging.getLogger(__name__)

#: The largest record or unpacked chunk, in bytes: twice the largest depth image.
MAX_RECORD = 64 << 20

_CHANNEL, _MESSAGE, _CHUNK, _METADATA, _DATA_END = 0x04, 0x05, 0x06, 0x0C, 0x0F
_RECORD_HEAD = struct.Struct("<BQ")
#: The same, and the id that channels and messages begin with.
_NUMBERED_RECORD = struct.Struct("<BQH")
#: Earliest and latest stamp, unpacked size, checksum.
_CHUNK_HEAD = struct.Struct("<QQQI")
#: A message's channel, sequence number and two stamps come before its data.
_MESSAGE_HEAD = 22
_DAMAGED = "the MCAP file is damaged ({}). Copy it again, or try `mcap recover`."


class McapRecording(Recording):
    """A file that `McapWriter` or `write_recording` made."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        with path.open("rb") as file, _damage():
            file.seek(max(path.stat().st_size - len(layout.MAGIC), len(layout.MAGIC)))
            self._finished = file.read() == layout.MAGIC
            self.inputs = self._read_metadata(file)
        first = next(frames := self._stored_frames(0.0, images=1), None)
        if first is None:
            raise FormatError(NO_FRAMES)
        later = takewhile(lambda frame: not frame.cut, islice(frames, FILE_VOTES))
        self._origin = find_origin(frame.time for frame in chain([first], later))
        if first.depth is not None and first.intrinsics is not None:
            self.notes["image"] = describe_image(first.depth.shape, first.intrinsics)
        if not self._finished:
            self.notes["unfinished"] = "it was not closed, and replays up to its last flush"
            log.warning("%s was not closed. It replays up to its last flush.", path)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.head.startswith(layout.MAGIC)

    @cached_property
    def _steady(self) -> list[float] | None:
        """When each chunk ends, if time runs on from one to the next, so that chunks can be skipped."""
        with reading(self.path), self.path.open("rb") as file:
            spans = [
                span for kind, _ in self._records(file) if kind == _CHUNK and (span := _chunk_span(file))[1]
            ]
        steady = all(before[1] <= after[0] + CLOCK_RESET for before, after in pairwise(spans))
        return [end for _, end in spans] if steady else None

    @cached_property
    def duration(self) -> float:
        return duration_of(self.frames(max((self._steady or [])[:-2], default=0.0) - self._origin))

    def _read(self, start: float) -> Iterator[Frame]:
        skip = start > 0 and self._steady
        strays = StrayFilter[tuple[float, Frame, int]](
            lambda item: None if skip else self._drop(item[2]), FILE_VOTES, 0, 0
        )
        for count, frame in enumerate(self._stored_frames(self._origin + start if skip else 0.0), 1):
            frame.time -= self._origin
            for item in strays.feed((frame.time, frame, count), frame.cut):
                yield item[1]
        for item in strays.flush():
            yield item[1]

    def _stored_frames(self, earliest: float, images: float = math.inf) -> Iterator[Frame]:
        """The frames of the chunks that end after `earliest` seconds. Only the first `images` get their depth."""
        image = None
        topics: dict[int, str] = {}
        with self.path.open("rb") as file, _damage():
            for records in self._contents(file, earliest):
                offset, end = 0, len(records)
                while offset < end:
                    kind, size, channel = _NUMBERED_RECORD.unpack_from(records, offset)
                    body = offset + _RECORD_HEAD.size
                    offset = body + size
                    if kind != _MESSAGE:
                        if kind == _CHANNEL:
                            topics[channel] = _string(BytesIO(records[body + 4 : offset]))
                    elif (topic := topics.get(channel)) == layout.FRAMES:
                        yield layout.decode_frame(records[body + _MESSAGE_HEAD : offset], image)
                        image = None
                    elif topic == layout.DEPTH and images:
                        from kinact.drivers.formats.mcap.foxglove import decode_image

                        image, images = decode_image(records[body + _MESSAGE_HEAD : offset]), images - 1

    def _read_metadata(self, file: BinaryIO) -> frozenset[Input]:
        """Check the version, and find the inputs without unpacking anything."""
        records = (_metadata(file) for kind, _ in self._records(file) if kind == _METADATA)
        name, header = next(records, ("", {}))
        if name != layout.HEADER_RECORD:
            raise FormatError(
                "it is an MCAP file that is cut short, or that kinact did not write. "
                "Export another program's depth as a folder of 16-bit PNGs."
            )
        if header.get("version") != str(layout.VERSION):
            raise FormatError(f"it has format version {header.get('version')!r}. Upgrade kinact to read it.")
        self.format = f"MCAP, format version {layout.VERSION}"
        seen = set()
        if header.get("depth") == "1":
            for name, fields in records:
                seen.add(fields.get("name") if name == layout.INPUT_RECORD else None)
                if seen >= {"skeleton", "depth"}:
                    return frozenset({"skeleton", "depth"})
        return frozenset({"depth"} if "depth" in seen else {"skeleton"})

    def _records(self, file: BinaryIO) -> Iterator[tuple[int, int]]:
        """The kind and size of each whole record at the top level, with the file at its body."""
        offset, end = len(layout.MAGIC), file.seek(0, 2)
        while offset + _RECORD_HEAD.size <= end:
            file.seek(offset)
            kind, size = _RECORD_HEAD.unpack(file.read(_RECORD_HEAD.size))
            offset += _RECORD_HEAD.size + size
            if kind == _DATA_END:
                return
            # After a power cut, a file may end in zeros.
            if offset > end or not kind:
                break
            yield kind, size
        if self._finished:
            raise FormatError(_DAMAGED.format("a record has a wrong length"))

    def _contents(self, file: BinaryIO, earliest: float) -> Iterator[bytes]:
        """Runs of records with the channels and messages, less the later chunks that end before `earliest` seconds."""
        fault, first = None, True
        for kind, size in self._records(file):
            if kind not in (_CHANNEL, _MESSAGE, _CHUNK):
                continue
            if fault:
                raise fault
            if kind != _CHUNK:
                yield _RECORD_HEAD.pack(kind, size) + _take(file, size)
            elif first or _chunk_span(file)[1] >= earliest - 1e-6:
                first = False
                try:
                    chunk = _unpack(_take(file, size))
                except ValueError as error:
                    # The last chunk of an unfinished file may have been half written.
                    fault = error
                    continue
                yield chunk
        if fault and self._finished:
            raise fault


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, struct.error, msgspec.DecodeError) as error:
        raise FormatError(_DAMAGED.format(error)) from error


def _take(file: BinaryIO, size: int) -> bytes:
    if size > MAX_RECORD or len(data := file.read(size)) < size:
        raise ValueError(f"a record claims {size} bytes")
    return data


def _field(file: BinaryIO) -> bytes:
    return _take(file, int.from_bytes(_take(file, 4), "little"))


def _string(file: BinaryIO) -> str:
    return _field(file).decode()


def _metadata(file: BinaryIO) -> tuple[str, dict[str, str]]:
    name, pairs, fields = _string(file), _field(file), {}
    stream = BytesIO(pairs)
    while stream.tell() < len(pairs):
        key = _string(stream)
        fields[key] = _string(stream)
    return name, fields


def _chunk_span(file: BinaryIO) -> tuple[float, float]:
    """The earliest and latest time in the chunk that begins here, in seconds. The file stays where it is."""
    head = file.read(16)
    file.seek(-len(head), 1)
    return int.from_bytes(head[:8], "little") / 1e9, int.from_bytes(head[8:], "little") / 1e9


def _unpack(chunk: bytes) -> bytes:
    """The records inside a chunk, checked against its checksum."""
    import lz4.frame
    import zstandard

    stream = BytesIO(chunk)
    _, _, size, checksum = _CHUNK_HEAD.unpack(_take(stream, _CHUNK_HEAD.size))
    compression = _string(stream)
    data = _take(stream, int.from_bytes(_take(stream, 8), "little"))
    if size > MAX_RECORD:
        raise ValueError(f"a chunk claims {size} bytes")
    try:
        if compression == "zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
        elif compression == "lz4":
            data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
    except (zstandard.ZstdError, RuntimeError) as error:
        raise ValueError("a chunk cannot be unpacked") from error
    if len(data) != size or checksum not in (0, zlib.crc32(data)):
        raise ValueError("a chunk fails its checksum")
    return data
