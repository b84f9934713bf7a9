"""Frames as bytes, for the way out of a driver's process and over the bridge.

A frame is the length of its header (uint32), the header (MessagePack), then the depth image. Numbers are
little-endian. Nothing is compressed, so a frame decodes to little more than its own size.
"""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from kinact.drivers.frame import MAX_PEOPLE, Frame, Intrinsics, Mask, Person
from kinact.drivers.skeleton import JOINTS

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


class _Person(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    id: Annotated[int, Meta(ge=-(2**53), le=2**53)]  # What a JSON reader can hold exactly.
    joints: bytes | None
    confidence: bytes | None
    centre: bytes | None
    #: Top, left, rows, columns, and one bit for each pixel.
    mask: tuple[_Offset, _Offset, _Side, _Side, bytes] | None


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
            [_encode_person(person) for person in frame.people],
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


def _encode_person(person: Person) -> _Person:
    joints, confidence, centre = (
        None if array is None else np.asarray(array, "<f4").tobytes()
        for array in (person.joints, person.confidence, person.centre)
    )
    mask = None
    if person.mask is not None:
        rows, columns = person.mask.pixels.shape
        bits = np.packbits(person.mask.pixels).tobytes()
        mask = (int(person.mask.top), int(person.mask.left), rows, columns, bits)
    return _Person(int(person.id), joints, confidence, centre, mask)


def _decode_person(person: _Person, image: tuple[int, int]) -> Person:
    confidence, centre = _floats(person.confidence, JOINTS), _floats(person.centre, 3)
    if confidence is not None and not all(0 <= value <= 1 for value in confidence.tolist()):
        raise ValueError("a confidence lies outside 0 to 1")
    if centre is not None and not np.isfinite(centre).all():
        raise ValueError("a person's centre is not finite")
    mask = None
    if person.mask is not None:
        top, left, rows, columns, bits = person.mask
        if top + rows > image[0] or left + columns > image[1] or len(bits) != (rows * columns + 7) // 8:
            raise ValueError("a mask does not fit the depth image")
        pixels = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows * columns)
        mask = Mask(top, left, pixels.view(np.bool_).reshape(rows, columns))
    return Person(person.id, _floats(person.joints, JOINTS, 3), confidence, mask, centre)


def _floats(data: bytes | None, *shape: int) -> NDArray[np.float32] | None:
    return None if data is None else np.frombuffer(data, "<f4").reshape(shape).astype(np.float32)
