"""Frames as bytes, for the way out of a driver's process and over the bridge.

A frame is the length of its header (uint32), the header (MessagePack), then the depth image. Numbers are
little-endian. Nothing is compressed, so a frame decodes to little more than its own size.
"""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from kinact.drivers.frame import MAX_PEOPLE, Frame, Intrinsics, Person
from kinact.drivers.serialisation import pack_person, unpack_person

#: The largest encoded frame. A Kinect's is under 1 MiB.
MAX_FRAME_BYTES = 8 * 2**20
#: The longest side of a depth image, in pixels.
MAX_SIDE = 2048

_Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
_Offset = Annotated[int, Meta(ge=0, lt=MAX_SIDE)]
_Focal = Annotated[float, Meta(ge=1, le=1e5)]
_Centre = Annotated[float, Meta(ge=-MAX_SIDE, le=MAX_SIDE)]


class MalformedFrame(ValueError):
    """Bytes that are not a frame."""


#: A `PackedPerson` with its limits. The id is one that a JSON reader can hold exactly.
_Person = tuple[
    Annotated[int, Meta(ge=-(2**53), le=2**53)],
    bytes | None,
    bytes | None,
    bytes | None,
    tuple[_Offset, _Offset, _Side, _Side, bytes] | None,
]


class _Header(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    time: Annotated[float, Meta(ge=-1e10, le=1e10)]
    segmented: bool
    cut: bool
    shape: tuple[_Side, _Side] | None
    intrinsics: tuple[_Focal, _Focal, _Centre, _Centre, bool] | None
    people: Annotated[list[_Person], Meta(max_length=MAX_PEOPLE)]


_DECODER = msgspec.msgpack.Decoder(_Header)


def encode_frame(frame: Frame) -> list[memoryview]:
    """The pieces that, laid end to end, are the frame. The depth image is not copied."""
    lens, depth = frame.intrinsics, frame.depth
    header = msgspec.msgpack.encode(
        _Header(
            float(frame.time),
            frame.segmented,
            frame.cut,
            None if depth is None else (depth.shape[0], depth.shape[1]),
            None
            if lens is None
            else (float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy), lens.metric),
            [pack_person(person) for person in frame.people],
        )
    )
    pieces = [memoryview(len(header).to_bytes(4, "little") + header)]
    if depth is not None:
        pieces.append(np.ascontiguousarray(depth, "<u2").data.cast("B"))
    return pieces


def decode_frame(data: bytes | memoryview) -> Frame:
    """The frame in `data`, checked throughout and sharing no memory with it."""
    if len(data) > MAX_FRAME_BYTES:
        raise MalformedFrame(f"{len(data)} bytes are more than the limit of {MAX_FRAME_BYTES}")
    data = memoryview(data)
    end = 4 + int.from_bytes(data[:4], "little")
    try:
        header = _DECODER.decode(data[4:end])
        depth = np.frombuffer(data, "<u2", offset=end).reshape(header.shape or 0).astype(np.uint16)
        return Frame(
            header.time,
            tuple(_decode_person(person, header.shape or (0, 0)) for person in header.people),
            depth if header.shape else None,
            Intrinsics(*header.intrinsics) if header.intrinsics else None,
            header.segmented,
            header.cut,
        )
    except (msgspec.DecodeError, ValueError) as error:
        raise MalformedFrame(str(error)) from None


def _decode_person(packed: _Person, image: tuple[int, int]) -> Person:
    person = unpack_person(packed, image)
    if person.confidence is not None and not all(0 <= value <= 1 for value in person.confidence.tolist()):
        raise ValueError("a confidence lies outside 0 to 1")
    if person.centre is not None and not np.isfinite(person.centre).all():
        raise ValueError("a person's centre is not finite")
    return person
