"""A person as plain values and bytes, as recordings and the bridge both carry them."""

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Mask, Person
from kinact.drivers.skeleton import JOINTS

#: Top, left, rows, columns, and one bit for each pixel, row by row.
PackedMask = tuple[int, int, int, int, bytes]
#: The id; joints, confidence and centre as little-endian float32; and the mask.
PackedPerson = tuple[int, bytes | None, bytes | None, bytes | None, PackedMask | None]

_FLOAT = np.dtype("<f4")


def pack_person(person: Person) -> PackedPerson:
    """The values that restore a person bit for bit."""
    joints, confidence, centre = (
        None if array is None else np.asarray(array, _FLOAT).tobytes()
        for array in (person.joints, person.confidence, person.centre)
    )
    mask = None
    if person.mask is not None:
        rows, columns = person.mask.pixels.shape
        bits = np.packbits(person.mask.pixels).tobytes()
        mask = (int(person.mask.top), int(person.mask.left), rows, columns, bits)
    return int(person.id), joints, confidence, centre, mask


def unpack_person(packed: PackedPerson, image: tuple[int, ...]) -> Person:
    """The person, in a depth image of this shape. Raises ValueError if the values do not fit."""
    id, joints, confidence, centre, mask = packed
    return Person(
        id,
        None if joints is None else _floats(joints, (JOINTS, 3), 12 * JOINTS),
        None if confidence is None else _floats(confidence, (JOINTS,), 4 * JOINTS),
        None if mask is None else _mask(mask, image),
        None if centre is None else _floats(centre, (3,), 12),
    )


def _floats(data: bytes, shape: tuple[int, ...], size: int) -> NDArray[np.float32]:
    if len(data) != size:
        raise ValueError(f"an array of the shape {shape} has {len(data)} bytes")
    return np.ndarray(shape, _FLOAT, bytearray(data))


def _mask(packed: PackedMask, image: tuple[int, ...]) -> Mask:
    top, left, rows, columns, bits = packed
    if top + rows > image[0] or left + columns > image[1] or len(bits) != (rows * columns + 7) // 8:
        raise ValueError("a mask does not fit the depth image")
    pixels = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows * columns)
    return Mask(top, left, pixels.view(np.bool_).reshape(rows, columns))
