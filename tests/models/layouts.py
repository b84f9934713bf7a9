"""Our skeletons as other trackers would report them."""

from kinact.drivers.layouts import LAYOUTS
from kinact.drivers.skeleton import JOINT_NAMES

_NEAREST = {
    "Pelvis": "HipCenter", "SpineBase": "HipCenter", "SpineShoulder": "ShoulderCenter", "Neck": "ShoulderCenter",
    "Spine": "Spine", "Torso": "Spine", "FootIndex": "Foot", "Index": "Hand", "Pinky": "Hand",
}  # fmt: skip


def _index(name):
    side = next((side for side in ("Left", "Right") if name.endswith(side)), "")
    nearest = next((ours + side for theirs, ours in _NEAREST.items() if name.startswith(theirs)), "Head")
    return JOINT_NAMES.index(name if name in JOINT_NAMES else nearest)


def in_layout(joints, layout):
    """The Azure Kinect and MediaPipe get their own axes, units and origins too."""
    foreign = joints[..., [_index(name) for name in LAYOUTS[layout]], :]
    if layout == "mediapipe":
        return (foreign - foreign[..., 23:25, :].mean(axis=-2, keepdims=True)) * (-1, -1, 1)
    return foreign * (-1000, -1000, 1000) if layout == "azure" else foreign
