"""Frames as the Protobuf messages that Foxglove and other MCAP viewers can show."""

from typing import Any

import numpy as np
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.Color_pb2 import Color
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from foxglove_schemas_protobuf.LinePrimitive_pb2 import LinePrimitive
from foxglove_schemas_protobuf.Pose_pb2 import Pose
from foxglove_schemas_protobuf.Quaternion_pb2 import Quaternion
from foxglove_schemas_protobuf.RawImage_pb2 import RawImage
from foxglove_schemas_protobuf.SceneEntityDeletion_pb2 import SceneEntityDeletion
from foxglove_schemas_protobuf.SceneUpdate_pb2 import SceneUpdate
from foxglove_schemas_protobuf.Vector3_pb2 import Vector3
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message import DecodeError
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import NDArray

from kinact.drivers.formats.depth.images import check_shape
from kinact.drivers.formats.mcap import layout
from kinact.drivers.frame import Intrinsics, Person
from kinact.drivers.skeleton import JOINTS, PARENTS

#: The message type of each topic.
TOPICS: dict[str, Any] = {
    layout.DEPTH: RawImage,
    layout.CALIBRATION: CameraCalibration,
    layout.SKELETONS: SceneUpdate,
    layout.TRANSFORMS: FrameTransform,
}
#: The coordinate frame of the mirrored image: x right, y down, z forward.
CAMERA = "depth"

_BONES = LinePrimitive(
    type=LinePrimitive.LINE_LIST,
    pose=Pose(position=Vector3(), orientation=Quaternion(w=1)),
    thickness=0.03,
    color=Color(r=0.2, g=0.8, b=1, a=1),
    indices=[end for joint in range(1, JOINTS) for end in (PARENTS[joint], joint)],
)


def schema(message_type: Any) -> bytes:
    """The descriptors of a message type and of all that it uses, each after those that it needs."""
    files = FileDescriptorSet()

    def add(file: Any) -> None:
        if all(file.name != known.name for known in files.file):
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(files.file.add())

    add(message_type.DESCRIPTOR.file)
    return files.SerializeToString()


def upright(nanoseconds: int) -> bytes:
    """The turn from the camera's axes to a viewer's world, whose z points up."""
    return FrameTransform(
        timestamp=_stamp(nanoseconds),
        parent_frame_id="world",
        child_frame_id=CAMERA,
        translation=Vector3(),
        rotation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5),
    ).SerializeToString()


def skeletons(nanoseconds: int, people: tuple[Person, ...]) -> bytes:
    """Stick figures that replace those of the frame before."""
    stamp = _stamp(nanoseconds)
    scene = SceneUpdate(deletions=[SceneEntityDeletion(timestamp=stamp, type=SceneEntityDeletion.ALL)])
    for person in people:
        if person.joints is not None:
            entity = scene.entities.add(timestamp=stamp, frame_id=CAMERA, id=str(person.id), lines=[_BONES])
            add_point = entity.lines[0].points.add
            for x, y, z in person.joints.tolist():
                add_point(x=x, y=-y, z=z)
    return scene.SerializeToString()


def calibration(nanoseconds: int, shape: tuple[int, ...], lens: Intrinsics) -> bytes:
    """What a viewer needs to turn a depth image into points."""
    return CameraCalibration(
        timestamp=_stamp(nanoseconds),
        frame_id=CAMERA,
        height=shape[0],
        width=shape[1],
        distortion_model="plumb_bob",
        D=[0] * 5,
        K=[lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1],
        R=[1, 0, 0, 0, 1, 0, 0, 0, 1],
        P=[lens.fx, 0, lens.cx, 0, 0, lens.fy, lens.cy, 0, 0, 0, 1, 0],
    ).SerializeToString()


def encode_image(nanoseconds: int, depth: NDArray[np.uint16]) -> bytes:
    """A depth image, with all its 16 bits."""
    return RawImage(
        timestamp=_stamp(nanoseconds),
        frame_id=CAMERA,
        height=depth.shape[0],
        width=depth.shape[1],
        encoding="16UC1",
        step=2 * depth.shape[1],
        data=depth.astype("<u2", copy=False).tobytes(),
    ).SerializeToString()


def decode_image(message: bytes) -> NDArray[np.uint16]:
    """The inverse of `encode_image`. Raises ValueError if the message is not such an image."""
    try:
        image = RawImage.FromString(message)
    except DecodeError as error:
        raise ValueError(str(error)) from error
    check_shape(image.height, image.width)
    return np.frombuffer(image.data, "<u2").reshape(image.height, image.width).astype(np.uint16)


def _stamp(nanoseconds: int) -> Timestamp:
    return Timestamp(seconds=nanoseconds // 10**9, nanos=nanoseconds % 10**9)
