"""The coarse grid on which people are found, and the way back from it to whole images.

A coarse image is float32 metres, with `FAR` where the sensor has no reading.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics, Mask

type Image = NDArray[np.uint16]
type Depth = NDArray[np.float32]
type Cells = NDArray[np.bool_]

#: Stands for no reading: farther than any sensor sees, in metres.
FAR = 60.0
#: The focal length to aim for, in cells. A cell is then 3 cm wide at 4 m, which still catches a wrist.
FOCAL = 135
#: A pixel belongs to the surface of the cells around it if it is within this many millimetres of them.
_RELIEF = 100
#: The least and the most `Grid.noise`. The least is that of a Kinect v1's steps.
_NOISE = (0.004, 0.03)
#: The widest blank border of an image, as a share of its side.
_BORDER = 0.15
_AROUND = np.ones((3, 3), np.uint8)


def without_specks(cells: Cells) -> Cells:
    """The cells that have at least two neighbours among them."""
    return cells & (cv2.boxFilter(cells.view(np.uint8), -1, (3, 3), normalize=False) > 2)


def grown(cells: Cells, by: int = 1) -> Cells:
    """The cells, and all within `by` of them."""
    return cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8)).view(bool)


class Grid:
    """Every `step`th pixel of images of one size and lens."""

    def __init__(self, shape: tuple[int, ...], lens: Intrinsics) -> None:
        self.step = step = max(1, min(round(lens.fx / FOCAL), min(shape) // 32))
        self.shape = shape[0] // step, shape[1] // step
        cx, cy = (lens.cx - step // 2) / step, (lens.cy - step // 2) / step
        self.lens = Intrinsics(lens.fx / step, lens.fy / step, cx, cy)
        v, u = np.indices(self.shape)
        #: The point (rows, columns, 3) that each cell sees at a depth of 1.
        self.rays = self.lens.unproject(u, v, np.ones(self.shape)).astype(np.float32)
        #: The first and the last column and row that give readings: registered images have a blank border.
        self.first, self.last = np.zeros(2, int), np.array(self.shape[::-1]) - 1
        self._noise = _NOISE[0]

    def note_border(self, depth: Depth) -> None:
        """Take the rows and columns around an image that hold few readings to be outside it."""
        for axis, size in enumerate(self.shape[::-1]):
            filled = np.mean(depth < FAR, axis=axis) > 0.05
            before, after = int(filled.argmax()), int(filled[::-1].argmax())
            self.first[axis] = before if before < _BORDER * size else 0
            self.last[axis] = size - 1 - (after if after < _BORDER * size else 0)

    def note_noise(self, noise: float) -> None:
        """Allow from now on for readings that waver by `noise` metres times the square of their depth."""
        self._noise = min(max(noise, _NOISE[0]), _NOISE[1])

    def tolerance(self, depth: NDArray) -> NDArray:
        """By how much two readings of one surface may differ."""
        return 0.03 + np.minimum(self._noise * depth, 0.25) * depth

    def in_front_of(self, depth: Depth) -> Depth:
        """The depth that a reading must stay under to be of something else, though outlines waver by a cell."""
        nearest = cv2.erode(depth, _AROUND)
        return np.asarray(nearest - self.tolerance(nearest), np.float32)

    def blobs(self, depth: Depth, cells: Cells) -> NDArray[np.int32]:
        """A number from 1 up for each unbroken surface among `cells`, and 0 elsewhere."""
        labels = np.zeros(depth.shape, np.int32)
        left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
        if not width:
            return labels
        window = np.s_[top : top + height, left : left + width]
        depth, cells = depth[window], cells[window]
        step = 0.05 + self.tolerance(depth)
        # OpenCV joins all neighbours, so give it an image with a pixel between each two cells for their link.
        # A link beside a cell that is left out leads nowhere.
        links = np.zeros((2 * height - 1, 2 * width - 1), np.uint8)
        links[::2, ::2] = cells
        links[::2, 1::2] = cells[:, 1:] & (np.abs(depth[:, 1:] - depth[:, :-1]) < step[:, 1:])
        links[1::2, ::2] = cells[1:] & (np.abs(depth[1:] - depth[:-1]) < step[1:])
        labels[window] = cv2.connectedComponents(links, connectivity=4)[1][::2, ::2]
        return labels

    def sample(self, image: Image) -> Depth:
        """The coarse form of an image in millimetres."""
        step, (rows, columns) = self.step, self.shape
        depth = image[step // 2 :: step, step // 2 :: step][:rows, :columns].astype(np.float32)
        depth *= 0.001
        np.putmask(depth, depth == 0, FAR)
        return depth

    def area(self, depth: NDArray) -> NDArray:
        """The square metres that cells at these depths cover, facing the sensor."""
        return depth * depth / (self.lens.fx * self.lens.fy)


class Refiner:
    """Turns cells of `depth` into masks of `image`, of the pixels that are nearer than `limit`."""

    def __init__(self, grid: Grid, depth: Depth, limit: Depth, image: Image) -> None:
        self._step, self._image = grid.step, image
        self._depth, self._limit = (
            (1000 * metres.clip(0, FAR)).astype(np.uint16) for metres in (depth, limit)
        )

    def mask(self, cells: Cells, others: Cells) -> Mask | None:
        """The pixels in and beside `cells` that continue their surface. Where it goes on into `others`, it ends."""
        left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
        if not width:
            return None
        window = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
        cells, depth = cells[window], self._depth[window]
        own = depth * cells
        # Less one, the zeros beside the cells wrap around to the greatest depth.
        near = np.maximum(cv2.erode(own - 1, _AROUND), _RELIEF + 1) - _RELIEF
        far = np.minimum(cv2.dilate(own, _AROUND) + _RELIEF, self._limit[window])
        far *= ~((others[window] > cells) & (depth > near) & (depth < far))

        top, left = window[0].start * self._step, window[1].start * self._step
        near, far = (bound.repeat(self._step, axis=1).repeat(self._step, axis=0) for bound in (near, far))
        pixels = cv2.inRange(self._image[top : top + len(near), left : left + near.shape[1]], near, far)
        x, y, width, height = cv2.boundingRect(pixels)
        return Mask(top + y, left + x, pixels[y : y + height, x : x + width] > 0) if width else None
