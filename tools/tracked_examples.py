"""Examples performed again before a simulated sensor, with the skeletons that our own tracker makes of them.

Without these, the only tracks with our tracker's errors would be passers-by, and such errors would mean background.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from benchmarks import datasets
from benchmarks.real_motion import SOLE
from benchmarks.scenes import halved
from kinact.drivers import skeleton as s
from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.render_body import Build
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.drivers.simulator.solids import rotation
from kinact.models.track import Track, read_tracks
from kinact.models.training.examples import Example

FPS = 15
#: The longest example that is worth drawing, in seconds.
LONGEST = 10
#: Half of the picture's width and height, in metres at the performer's distance.
HALF_VIEW = 1.2


@datasets.cached
def tracked(example: Example) -> Example | None:
    """The example as our tracker sees it, or None if that loses the body."""
    tracks = read_tracks(_filmed(example.track, np.random.default_rng(_lot(example))), datasets.SKELETON)
    if len(tracks) != 1 or np.ptp(tracks[0].times) < np.ptp(example.track.times) - 2 / FPS:
        return None
    return replace(example, name=f"{example.name} tracked", track=tracks[0])


def tracked_examples(examples: Iterable[Example], each: int) -> list[Example]:
    """Up to so many short examples of each label, and of background, `tracked`."""
    groups = defaultdict(list)
    for example in sorted(examples, key=_lot):
        if 4 / FPS < np.ptp(example.track.times) < LONGEST:
            groups[example.spans[0].label if example.spans else None].append(example)
    return [copy for group in groups.values() for example in group[:each] if (copy := tracked(example))]


def _lot(example: Example) -> int:
    """A random number that does not depend on the other examples, so that models share what has been drawn."""
    return zlib.crc32(example.name.encode())


def _filmed(track: Track, rng: Generator) -> Iterator[Frame]:
    """Frames with the true mask, of the middle of the picture only."""
    times = np.arange(track.times[0], track.times[-1], 1 / FPS)
    joints, distance = track.sample(times).skeleton, rng.uniform(1.9, 3.3)
    joints = (joints - joints[:, s.HIP_CENTER].mean(axis=0)) @ rotation(1, rng.normal(0, 12))
    joints += 0, SOLE - joints[..., 1].min(), distance
    height = rng.uniform(0.7, 1.6)
    camera = Camera(height, np.degrees(np.arctan2(height - 1.05, distance)))
    sensor = halved(SENSORS[rng.choice(sorted(SENSORS))])
    focal = sensor.intrinsics.fx
    half = round(HALF_VIEW * focal / distance)
    sensor = replace(sensor, shape=(2 * half, 2 * half), intrinsics=Intrinsics(focal, focal, half, half))
    renderer, build = Renderer(sensor, Room(), camera, int(rng.integers(2**31))), Build.random(rng)
    for time, pose in zip(times.tolist(), camera.from_room(joints), strict=True):
        depth, owners = renderer.render([(pose, build)])
        yield Frame(time, (Person(1, mask=Mask.from_image(owners == 1)),), depth, sensor.intrinsics, True)
