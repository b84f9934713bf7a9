"""The cost of the incremental E-GTI for one person and frame: python -m benchmarks.egti_speed

It times the way from a masked 640x480 image to the windows' vector, for a simulated person.
"""

import time
from unittest.mock import patch

import numpy as np

from kinact.drivers.simulator.performer import Performance
from kinact.models.descriptors.egti.cloud import person_cloud
from kinact.models.descriptors.egti.ordered_words import BORDERS, BodyEgti
from kinact.models.descriptors.egti.windows import steps_of
from kinact.models.descriptors.running import Readout, box
from kinact.models.perception.pipeline import Perception
from kinact.models.track import RATE, Track

SCRIPT = ("wave", "kick", "squat", "throw")


def milliseconds(descriptor: BodyEgti, frames: list) -> float:
    """The mean processor time for a frame, in the best of five runs."""
    runs = []
    for _ in range(5):
        stream, start = descriptor.stream(), time.thread_time()
        for tick, frame in enumerate(frames):
            stream.push(tick / RATE, person_cloud(frame, frame.people[0]))
        runs.append(time.thread_time() - start)
    return 1000 * min(runs) / len(frames)


def main() -> None:
    """Print the cost with usual windows, with windows ten times as long, and at rest."""
    performance, perception = Performance(SCRIPT, depth="kinect1"), Perception(track=False)
    frames = [
        frame
        for frame in map(perception.process, performance.frames())
        if frame.people and any(span.start <= frame.time <= span.end for span in performance.spans)
    ]
    clouds = [person_cloud(frame, frame.people[0]) for frame in frames]
    descriptor = BodyEgti.fit([Track(np.arange(len(clouds)) / RATE, None, clouds)], np.random.default_rng(0))
    print(f"acting: {milliseconds(descriptor, frames):.2f} ms")
    with patch.object(
        BodyEgti, "readout", Readout(np.stack([box(0, 10 * n, 10 * BORDERS[-1]) for n in BORDERS[1:]]))
    ):
        print(f"acting, windows ten times as long: {milliseconds(descriptor, frames):.2f} ms")
    stepping = [frames[index] for index in steps_of(clouds)[0]]
    print(f"a step on every frame: {milliseconds(descriptor, stepping):.2f} ms")
    print(f"standing: {milliseconds(descriptor, frames[:1] * len(frames)):.2f} ms")


if __name__ == "__main__":
    main()
