"""What the depth formats share: from stored images to frames with a unit, a camera and a person."""

import logging
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.depth import units
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import (
    DEFAULT_FPS,
    NO_FRAMES,
    ONLY_PERSON,
    FormatError,
    Recording,
    assumed_rate,
)
from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.drivers.rotation import upright
from kinact.drivers.sensors.optics import MAX_DEPTH, nominal_intrinsics

log = logging.getLogger(__name__)

#: An array with fewer rows or columns is not taken for images, unless its name says so.
MIN_SIDE = 16
#: The most rows or columns of a depth image.
MAX_SIDE = 4096
#: No Kinect measures anything nearer, in millimetres.
MIN_DEPTH = 250
#: How many images are searched for the first that shows something.
LOOK_AHEAD = 300


@dataclass(frozen=True)
class Convention:
    """What is known of a kind of depth file that carries no clock or calibration."""

    fps: float = DEFAULT_FPS
    #: Whether values are millimetres, and whether images hold only a person. None: judge by an image.
    metric: bool | None = None
    segmented: bool | None = None
    mirrored: bool = True
    #: The camera, once images are mirrored. None: the usual one for their size.
    intrinsics: Intrinsics | None = None


class UnknownUnit(FormatError):
    """The images can be read once `depth_scale` is given."""


class DepthRecording(Recording):
    """A recording that is read as a sequence of `count` images."""

    inputs = frozenset({"depth"})

    def __init__(self, path: Path, options: ReadOptions, count: int, convention: Convention) -> None:
        super().__init__(path)
        if count < 1:
            raise FormatError(NO_FRAMES)
        self.count = count
        self.fps = options.fps or convention.fps
        sample = self._sample()
        self._shape, self._rotation = sample.shape, options.rotation
        self._mirrored = _first_known(options.mirrored, convention.mirrored)
        self._segmented = _first_known(options.segmented, convention.segmented, _is_cut_out(sample))
        camera = convention.intrinsics or nominal_intrinsics(sample.shape)
        focal = options.focal or camera.fx
        self._scale = options.depth_scale or self._infer_scale(sample, convention)
        if self._scale and sample.any() and convention.metric is not True:
            self._doubt_scale(sample, self._scale, focal, given=options.depth_scale is not None)
        self._camera = replace(camera, fx=focal, fy=focal, metric=self._scale is not None)
        unit = "unknown" if self._scale is None else f"{self._scale:g} mm"
        self.notes = {
            "clock": assumed_rate(self.fps),
            "image": f"{describe_image(sample.shape, self._camera)} (--read focal=...)",
            "depth_unit": f"{unit} (--read depth_scale=...)",
            "view": f"{'mirrored' if self._mirrored else 'not mirrored'} (--read mirrored=...)",
            "scene": f"{'one person' if self._segmented else 'a whole room'} (--read segmented=...)",
        }

    @abstractmethod
    def _images(self, first: int) -> Iterator[NDArray]:
        """The stored images (rows, columns) from index `first` on, in any numeric type."""

    def _time(self, index: int) -> float:
        return index / self.fps

    @cached_property
    def duration(self) -> float:
        return self._time(self.count - 1)

    def _read(self, start: float) -> Iterator[Frame]:
        first = 0
        while first < self.count - 1 and self._time(first) < start:
            first += 1
        for index, image in enumerate(self._images(first), first):
            if image.shape != self._shape:
                raise FormatError(
                    f"image {index + 1} differs in size from the first. Keep one recording in it."
                )
            depth = _to_uint16(image if self._mirrored else image[:, ::-1], self._scale or 1)
            frame = upright(Frame(self._time(index), (), depth, self._camera), self._rotation)
            if self._segmented and frame.depth is not None:
                mask = Mask.from_image(frame.depth > 0)
                frame.people, frame.segmented = (Person(ONLY_PERSON, mask=mask),) if mask else (), True
            yield frame

    def _sample(self) -> NDArray:
        """The first image that shows something, with 0 for every invalid value."""
        for image in islice(self._images(0), LOOK_AHEAD):
            if (sample := np.where(np.isfinite(image) & (image > 0), image, 0)).any():
                break
        return sample

    def _infer_scale(self, sample: NDArray, convention: Convention) -> float | None:
        """Millimetres for each stored unit, or None if that cannot be known."""
        if convention.metric is not None or not sample.any():
            return None if convention.metric is False else 1.0
        typical = float(np.median(sample[sample > 0].astype(float)))
        if sample.dtype.kind == "f" and MIN_DEPTH <= typical * 1000 <= MAX_DEPTH:
            return 1000.0
        finer = None if self._segmented else units.finer_scale(sample)
        if MIN_DEPTH <= typical <= MAX_DEPTH and not finer:
            return 1.0
        if self._segmented and typical > 1:
            return None
        if finer:
            raise UnknownUnit(
                f"its depth values look like {1000 / finer:g} units a metre. Pass --read depth_scale={finer:g} "
                "if they are, or --read depth_scale=1 if they are millimetres."
            )
        raise UnknownUnit(
            f"its typical depth value, {typical:g}, cannot be millimetres. "
            "Give the millimetres that one unit stands for with --read depth_scale=..."
        )

    def _doubt_scale(self, sample: NDArray, scale: float, focal: float, given: bool) -> None:
        """Warn of a cut-out person of impossible size, and prepare what to say of a room with nobody in it."""
        if not self._segmented:
            nearest = np.percentile(sample[sample > 0], 1) * scale / 1000
            far = f" Nothing in it is nearer than {nearest:.1f} m: 5000 units a metre would be 0.2."
            self.nobody_hint = (
                f"If somebody is there, a unit of its depth may not be {scale:g} mm: give --read depth_scale=MM."
                + far * bool(nearest > 2 and scale == 1)
            )
            return
        height, (least, most) = (
            units.outline_height(np.rot90(sample, self._rotation // 90), focal),
            units.HEIGHTS,
        )
        if not (0 if given else least) <= height * scale <= most:
            likely = units.scale_for_height(height)
            log.warning(
                "%s: its person would be %.2g m tall. Check --read depth_scale=%s, and --read focal=...",
                *(self.path, height * scale, f"{likely:g}" if likely else "..."),
            )


def check_shape(rows: int, columns: int) -> None:
    """Refuse an image size before any memory is spent on it."""
    if not (0 < rows <= MAX_SIDE and 0 < columns <= MAX_SIDE):
        raise FormatError(f"its images are {columns}x{rows}, but each side must be 1 to {MAX_SIDE} pixels.")


def describe_image(shape: tuple[int, ...], camera: Intrinsics) -> str:
    """The note on a recording's images."""
    return f"{shape[1]}x{shape[0]}, focal length {camera.fx:.1f} px"


def _first_known(*choices: bool | None) -> bool:
    return next(choice for choice in choices if choice is not None)


def _is_cut_out(image: NDArray) -> bool:
    """Whether the room has been erased: little is left, and unlike a floor it does not span the image."""
    return bool(image.any() and (image > 0).mean() < 0.35 and image.any(axis=0).mean() < 0.75)


def _to_uint16(image: NDArray, scale: float) -> NDArray[np.uint16]:
    """A scaled copy, with 0 for whatever does not fit."""
    if scale != 1 or not np.can_cast(image.dtype, np.uint16):
        with np.errstate(over="ignore", invalid="ignore"):
            image = np.rint(image * np.float32(scale))
        image = np.where((image > 0) & (image <= 0xFFFF), image, 0)
    return np.array(image, np.uint16, order="C")
