"""Sensors, recordings and the simulator: everything that produces a `Frame`. docs/python.md shows these names."""

from typing import TYPE_CHECKING

from kinact.drivers.lazy import exports

if TYPE_CHECKING:
    from kinact.drivers.arrays import Arrays
    from kinact.drivers.errors import InputError, KinactError
    from kinact.drivers.formats.datasets.loading import ClipSet, load_dataset
    from kinact.drivers.formats.recording import Recording
    from kinact.drivers.formats.registry import open_recording
    from kinact.drivers.formats.writing import write_recording
    from kinact.drivers.frame import Frame, Intrinsics, Person
    from kinact.drivers.simulator.clips import simulated_clip
    from kinact.drivers.skeleton import JOINT_NAMES

__all__ = [
    "JOINT_NAMES", "Arrays", "ClipSet", "Frame", "InputError", "Intrinsics", "KinactError", "Person", "Recording",
    "load_dataset", "open_recording", "simulated_clip", "write_recording",
]  # fmt: skip

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "arrays": "Arrays",
            "errors": "InputError KinactError",
            "formats.datasets.loading": "ClipSet load_dataset",
            "formats.recording": "Recording",
            "formats.registry": "open_recording",
            "formats.writing": "write_recording",
            "frame": "Frame Intrinsics Person",
            "simulator.clips": "simulated_clip",
            "skeleton": "JOINT_NAMES",
        },
    )
