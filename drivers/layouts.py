"""Other trackers' skeletons: which joints they have, in which order, and how ours are made of them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers import skeleton as body
from kinact.drivers.skeleton import JOINT_NAMES, JOINTS

SIDES = ("Left", "Right")


def _pairs(parts: str) -> tuple[str, ...]:
    """Each part on the left and then on the right."""
    return tuple(part + side for part in parts.split() for side in SIDES)


def _limbs(parts: str) -> tuple[str, ...]:
    """All parts on the left, and then all on the right."""
    return tuple(part + side for side in SIDES for part in parts.split())


#: Each tracker's or data set's joints, in its order. The first of each length is the default for it.
LAYOUTS: dict[str, tuple[str, ...]] = {
    "kinect1": JOINT_NAMES,
    "kinect2": ("SpineBase", "SpineMid", "Neck", *JOINT_NAMES[3:], "SpineShoulder", *_limbs("HandTip Thumb")),
    "azure": (
        "Pelvis", "SpineNavel", "SpineChest", "Neck",
        *_limbs("Clavicle Shoulder Elbow Wrist Hand HandTip Thumb"), *JOINT_NAMES[12:],
        "Head", "Nose", *_limbs("Eye Ear"),
    ),
    "mediapipe": (
        "Nose", *_limbs("EyeInner Eye EyeOuter"),
        *_pairs("Ear Mouth Shoulder Elbow Wrist Pinky Index Thumb Hip Knee Ankle Heel FootIndex"),
    ),
    "openni": ("Head", "Neck", "Torso", *_limbs("Shoulder Elbow Hand"), *_limbs("Hip Knee Foot")),
    "nite": ("Head", "Neck", *_pairs("Shoulder Elbow Hand"), "Torso", *_pairs("Hip Knee Foot")),
    "kard": ("Head", "Neck", *_limbs("Shoulder Elbow Hand"), "Torso", *_limbs("Hip Knee Foot")),
    "msr": (
        *_pairs("Shoulder"), "ShoulderCenter", "Spine", *_pairs("Hip"), "HipCenter",
        *_pairs("Elbow Wrist Hand Knee Ankle Foot"), "Head",
    ),
    "utd": (*JOINT_NAMES[3::-1], *JOINT_NAMES[4:]),
}  # fmt: skip

#: The names of the trunk's joints in the Kinect v1, Kinect v2 and Azure SDKs and elsewhere. An earlier wins.
_TRUNK = {
    "HipCenter": "hipcenter centerhip spinebase basespine pelvis midhip hipmid hips waist",
    "Spine": "spine spinemid midspine spinemiddle spinenavel spinenaval navel torso",
    "ShoulderCenter": "shouldercenter centershoulder spineshoulder shoulderspine neck",
    "Head": "head",
}
#: How a joint that a tracker lacks is made of others, in an adult's proportions. `*` is the joint's side.
_MIXES: dict[str, tuple[dict[str, float], ...]] = {
    "HipCenter": ({"hipleft": 0.425, "hipright": 0.425, "shoulderleft": 0.075, "shoulderright": 0.075},),
    "Spine": ({"hipleft": 0.3, "hipright": 0.3, "shoulderleft": 0.2, "shoulderright": 0.2},),
    "ShoulderCenter": ({"shoulderleft": 0.58, "shoulderright": 0.58, "hipleft": -0.08, "hipright": -0.08},),
    "Head": ({"earleft": 0.5, "earright": 0.5}, {"nose": 1}),
    "Wrist": ({"hand*": 0.76, "elbow*": 0.24},),
    "Hand": ({"index*": 0.5, "pinky*": 0.5}, {"wrist*": 1.3, "elbow*": -0.3}),
    "Ankle": ({"foot*": 0.87, "knee*": 0.13},),
    "Foot": ({"footindex*": 1}, {"ankle*": 1.15, "knee*": -0.15}),
}
#: Distances in an adult, in metres, on which trackers agree.
_PROPORTIONS = [
    (joint, other, length)
    for start, end, length in (
        (body.HEAD, body.SHOULDER_LEFT, 0.33), (body.SHOULDER_LEFT, body.HIP_LEFT, 0.44),
        (body.SHOULDER_LEFT, body.SHOULDER_RIGHT, 0.33), (body.HIP_LEFT, body.HIP_RIGHT, 0.17),
        (body.SHOULDER_LEFT, body.ELBOW_LEFT, 0.26), (body.ELBOW_LEFT, body.HAND_LEFT, 0.31),
        (body.HIP_LEFT, body.KNEE_LEFT, 0.43), (body.KNEE_LEFT, body.ANKLE_LEFT, 0.38),
        (body.HEAD, body.HIP_LEFT, 0.7), (body.HIP_CENTER, body.HIP_LEFT, 0.11),
    )
    for joint, other in ((start, end), (body.MIRRORED[start], body.MIRRORED[end]))
]  # fmt: skip
#: Tracked people have less `misfit` than this, and joints in a wrong order have more.
MAX_MISFIT = 0.25


def _spellings(name: str) -> list[str]:
    """A joint's name in lower case, with its side before or after it, in full or as a letter."""
    match = re.fullmatch("(.*)(left|right)", name.lower())
    if not match:
        return [name.lower()]
    part, side = match.groups()
    return [part + side, side + part, part + side[0], side[0] + part]


#: Every known spelling of a joint's name, in lower case and without punctuation, and the usual one.
SPELLINGS = {
    spelling: name.lower()
    for names in (*LAYOUTS.values(), *map(str.split, _TRUNK.values()))
    for name in names
    for spelling in _spellings(name)
}


class JointMap(NamedTuple):
    """Each of our joints as a weighted sum of up to K of another skeleton's: both arrays are (20, K)."""

    sources: NDArray[np.intp]
    weights: NDArray[np.float32]

    def positions(self, joints: NDArray) -> NDArray:
        """Our joints (..., 20, 3) for theirs (..., J, 3). One that is made of a missing joint is NaN."""
        if self.sources.shape[1] == 1:
            return joints[..., self.sources[:, 0], :]
        parts = joints[..., self.sources, :]
        parts = np.where(parts.any(axis=-1, keepdims=True), parts, np.nan)
        with np.errstate(over="ignore", invalid="ignore"):
            return (parts * self.weights[..., None]).sum(axis=-2)

    def confidence(self, confidence: NDArray) -> NDArray:
        """Our joints' confidence (..., 20) for theirs (..., J): the least of those that each is made of."""
        return confidence[..., self.sources].min(axis=-1)


@lru_cache(maxsize=64)
def joint_map(names: tuple[str, ...]) -> JointMap:
    """How to make our joints of those with these names. Raises ValueError, naming those that it cannot."""
    index = {name.lower(): place for place, name in enumerate(names)}
    mixes, lacking = [], []
    for joint in JOINT_NAMES:
        side = next((side for side in SIDES if joint.endswith(side)), "")
        choices = [{name: 1.0} for name in _TRUNK.get(joint, joint.lower()).split()]
        choices += [
            {name.replace("*", side.lower()): weight for name, weight in mix.items()}
            for mix in _MIXES.get(joint.removesuffix(side), ())
        ]
        if mix := next((mix for mix in choices if mix.keys() <= index.keys()), None):
            mixes.append([(index[name], weight) for name, weight in mix.items()])
        else:
            lacking.append(joint)
    if lacking:
        raise ValueError(", ".join(lacking[:3]) + f" and {len(lacking) - 3} more" * (len(lacking) > 3))
    most = max(map(len, mixes))
    table = np.array([mix + [(mix[0][0], 0.0)] * (most - len(mix)) for mix in mixes])
    return JointMap(table[..., 0].astype(np.intp), table[..., 1].astype(np.float32))


def layouts_of(count: int) -> list[str]:
    """The names of the layouts with this many joints, the default first."""
    return [name for name, joints in LAYOUTS.items() if len(joints) == count]


def to_skeleton(joints: ArrayLike, layout: str | None = None) -> NDArray[np.float32]:
    """kinact's 20 joints (..., 20, 3) for another tracker's (..., J, 3), in the same unit and axes.

    Without a `layout` from `LAYOUTS`, J decides: 15 is OpenNI's order (head, neck, torso, left arm, right arm,
    left leg, right leg), 20 the Kinect v1's, 25 the v2's, 32 the Azure Kinect's and 33 MediaPipe's. Joints
    that the tracker lacks are interpolated. Raises ValueError for any other shape.
    """
    with np.errstate(over="ignore"):
        array = np.asarray(joints, np.float32)
    if layout is None and array.shape[-2:] == (JOINTS, 3):
        return array
    if layout is not None and layout not in LAYOUTS:
        raise ValueError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
    fitting = layouts_of(array.shape[-2]) if array.ndim >= 2 and array.shape[-1] == 3 else []
    if not fitting or layout not in (None, *fitting):
        counts = len(LAYOUTS[layout]) if layout else "15, 20, 25, 32 or 33"
        raise ValueError(f"joints must have the shape (..., J, 3) with J = {counts}, not {array.shape}")
    return joint_map(LAYOUTS[layout or fitting[0]]).positions(array)


def misfit(bodies: NDArray) -> float:
    """How far the typical proportions of bodies (N, 20, 3) are from a human's: 0 to 2, which is no body at all."""
    starts, ends, usual = zip(*_PROPORTIONS, strict=True)
    with np.errstate(over="ignore", invalid="ignore"):
        spans = bodies[:, starts] - bodies[:, ends]
        lengths = np.linalg.norm(spans, axis=2)
    whole = np.all(np.any(bodies[:, starts + ends], axis=2), axis=1)
    lengths = lengths[whole & np.all(lengths < 1e9, axis=1) & np.any(lengths, axis=1)]
    if not len(lengths):
        return 2.0
    shares = lengths / lengths.sum(axis=1, keepdims=True)
    return float(np.median(np.abs(shares - np.array(usual) / sum(usual)).sum(axis=1)))


def likely_layout(joints: NDArray, expected: str | None = None) -> str:
    """The layout of bodies (N, J, 3): the `expected` or default one, unless only another makes them human."""
    names = [expected] * bool(expected) + layouts_of(joints.shape[1])
    errors = np.array([misfit(to_skeleton(joints, name)) for name in names])
    return str(names[int(errors.argmin()) if errors.min() < min(MAX_MISFIT, errors[0] - 0.06) else 0])
