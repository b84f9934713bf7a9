"""Times kinact through the interfaces that users call, beside its peers, and prints Markdown tables."""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import latency
from benchmarks.speed import depth, skeletons, training
from benchmarks.tables import heading, row
from kinact.drivers.simulator.performer import Performance

LATENCY_SECONDS = 10


def start(folder: Path) -> None:
    print()
    latency.report_start()


def delivery(folder: Path) -> None:
    """The hardest of the cases that `benchmarks.latency` measures at length."""
    heading("Frame to ten subscribers, console open", "Frames", "Median, ms", "99th percentile, ms")
    for name, sensor in (("Skeleton", None), ("640x480 depth", "kinect1")):
        delays = latency.latencies(Performance(depth=sensor), 10, True, LATENCY_SECONDS)
        row(name, *(f"{value:.2f}" for value in np.percentile(delays, [50, 99])))


SECTIONS = {
    section.__name__: section
    for section in (
        skeletons.decision, skeletons.window, skeletons.scale, depth.depth, depth.idle,
        delivery, start, training.training, training.msrc12,
    )
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default all"
    )
    chosen = parser.parse_args().sections or SECTIONS
    if unknown := set(chosen).difference(SECTIONS):
        parser.error(f"{min(unknown)!r} is none of {', '.join(SECTIONS)}")
    logging.disable(logging.INFO)
    with TemporaryDirectory() as folder:
        for name in dict.fromkeys(chosen):
            SECTIONS[name](Path(folder))


if __name__ == "__main__":
    main()
