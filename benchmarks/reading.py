"""Time and memory of reading each recording format: `python -m benchmarks.reading`.

Files are made from the simulated performer. Times are CPU times, the best of three, and include opening the file.
"""

import gc
import json
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import scipy.io

from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.performer import DEMO, Performance
from kinact.drivers.skeleton import JOINT_NAMES

#: Frames in the short file of each kind. The long one has ten times as many.
SKELETON_FRAMES, DEPTH_FRAMES = 1800, 15

type Writer = Callable[[Path, Iterator[Frame]], None]


def repeated(frames: list[Frame], count: int) -> Iterator[Frame]:
    """`count` frames at 30 Hz."""
    for index, frame in enumerate(islice(cycle(frames), count)):
        yield Frame(index / 30, frame.people, frame.depth, frame.intrinsics)


def write_spreadsheet(path: Path, frames: Iterator[Frame]) -> None:
    write_recording(path, frames)
    path.write_text(path.read_text().replace(",", ";").replace(".", ","))


def write_newest_first(path: Path, frames: Iterator[Frame]) -> None:
    write_recording(path, list(frames)[::-1])


def write_msrc12(path: Path, frames: Iterator[Frame]) -> None:
    rows = [[frame.time * 1e6, *np.c_[frame.people[0].joints, np.ones(20)].ravel()] for frame in frames]
    np.savetxt(path, rows, fmt=["%d", *["%.3f"] * 80])


def write_joint_rows(path: Path, frames: Iterator[Frame]) -> None:
    rows = (
        f"{frame.time:.4f},{name},{x:.4f},{y:.4f},{z:.4f}\n"
        for frame in frames
        for name, (x, y, z) in zip(JOINT_NAMES, frame.people[0].joints.tolist(), strict=True)
    )
    path.write_text("time,joint,x,y,z\n" + "".join(rows))


def write_json(path: Path, frames: Iterator[Frame]) -> None:
    path.write_text(json.dumps([frame.people[0].joints.astype(float).round(4).tolist() for frame in frames]))


def write_npy(path: Path, frames: Iterator[Frame]) -> None:
    np.save(path, [frame.depth for frame in frames])


def write_matlab(path: Path, frames: Iterator[Frame]) -> None:
    scipy.io.savemat(path, {"d_depth": np.dstack([frame.depth for frame in frames])}, do_compression=True)


def write_pngs(path: Path, frames: Iterator[Frame]) -> None:
    path.mkdir()
    for index, frame in enumerate(frames):
        cv2.imwrite(str(path / f"{index}.png"), frame.depth)


SKELETON_FILES: dict[str, Writer] = {
    "kinact.csv": write_recording,
    "decimal-commas.csv": write_spreadsheet,
    "newest-first.csv": write_newest_first,
    "row-per-joint.csv": write_joint_rows,
    "frames.json": write_json,
    "msrc-12.txt": write_msrc12,
    "skeletons.mcap": write_recording,
}
DEPTH_FILES: dict[str, Writer] = {
    "depth.mcap": write_recording,
    "depth.mat": write_matlab,
    "depth.npy": write_npy,
    "pngs": write_pngs,
}


def read_all(path: Path) -> int:
    return sum(1 for _ in open_recording(path).frames())


def measure(path: Path) -> tuple[float, float]:
    """Microseconds for each frame, and the peak of memory in MB."""
    cost = min(
        timeit.repeat(lambda: read_all(path), timer=time.process_time, number=1, repeat=3, setup=gc.enable)
    )
    cost *= 1e6 / read_all(path)
    tracemalloc.start()
    read_all(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return cost, peak / 1e6


def main() -> None:
    skeletons = [frame for frame in Performance(list(DEMO)).frames() if frame.people]
    rooms = list(islice(Performance(list(DEMO), depth="kinect1").frames(), DEPTH_FRAMES))
    print(
        "| File | Frames | us a frame | Peak MB | Peak MB at a tenth of the length |\n|---|---|---|---|---|"
    )
    for files, frames, count in (
        (SKELETON_FILES, skeletons, SKELETON_FRAMES),
        (DEPTH_FILES, rooms, DEPTH_FRAMES),
    ):
        for name, write in files.items():
            results = []
            for length in (count, 10 * count):
                with tempfile.TemporaryDirectory() as folder:
                    write(Path(folder, name), repeated(frames, length))
                    results.append(measure(Path(folder, name)))
            (_, short_peak), (cost, peak) = results
            print(f"| {name} | {10 * count} | {cost:.0f} | {peak:.1f} | {short_peak:.1f} |", flush=True)


if __name__ == "__main__":
    main()
