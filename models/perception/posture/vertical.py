"""Which way is up, for a sensor that may be tilted."""

from collections.abc import Sequence
from math import dist

type Vector = Sequence[float]

#: A body is straight if its ankles and neck are this share of its legs' and trunk's length apart.
STRAIGHT = 0.95
#: The sines of the most that a sensor is taken to look down, to look up, and to be rolled: 45, 22 and 20 degrees.
DOWN, UP, ROLL = 0.71, 0.37, 0.34
#: The estimate is the mean of about this many of the latest samples.
MEMORY = 200


class Vertical:
    """The mean direction of the straight bodies that a sensor has seen, and its own y axis before the first."""

    def __init__(self) -> None:
        self.up: Vector = (0.0, 1.0, 0.0)
        self._samples = 0

    def observe(self, ankles: Vector, neck: Vector, length: float) -> None:
        """Learn from a body whose bones from `ankles` to `neck` add up to `length`, if it may be standing."""
        reach = dist(ankles, neck)
        if reach <= STRAIGHT * length:
            return
        x, y, z = (neck[0] - ankles[0]) / reach, (neck[1] - ankles[1]) / reach, (neck[2] - ankles[2]) / reach
        if y > 0 and abs(x) < ROLL and -DOWN < z < UP:
            weight, (a, b, c) = min(self._samples, MEMORY), self.up
            x, y, z = x + weight * a, y + weight * b, z + weight * c
            size = (x * x + y * y + z * z) ** 0.5
            self.up = x / size, y / size, z / size
            self._samples += 1
