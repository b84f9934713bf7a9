"""What supervision costs: a frame's way from the driver's process to the reader, waiting, and recovery."""

import itertools
import logging
import tempfile
import time
from collections.abc import Generator
from pathlib import Path

import numpy as np
import psutil

from kinact.drivers.frame import Frame, Mask, Person
from kinact.drivers.sensors.driver import Driver
from kinact.drivers.sensors.optics import KINECT1, KINECT1_SHAPE, KINECT2_SHAPE
from kinact.drivers.sensors.registry import SensorConfig, open_sensor
from kinact.drivers.sensors.supervisor import Supervisor

FRAMES = 300
CASES = {"640x480 depth": (KINECT1_SHAPE, 0), "512x424 depth, 6 skeletons and masks": (KINECT2_SHAPE, 6)}


class Stamping(Driver):
    """Frames at 30 Hz while the file `plug` exists. Their first pixels tell when they left the driver."""

    name = "benchmark"
    inputs = frozenset({"depth"})

    def __init__(self, plug: Path, shape: tuple[int, int], people: int) -> None:
        self._plug, self._shape, self._people = plug, shape, people

    def check_library(self) -> None:
        pass

    def attached(self) -> bool:
        return self._plug.exists()

    def frames(self) -> Generator[Frame | str]:
        depth, mask = np.ones(self._shape, np.uint16), Mask(0, 0, np.ones((300, 120), bool))
        joints, confidence = np.ones((20, 3), np.float32), np.ones(20, np.float32)
        people = tuple(Person(id, joints, confidence, mask) for id in range(self._people))
        for number in itertools.count():
            time.sleep(1 / 30)
            depth[0, :4].view(np.float64)[0] = time.perf_counter()
            yield Frame(number / 30, people, depth, KINECT1) if self.attached() else "unplugged"


def next_frame(source: Supervisor) -> Frame:
    while (frame := source.read(1)) is None:
        pass
    return frame


def handover(driver: Stamping) -> str:
    delays = []
    with Supervisor([driver], first_frame=10, stall=1) as source:
        for _ in range(FRAMES):
            frame = next_frame(source)
            delays.append(time.perf_counter() - frame.depth[0, :4].view(np.float64)[0])
    median, worst = np.percentile(delays, [50, 99]) * 1000
    return f"median {median:.2f} ms, 99th percentile {worst:.2f} ms"


def recovery(driver: Stamping, plug: Path) -> dict[str, float]:
    """Seconds until frames flow again, under the default settings. The worst of several tries."""
    times: dict[str, list[float]] = {"a crash": [], "a hang": [], "replugging": []}
    defaults = SensorConfig()
    with Supervisor([driver], defaults.first_frame, defaults.stall) as source:
        for away, fault in itertools.product((1.1, 1.4, 1.7), times):
            while source.rate is None:
                next_frame(source)
            (child,) = psutil.Process().children()
            if fault == "replugging":
                plug.unlink()
                end = time.perf_counter() + away
                while time.perf_counter() < end:
                    source.read(0.01)
                plug.touch()
            else:
                (child.kill if fault == "a crash" else child.suspend)()
            start = time.perf_counter()
            while not next_frame(source).cut:
                pass
            times[fault].append(time.perf_counter() - start)
    return {fault: max(seconds) for fault, seconds in times.items()}


def waiting(seconds: float = 10) -> str:
    with open_sensor("auto", SensorConfig()) as source:
        source.read(2)
        processes = [psutil.Process(), *psutil.Process().children()]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        if source.read(seconds) is not None:
            return "not measured, as a sensor is attached"
        used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
        return (
            f"{used / seconds:.1%} of a core; the driver holds {processes[1].memory_info().rss / 1e6:.0f} MB"
        )


def main() -> None:
    # Under its module's name, which the driver's process can import.
    from benchmarks.handover import Stamping

    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        (plug := Path(folder) / "plug").touch()
        for name, case in CASES.items():
            print(f"Hand-over of {name}: {handover(Stamping(plug, *case))}")
        for fault, seconds in recovery(Stamping(plug, KINECT1_SHAPE, 0), plug).items():
            print(f"Resuming after {fault}: {seconds:.2f} s")
    print(f"Waiting for a sensor: {waiting()}")


if __name__ == "__main__":
    main()
