"""What a kinact recording keeps in its MCAP container.

Every frame is one JSON message on `FRAMES`, which together with the depth image just before it restores the
frame bit for bit. The other topics repeat it in Foxglove's schemas, for viewers.
"""

from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.depth.images import MAX_SIDE
from kinact.drivers.frame import MAX_PEOPLE, Frame, Intrinsics, Mask, Person
from kinact.drivers.skeleton import JOINTS

MAGIC = b"\x89MCAP0\r\n"
#: Raised whenever an older kinact would misread a new file. Every earlier version must keep opening.
VERSION = 1

#: The metadata record that opens a file: `version`, and whether `depth` was asked for.
HEADER_RECORD = "kinact"
#: A metadata record with the `name` of an input, written when the first frame carries it.
INPUT_RECORD = "kinact.input"

FRAMES = "/kinact/frames"
DEPTH = "/depth/image"
CALIBRATION = "/depth/calibration"
SKELETONS = "/skeletons"
TRANSFORMS = "/tf"

Pixels = Annotated[int, msgspec.Meta(ge=0, le=MAX_SIDE)]
Focal = Annotated[float, msgspec.Meta(gt=0)]


class StoredMask(msgspec.Struct):
    """A patch of the depth image, one bit a pixel, row by row."""

    top: Pixels
    left: Pixels
    rows: Pixels
    columns: Pixels
    bits: bytes


class StoredPerson(msgspec.Struct, omit_defaults=True):
    """Arrays are little-endian float32: joints (20, 3), confidence (20,) and centre (3,)."""

    id: int
    joints: bytes | None = None
    confidence: bytes | None = None
    mask: StoredMask | None = None
    centre: bytes | None = None


class StoredCamera(msgspec.Struct):
    """The pinhole model of the mirrored depth image."""

    fx: Focal
    fy: Focal
    cx: float
    cy: float
    metric: bool


class StoredFrame(msgspec.Struct, omit_defaults=True):
    """One instant. It has a depth image if, and only if, it has a camera."""

    time: float
    people: Annotated[tuple[StoredPerson, ...], msgspec.Meta(max_length=MAX_PEOPLE)] = ()
    camera: StoredCamera | None = None
    segmented: bool = False
    cut: bool = False


_DECODER = msgspec.json.Decoder(StoredFrame)


def encode_frame(frame: Frame, depth: bool) -> bytes:
    """The message for a frame. Without `depth` no outline of anyone is kept either."""
    people = tuple(
        StoredPerson(
            int(person.id),
            _pack(person.joints),
            _pack(person.confidence),
            _pack_mask(person.mask) if depth and person.mask else None,
            _pack(person.centre),
        )
        for person in frame.people
    )
    stored = StoredFrame(float(frame.time), people, None, depth and bool(frame.segmented), bool(frame.cut))
    if depth and (lens := frame.intrinsics):
        stored.camera = StoredCamera(
            float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy), lens.metric
        )
    return msgspec.json.encode(stored)


def decode_frame(message: bytes, depth: NDArray[np.uint16] | None) -> Frame:
    """The frame for a message and the image before it. Raises ValueError if they are not valid."""
    stored = _DECODER.decode(message)
    if stored.camera is None:
        depth = None
    people = tuple(
        Person(
            person.id,
            _unpack(person.joints, (JOINTS, 3)),
            _unpack(person.confidence, (JOINTS,)),
            None if person.mask is None or depth is None else _unpack_mask(person.mask, depth.shape),
            _unpack(person.centre, (3,)),
        )
        for person in stored.people
    )
    camera = None if stored.camera is None else Intrinsics(*msgspec.structs.astuple(stored.camera))
    return Frame(stored.time, people, depth, camera, stored.segmented, stored.cut)


def _pack(array: NDArray | None) -> bytes | None:
    return None if array is None else array.astype("<f4").tobytes()


def _unpack(data: bytes | None, shape: tuple[int, ...]) -> NDArray[np.float32] | None:
    return None if data is None else np.frombuffer(data, "<f4").reshape(shape).astype(np.float32)


def _pack_mask(mask: Mask) -> StoredMask:
    rows, columns = mask.pixels.shape
    return StoredMask(int(mask.top), int(mask.left), rows, columns, np.packbits(mask.pixels).tobytes())


def _unpack_mask(mask: StoredMask, shape: tuple[int, ...]) -> Mask:
    if mask.top + mask.rows > shape[0] or mask.left + mask.columns > shape[1]:
        raise ValueError("a mask lies outside its image")
    bits = np.unpackbits(np.frombuffer(mask.bits, np.uint8))[: mask.rows * mask.columns]
    return Mask(mask.top, mask.left, bits.reshape(mask.rows, mask.columns).view(bool))
