"""Depth as arrays: one `.npy` for a whole clip, or a folder with a `.npy` or `.mat` for each frame."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.formats.depth.folders import ImageFolder, numbered_series
from kinact.drivers.formats.depth.images import MIN_SIDE, Convention, DepthRecording, check_shape
from kinact.drivers.formats.depth.matlab_arrays import Array, list_arrays
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import FormatError, Probe
from kinact.drivers.sensors.optics import KINECT1_SHAPE, KINECT2_SHAPE

NPY_MAGIC = b"\x93NUMPY"
#: Image sizes that show the frames to be on an array's last axis.
USUAL_SHAPES = (KINECT1_SHAPE, KINECT2_SHAPE, (240, 320))


class NumpyDepth(DepthRecording):
    """An array of (frames, rows, columns), or of (rows, columns, frames) where the sizes show that."""

    format = "NumPy depth"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        array = _stack(path)
        self._array = array
        check_shape(*array.shape[:2])
        super().__init__(path, options, array.shape[2], Convention())

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.head.startswith(NPY_MAGIC) and bool(_stack(probe.path))

    def _images(self, first: int) -> Iterator[NDArray]:
        return self._array.pages(first)


class ArrayFolder(ImageFolder):
    """Files of one image each, in the order of the numbers in their names."""

    format = "folder of depth arrays"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options, *numbered_series(_array_files(path)), Convention())

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        return probe.path.is_dir() and _is_one_clip(probe.path)

    def _images(self, first: int) -> Iterator[NDArray]:
        for name in self._names[first:]:
            if (array := _one_image(self.path / name)) is None:
                raise FormatError(f"{name} is damaged, or holds no single depth image. Remove it.")
            check_shape(*array.shape[:2])
            yield from array.pages(0)


def _stack(path: Path) -> Array:
    if (array := _npy_array(path)) is None or array.shape[2] == 1:
        raise FormatError(
            "it is no array of depth with the shape (frames, rows, columns). If each file holds one frame, "
            "give their folder. Save skeletons as a table."
        )
    return array


def _is_one_clip(folder: Path) -> bool:
    """Whether a folder's arrays are the frames of one recording, and not a clip each."""
    files = list(islice(_array_files(folder), 3))
    return sum(_one_image(file) is not None for file in files) >= 2


def _array_files(folder: Path) -> Iterator[Path]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in (".npy", ".mat"))
    return (file for file in files if file.name[0] != "." and file.is_file())


def _one_image(path: Path) -> Array | None:
    """A file's only image, or else the only one that is called depth."""
    try:
        arrays = {"": _npy_array(path)} if path.suffix.lower() == ".npy" else list_arrays(path)
    except FormatError:
        return None
    images = {name: a for name, a in arrays.items() if a and min(a.shape[:2]) >= MIN_SIDE and a.shape[2] == 1}
    found = [array for name, array in images.items() if len(images) == 1 or "depth" in name.lower()]
    return found[0] if len(found) == 1 else None


def _npy_array(path: Path) -> Array | None:
    """The images in a `.npy` file. It is mapped for each one anew, so that no more of it stays in memory."""

    def images() -> NDArray:
        try:
            array = np.load(path, mmap_mode="r")
        except (ValueError, EOFError, OverflowError, SyntaxError, TokenError, TypeError) as error:
            raise FormatError(
                "the array is cut short or damaged, or holds objects. Save it again."
            ) from error
        array = array[..., 0] if array.ndim == 4 and array.shape[3] == 1 else array
        array = array[None] if array.ndim == 2 else array
        last = array.ndim == 3 and (array.shape[:2] in USUAL_SHAPES or array.shape[2] == 1)
        return array.transpose(2, 0, 1) if last and array.shape[1:] not in USUAL_SHAPES else array

    array = images()
    if array.ndim != 3 or array.dtype.kind not in "iuf" or min(array.shape[1:]) < MIN_SIDE:
        return None
    count, rows, columns = array.shape
    return Array((rows, columns, count), lambda first: (np.array(images()[i]) for i in range(first, count)))
