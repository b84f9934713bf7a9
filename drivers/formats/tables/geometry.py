"""The unit, axes and sides of a table's positions, as its bodies show them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError
from kinact.drivers.orientation import KINECT, Axes, find_orientation, is_upright
from kinact.drivers.skeleton import HIP_CENTER, MIRRORED

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
AZURE = Axes.parse("azure")
#: MediaPipe's origin is between the hips. They are put this many metres before the sensor.
MEDIAPIPE_DISTANCE = 2.5

#: The extent of a body, crouching child to stretching adult, in each unit. Metres are the default.
_EXTENTS = {"m": (0, 10), "cm": (50, 300), "mm": (400, 4000)}
#: Coordinates beyond this are faults in any unit, and would overflow the statistics.
_ABSURD = 1e12


@dataclass(frozen=True)
class Geometry:
    """What turns a file's joints into ours."""

    unit: str
    axes: Axes
    swap_sides: bool
    distance: float

    def apply(self, joints: NDArray) -> NDArray:
        """Joints (N, 20, 3) in metres, and in our axes."""
        if self.unit != "m":
            joints = joints * METRES[self.unit]
        joints = self.sides(self.axes.apply(joints))
        if self.distance:
            joints[..., 2] += self.distance * joints.any(axis=2)
        return joints

    def sides(self, values: NDArray) -> NDArray:
        """Values (N, 20, ...) of each joint, on the right sides."""
        return values[:, MIRRORED] if self.swap_sides else values

    def describe(self) -> str:
        """The note for `kinact info`."""
        sides = ", left and right exchanged (--read swap_sides=...)" * self.swap_sides
        return f"{self.unit} (--read unit=...), with {self.axes} axes (--read axes=...){sides}"


def find_geometry(
    first: NDArray, more: Callable[[], NDArray], names: tuple[str, ...], options: ReadOptions
) -> Geometry:
    """Judge by the `first` bodies (N, 20, 3), and by `more` of them unless those are plainly upright.

    `names` are the file's own joints, which may tell its tracker.
    """
    first = tracked(first)
    unit = options.unit or find_unit(first)
    mediapipe, distance = "footindexleft" in names, 0.0
    if mediapipe and len(hips := first[np.isfinite(first[:, HIP_CENTER, 0]), HIP_CENTER] * METRES[unit]):
        x, y, z = np.median(hips, axis=0)
        if abs(z) < 0.1 and x > 0.05 and y > 0.2:
            raise FormatError("its positions are fractions of a picture. Save MediaPipe's world landmarks.")
        distance = MEDIAPIPE_DISTANCE * (max(abs(x), abs(y), abs(z)) < 0.2)
    if options.axes:
        axes = Axes.parse(options.axes)
    elif is_upright(first * METRES[unit]):
        axes = KINECT
    else:
        y_down = mediapipe or not {"clavicleleft", "spinenavel", "spinenaval", "spinechest"}.isdisjoint(names)
        bodies = tracked(more()) * METRES[unit]
        axes = _find_axes(bodies[:, MIRRORED] if options.swap_sides else bodies, y_down, options.swap_sides)
    return Geometry(unit, axes, bool(options.swap_sides), distance)


def tracked(bodies: NDArray) -> NDArray:
    """The bodies (N, J, 3) that have a joint, with NaN for each missing one."""
    known = (np.abs(bodies) < _ABSURD).all(axis=2) & bodies.any(axis=2)
    return np.where(known[..., None], bodies, np.nan)[known.any(axis=1)]


def find_unit(bodies: NDArray) -> str:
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


def _find_axes(bodies: NDArray, y_down: bool, swap_sides: bool | None) -> Axes:
    """`y_down` says that the tracker's own axes are the Azure Kinect's, which hold unless they are refuted."""
    axes, found = AZURE, find_orientation(AZURE.apply(bodies))
    if not (y_down and (found.axes == KINECT or found.may_be_lying)):
        found = find_orientation(bodies)
        axes = found.axes
    if found.may_be_lying:
        upright = found.axes if axes is found.axes else find_orientation(bodies).axes
        raise FormatError(
            f"its people are horizontal throughout. Pass --read axes={upright} if the sensor was on its "
            f"side, or --read axes={AZURE if y_down else KINECT} if they do lie down."
        )
    if found.sides_exchanged and swap_sides is None:
        raise FormatError(
            "its people are mirror images. Pass --read swap_sides=true if the names of left and right are "
            f"exchanged, or --read axes={axes.mirrored()} if x points the other way. "
            "--read swap_sides=false takes them as they are."
        )
    return axes
