"""A random camera's view of a body, with the flaws of a real sensor and of a real person mask."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinact.drivers.frame import Intrinsics
from kinact.drivers.simulator.render_body import NEAR, draw_capsules
from kinact.drivers.simulator.room import Box, Camera
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import draw_boxes
from kinact.models.perception.pose.points import PITCH

#: The picture reaches this many metres past the outermost joints.
BORDER = 0.25
#: Whoever is under this many metres high lies on the floor, at which nobody aims a sensor.
LOW = 0.8


class Shot:
    """A small depth image of whatever stands at the room's origin, drawn straight at the tracker's pitch.

    `outline` (N, 3) is what the image should hold. `steepest` limits how many degrees the camera looks down.
    """

    def __init__(self, outline: NDArray, rng: np.random.Generator, steepest: float = 40) -> None:
        self._rng = rng
        sensor = SENSORS[rng.choice(("kinect1", "kinect2", "realsense"), p=(0.58, 0.22, 0.2))]
        lens, top = sensor.intrinsics, outline[:, 1].max()
        self._low = top < LOW
        distance = rng.uniform(1.2, 4.8 if sensor.principle == "stereo" else 5.5)
        if self._low:
            distance = rng.uniform(2.2, 4.5)
        elif rng.random() < 0.07:
            distance = rng.uniform(0.75, 1.3)
        height = rng.uniform(0.5, 1.4) if rng.random() < 0.6 else rng.uniform(1.4, 2.5)
        height = min(height, max(top / 2, top - distance / 3) + distance * np.tan(np.radians(steepest)))
        # People aim a sensor so that heads are in view, even if legs are not. Who comes close may lose the head.
        aim = max(top / 2, top - 0.8 * distance * lens.cy / lens.fy, 0.8 * self._low)
        aim += rng.normal(0, 0.04 * distance) - rng.uniform(0.2, 0.7) * (
            distance < 2.2 and rng.random() < 0.2
        )
        self.camera = Camera(height, np.degrees(np.arctan2(height - aim, distance)), rng.normal(0, 3))
        edge = distance * lens.cx / lens.fx
        aside = edge + rng.normal(-0.05, 0.12) if rng.random() < 0.08 else edge * rng.random() ** 1.5
        self._origin = np.array([aside * rng.choice((-1, 1)), 0, distance])

        seen = self.locate(outline)
        seen[:, 2] = seen[:, 2].clip(0.5)
        zoom = np.median(seen[:, 2]) / PITCH / lens.fx
        pixels, border = lens.project(seen) * zoom, BORDER / PITCH
        low = np.maximum(pixels.min(axis=0) - border, 0)
        high = np.minimum(pixels.max(axis=0) + border, np.array(sensor.shape[::-1]) * zoom)
        self.intrinsics = Intrinsics(
            lens.fx * zoom, lens.fy * zoom, lens.cx * zoom - low[0], lens.cy * zoom - low[1]
        )
        self._depth = np.full((high - low).clip(4).astype(int)[::-1], np.inf, np.float32)
        self._owners = np.ones(self._depth.shape, np.uint8)
        self._sensor = replace(
            sensor,
            intrinsics=self.intrinsics,
            limits=(0.5, 7.0),
            baseline=sensor.baseline * float(sensor.principle == "stereo" or rng.random() < 0.7),
            matching_error=zoom * rng.uniform(0.06, 0.16),
            raggedness=rng.uniform(0.1, 0.5),
            blotch=rng.choice((0.3, 0.6, 1.0)),
            edge_tolerance=rng.uniform(0.8, 3.5),
        )

    def locate(self, points: NDArray) -> NDArray[np.float32]:
        """Points (..., 3) around the room's origin, as the camera reports them."""
        return self.camera.from_room(points + self._origin)

    def add_capsules(self, capsules: NDArray) -> None:
        """`capsules` (N, 7) are in the camera's coordinates."""
        draw_capsules(self._depth, capsules, self.intrinsics)

    def add_cloud(self, points: NDArray) -> None:
        """Draw a real surface, whose points (N, 3) lie closer together than the pixels."""
        points = self.locate(points)
        points = points[points[:, 2] > NEAR]
        pixels = np.rint(self.intrinsics.project(points)).astype(int)
        inside = ((pixels >= 0) & (pixels < self._depth.shape[::-1])).all(axis=1)
        u, v = pixels[inside].T
        np.minimum.at(self._depth.reshape(-1), v * self._depth.shape[1] + u, points[inside, 2])

    def add_boxes(self, boxes: tuple[Box, ...], in_mask: bool) -> None:
        """Draw furniture, which either joins the person's mask or hides part of it."""
        before = self._depth.copy()
        moved = tuple(replace(box, centre=tuple(box.centre + self._origin)) for box in boxes)
        draw_boxes(self._depth, moved, self.camera, self.intrinsics)
        self._owners[self._depth < before] = in_mask

    def add_slice(self, boxes: tuple[Box, ...]) -> None:
        """Draw the part of some furniture that is around the origin, as the finder cuts it out under a head."""
        before = self._depth.copy()
        self.add_boxes(boxes, in_mask=True)
        v, u = np.nonzero(self._depth < before)
        x, _, z = (self.camera.to_room(self.intrinsics.unproject(u, v, self._depth[v, u])) - self._origin).T
        outside = (np.abs(x) > self._rng.uniform(0.3, 0.45)) | (z > self._rng.uniform(0.05, 0.35))
        self._owners[v[outside], u[outside]] = 0

    def add_clutter(self) -> None:
        """Perhaps a desk or a passer-by in front, or something that the mask has taken in by mistake."""
        rng, luck = self._rng, self._rng.random()
        towards_camera = -self._origin * rng.uniform(0.2, 0.4)
        if luck < 0.08:
            size = (rng.uniform(0.6, 2), rng.uniform(0.5, 1.35), 0.3)
            centre = towards_camera + np.array([rng.normal(0, 0.3), size[1] / 2, 0])
            self.add_boxes((Box(tuple(centre), size),), in_mask=False)
        elif luck < 0.14:
            centre = towards_camera + np.array([rng.choice((-1, 1)) * rng.uniform(0.2, 0.45), 0.9, 0])
            self.add_boxes((Box(tuple(centre), (0.4, 1.8, 0.2)),), in_mask=False)
        elif luck < 0.22:
            size = rng.uniform(0.03, (0.5, 0.1, 0.5)) if luck < 0.18 else rng.uniform(0.05, 0.45, 3)
            centre = (rng.normal(0, 0.35), 0.0 if luck < 0.18 else rng.uniform(0, 1.3), rng.uniform(0, 0.5))
            self.add_boxes((Box(centre, tuple(size), rng.uniform(0, 90)),), in_mask=True)
        elif luck < 0.26:  # carried before the chest or on the back
            centre = (rng.normal(0, 0.1), rng.uniform(0.8, 1.25), rng.choice((-0.3, 0.25)))
            self.add_boxes(
                (Box(centre, tuple(rng.uniform(0.15, 0.5, 3)), rounded=luck < 0.24),), in_mask=True
            )

    def add_dark_hair(self, head: NDArray) -> None:
        """Hair may send no light back. `head` (3,) is in the camera's coordinates."""
        crown = head + np.array([0, self._rng.uniform(0.09, 0.17), 0])
        self._darken(self.intrinsics.project(crown), (0.12, 0.08))

    def add_dark_patches(self, count: int) -> None:
        """Nor may black cloth and plastic."""
        for _ in range(count):
            pixel = self._rng.uniform(0.15, 0.85, 2) * self._depth.shape[::-1]
            self._darken(pixel, self._rng.uniform(0.02, 0.1, 2))

    def _darken(self, pixel: NDArray, radii: ArrayLike) -> None:
        centre, axes = np.rint([pixel, np.divide(radii, PITCH)]).astype(int).tolist()
        cv2.ellipse(self._owners, centre, axes, 0, 0, 360, 0, -1)

    def develop(self) -> NDArray[np.uint16]:
        """Millimetres inside the mask and zero outside. The floor takes the soles, and sometimes the feet."""
        rng = self._rng
        depth, owners = self._sensor.measure(self._depth, self._owners, rng)
        v, u = np.ogrid[: depth.shape[0], : depth.shape[1]]
        lens, up = self.intrinsics, self.camera.axes[1] / 1000
        heights = self.camera.height + depth * (
            up[0] * (u - lens.cx) / lens.fx + up[1] * (lens.cy - v) / lens.fy + up[2]
        )
        owners[heights < rng.uniform(-0.05, 0.08 if self._low else 0.14)] = 0
        if rng.random() < 0.15:
            # A people finder may work at a coarser pitch than the tracker.
            coarse = cv2.resize(owners * (depth > 0), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
            owners &= cv2.resize(coarse, depth.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return depth * owners
