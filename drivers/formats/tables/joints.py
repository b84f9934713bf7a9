"""Other programs' skeletons: what they call the joints, how they order them, and their units and axes."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.recording import FormatError
from kinact.drivers.formats.tables.table import squash
from kinact.drivers.skeleton import (
    ANKLE_LEFT,
    FROM_KINECT2,
    HEAD,
    HIP_CENTER,
    JOINT_NAMES,
    JOINTS,
)

AZURE_JOINTS = 32
#: Where our joints sit in each SDK's list, by its length.
LAYOUTS = {
    JOINTS: tuple(range(JOINTS)),
    21: FROM_KINECT2,
    25: FROM_KINECT2,
    AZURE_JOINTS: (0, 1, 3, 26, *range(5, 9), *range(12, 16), *range(18, 26)),
}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
#: What turns each kind of axes into ours.
AXES = {"kinect": (1, 1, 1), "azure": (-1, -1, 1)}

#: The extent of a body, crouching child to stretching adult, in each unit. Metres are the default.
_EXTENTS = {"m": (0, 10), "cm": (50, 300), "mm": (400, 4000)}
#: The trunk's names in the Kinect v1, Kinect v2 and Azure SDKs and elsewhere. An earlier name wins.
_TRUNK = (
    ("hipcenter", "centerhip", "spinebase", "basespine", "pelvis", "midhip", "hipmid", "hips", "waist"),
    ("spine", "spinemid", "midspine", "spinemiddle", "spinenavel", "spinenaval", "navel", "torso"),
    ("shouldercenter", "centershoulder", "spineshoulder", "shoulderspine", "neck"),
    ("head",),
)


def _limb_names(name: str) -> tuple[str, ...]:
    side = "left" if name.endswith("Left") else "right"
    part = name.lower().removesuffix(side)
    return part + side, side + part, part + side[0], side[0] + part


_NAMES = (*_TRUNK, *map(_limb_names, JOINT_NAMES[len(_TRUNK) :]))
_FILLER = "(?:k4abt|kinect|skeleton|body|joints?|type|position|pos|camera|world|coord(?:inate)?)*"
_COLUMN = re.compile(
    f"{_FILLER}([xyz]?){_FILLER}({'|'.join(name for names in _NAMES for name in names)})"
    f"{_FILLER}([xyz]?){_FILLER}(?:in)?(?:[mc]?m|(?:milli|centi)?met(?:er|re)s?)?"
)


@lru_cache(maxsize=4096)
def joint_column(name: str) -> tuple[str, str] | None:
    """The joint and the axis that a column's name stands for, if it is a position that we use."""
    match = _COLUMN.fullmatch(squash(name).replace("centre", "center"))
    return (match[2], match[1] + match[3]) if match and len(match[1] + match[3]) == 1 else None


def find_joint_columns(header: list[str]) -> list[int]:
    """The 60 columns of x, y and z for each of our joints."""
    found: dict[tuple[str, str], list[int]] = {}
    for index, name in enumerate(header):
        if key := joint_column(name):
            found.setdefault(key, []).append(index)
    columns, missing = [], []
    for joint, names in zip(JOINT_NAMES, _NAMES, strict=True):
        name = next((name for name in names if any((name, axis) in found for axis in "xyz")), names[0])
        for axis in "xyz":
            matches = found.get((name, axis), [])
            if len(matches) > 1:
                twins = " and ".join(str(index + 1) for index in matches[:2])
                raise FormatError(f"columns {twins} both hold {joint}_{axis}. Remove or rename one of them.")
            columns += matches
            missing += [] if matches else [f"{joint}_{axis}"]
    if missing:
        others = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
        raise FormatError(
            f"its header lacks {', '.join(missing[:3])}{others}. Add them, even if they stay empty."
        )
    return columns


def is_azure(header: list[str]) -> bool:
    """Whether the columns include joints that only the Azure Kinect has."""
    return any(re.search("clavicle|spinenav[ae]l|spinechest", squash(name)) for name in header)


def find_unit(bodies: NDArray[np.float64]) -> str:
    """The unit in which bodies (N, 20, 3), with NaN for missing joints, have a human size."""
    if not len(bodies):
        return "m"
    extents = np.median(np.nanmax(bodies, axis=1) - np.nanmin(bodies, axis=1), axis=0)
    distance = float(np.nanmedian(np.abs(bodies[..., 2])))
    for unit, (least, most) in _EXTENTS.items():
        # Image coordinates have the right extent too, but their z is of another scale than x and y.
        solid = unit == "m" or extents[2] == 0 or extents[2] * METRES[unit] > 0.01
        if least <= extents.max() <= most and solid and distance * METRES[unit] < 15:
            return unit
    size = " x ".join(f"{extent:.4g}" for extent in extents)
    raise FormatError(
        f"its bodies measure {size} at a distance of {distance:.4g}, which fits no unit. Name it with "
        "--read unit=m, cm or mm, or the decimal mark with --read decimal=point or comma. "
        "Pixels cannot be used."
    )


def find_axes(bodies: NDArray[np.float64], azure: bool) -> str:
    """Which way y points, for bodies (N, 20, 3) in metres. An Azure Kinect's may have been turned upright."""
    height = np.nan_to_num(bodies[:, [HEAD, HIP_CENTER]] - bodies[:, [HIP_CENTER, ANKLE_LEFT]])
    upright, inverted = (len(bodies) and (sign * height[..., 1] > 0.1).mean() > 0.8 for sign in (1, -1))
    if azure:
        return "kinect" if upright else "azure"
    if inverted:
        raise FormatError(
            "its people stand on their heads. Pass --read axes=azure if y points down and x to the "
            "sensor's right, or --read axes=kinect if they really do."
        )
    return "kinect"
