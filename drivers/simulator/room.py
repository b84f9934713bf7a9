"""Furnished rooms. They hold what real ones were seen to: black furniture, blinds, and likenesses of people."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Intrinsics
from kinact.drivers.simulator.furniture import blind, furniture, likeness
from kinact.drivers.simulator.solids import Box, Camera, cross, draw_boxes

__all__ = ["Box", "Camera", "Room"]

#: Furniture keeps clear of this far to either side and this far from the camera, in metres.
STAGE_HALF_WIDTH = 1.5
STAGE_DEPTH = 3.8
CEILING = 2.7
_BARE = Box((0, CEILING / 2, 1.5), (6.0, CEILING, 6.0))


@dataclass(frozen=True, slots=True)
class Room:
    """The inside of `shell`, with `boxes` in it."""

    shell: Box = _BARE
    boxes: tuple[Box, ...] = ()

    @classmethod
    def random(cls, seed: int) -> Room:
        """A room seen askew, furnished around an empty stage."""
        rng = np.random.default_rng(seed)
        width, back = rng.uniform(5.5, 7.0), rng.uniform(4.6, 5.6)
        shell = Box((0, CEILING / 2, back / 2 - 0.5), (width, CEILING, back + 1), rng.uniform(-10, 10))
        places = [(x + rng.uniform(-0.3, 0.3), STAGE_DEPTH + 0.9) for x in (-1.5, 0, 1.5)]
        places += [(side * (STAGE_HALF_WIDTH + 0.9), rng.uniform(3.0, 4.0)) for side in (-1, 1)]
        boxes = [box for x, z in places for box in furniture(rng, x, z)]
        boxes += likeness(rng, rng.choice((-1, 1)) * rng.uniform(0.6, 2.2), STAGE_DEPTH + 0.6)
        boxes += blind(rng, rng.uniform(-1.5, 1.5), back - 0.5)
        return cls(shell, tuple(boxes))

    def with_boxes(self, boxes: tuple[Box, ...]) -> Room:
        """The same room with more in it."""
        return replace(self, boxes=self.boxes + boxes)

    def draw(
        self,
        camera: Camera,
        intrinsics: Intrinsics,
        shape: tuple[int, int],
        loss: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float32]:
        """The true depth (rows, columns) in metres. `loss` receives that of each pixel's surface."""
        _, depth = cross(self.shell, camera, intrinsics, np.s_[0 : shape[0], 0 : shape[1]])
        draw_boxes(depth, self.boxes, camera, intrinsics, loss)
        return depth
