"""What a kinact recording keeps in its MCAP container.

Every frame is one JSON message on `FRAMES`, which together with the depth image just before it restores the
frame bit for bit. The other topics repeat it in Foxglove's schemas, for viewers.
"""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from kinact.drivers.formats.depth.images import MAX_SIDE
from kinact.drivers.frame import MAX_PEOPLE, Frame, Intrinsics
from kinact.drivers.serialisation import pack_person, unpack_person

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


class StoredPerson(msgspec.Struct, omit_defaults=True, gc=False):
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


class StoredFrame(msgspec.Struct, omit_defaults=True, gc=False):
    """One instant. It has a depth image if, and only if, it has a camera."""

    time: float
    people: Annotated[tuple[StoredPerson, ...], msgspec.Meta(max_length=MAX_PEOPLE)] = ()
    camera: StoredCamera | None = None
    segmented: bool = False
    cut: bool = False


_DECODER = msgspec.json.Decoder(StoredFrame)


def frame_schema() -> bytes:
    """The JSON Schema of a frame, without the references and alternatives that viewers reject."""
    (root,), parts = msgspec.json.schema_components([StoredFrame], ref_template="{name}")

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        # A value that is None is left out of its message, so no field is ever null.
        node = next(choice for choice in node.get("anyOf", [node]) if choice.get("type") != "null")
        node = dict(parts.get(node.get("$ref", ""), node))
        if "properties" in node:
            node["properties"] = {name: plain(field) for name, field in node["properties"].items()}
        return node | ({"items": plain(node["items"])} if "items" in node else {})

    return msgspec.json.encode(plain(root))


def encode_frame(frame: Frame) -> bytes:
    """The message for a frame. Its depth image goes into another, and without one no outline is kept."""
    people = tuple(
        StoredPerson(
            id, joints, confidence, StoredMask(*mask) if mask and frame.depth is not None else None, centre
        )
        for id, joints, confidence, centre, mask in map(pack_person, frame.people)
    )
    stored = StoredFrame(float(frame.time), people, None, bool(frame.segmented), bool(frame.cut))
    if frame.depth is not None and (lens := frame.intrinsics):
        stored.camera = StoredCamera(
            float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy), lens.metric
        )
    return msgspec.json.encode(stored)


def decode_frame(message: bytes, depth: NDArray[np.uint16] | None) -> Frame:
    """The frame for a message and the image before it. Raises ValueError if they are not valid."""
    stored = _DECODER.decode(message)
    if stored.camera is None or depth is None:
        depth, camera, shape = None, None, None
    else:
        camera, shape = Intrinsics(*astuple(stored.camera)), depth.shape
    people = []
    for person in stored.people:
        mask = astuple(person.mask) if shape and person.mask else None
        people.append(
            unpack_person((person.id, person.joints, person.confidence, person.centre, mask), shape or ())
        )
    return Frame(stored.time, tuple(people), depth, camera, stored.segmented, stored.cut)
