"""Reads kinact's MCAP recordings, also those that were never finished.

The mcap library's readers need a file's end or unpack whatever size a chunk claims, so the container's few
records are walked here. The format is at https://mcap.dev/spec.
"""

import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import msgspec

from kinact.drivers.formats.depth.images import describe_image
from kinact.drivers.formats.mcap import layout as layout
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import NO_FRAMES, FormatError, Probe, Recording, duration_of, reading
from kinact.drivers.frame import Frame, Input

log = logging.getLogger(__name__)

#: The largest record or unpacked chunk, in bytes: twice the largest depth image.
MAX_RECORD = 64 << 20

_CHANNEL, _MESSAGE, _CHUNK, _METADATA, _DATA_END = 0x04, 0x05, 0x06, 0x0C, 0x0F
_RECORD_HEAD = struct.Struct("<BQ")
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
        if (first := next(self._stored_frames(0.0), None)) is None:
            raise FormatError(NO_FRAMES)
        self._origin = first.time
        if first.depth is not None and first.intrinsics is not None:
            self.notes["image"] = describe_image(first.depth.shape, first.intrinsics)
        if not self._finished:
            self.notes["unfinished"] = "it was not closed, and replays up to its last flush"
            log.warning("%s was not closed. It replays up to its last flush.", path)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.head.startswith(layout.MAGIC)

    @cached_property
    def duration(self) -> float:
        with reading(self.path), self.path.open("rb") as file:
            ends = [_chunk_end(file) for kind, _ in self._records(file) if kind == _CHUNK]
        return duration_of(self.frames(max(ends[:-1], default=0.0) - self._origin))

    def _read(self, start: float) -> Iterator[Frame]:
        for frame in self._stored_frames(self._origin + start if start > 0 else 0.0):
            frame.time -= self._origin
            yield frame

    def _stored_frames(self, earliest: float) -> Iterator[Frame]:
        image = None
        topics: dict[bytes, str] = {}
        with self.path.open("rb") as file, _damage():
            for kind, body in self._contents(file, earliest):
                if kind == _CHANNEL:
                    topics[body[:2]] = _string(BytesIO(body[4:]))
                elif (topic := topics.get(body[:2])) == layout.DEPTH:
                    from kinact.drivers.formats.mcap.foxglove import decode_image

                    image = decode_image(body[_MESSAGE_HEAD:])
                elif topic == layout.FRAMES:
                    yield layout.decode_frame(body[_MESSAGE_HEAD:], image)
                    image = None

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

    def _contents(self, file: BinaryIO, earliest: float) -> Iterator[tuple[int, bytes]]:
        """The channels and messages, less the later chunks that end before `earliest` seconds."""
        fault, first = None, True
        for kind, size in self._records(file):
            if kind not in (_CHANNEL, _MESSAGE, _CHUNK):
                continue
            if fault:
                raise fault
            if kind != _CHUNK:
                yield kind, _take(file, size)
            elif first or _chunk_end(file) >= earliest - 1e-6:
                first = False
                try:
                    chunk = _unpack(_take(file, size))
                except ValueError as error:
                    # The last chunk of an unfinished file may have been half written.
                    fault = error
                    continue
                yield from _split(chunk)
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


def _chunk_end(file: BinaryIO) -> float:
    """The latest time in the chunk that begins here, in seconds. The file stays where it is."""
    head = file.read(16)
    file.seek(-len(head), 1)
    return int.from_bytes(head[8:], "little") / 1e9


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


def _split(chunk: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(chunk):
        kind, size = _RECORD_HEAD.unpack_from(chunk, offset)
        offset += _RECORD_HEAD.size + size
        if kind in (_CHANNEL, _MESSAGE):
            yield kind, chunk[offset - size : offset]
