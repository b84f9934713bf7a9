"""Writes frames as a skeleton CSV or as MCAP."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from kinact.drivers.errors import KinactError
from kinact.drivers.files import as_path, atomic_output
from kinact.drivers.frame import Frame
from kinact.drivers.skeleton import JOINT_NAMES, JOINTS

#: Nothing is lost with a file that is written at once, so its chunks may be long, and its index small.
CHUNK_SECONDS = 10.0
CSV_HEADER = ",".join(["time", "person", *(f"{joint}_{axis}" for joint in JOINT_NAMES for axis in "xyz")])


def write_recording(path: str | PathLike[str], frames: Iterable[Frame]) -> None:
    """Write all frames in the format that the suffix names. The file appears only once it is whole."""
    path = as_path(path)
    writer = _write_mcap if holds_depth(path) else _write_csv
    with atomic_output(path) as temporary:
        writer(temporary, frames)


def holds_depth(path: Path) -> bool:
    """Whether a recording written under this name can hold depth. Refuses a name of no known format."""
    if path.suffix.lower() not in (".mcap", ".csv"):
        raise KinactError(f"{path}: recordings are written as .mcap or .csv. End the name with one of them.")
    return path.suffix.lower() == ".mcap"


def _write_mcap(path: Path, frames: Iterable[Frame]) -> None:
    from kinact.drivers.formats.mcap.writer import McapEncoder

    with path.open("wb") as file:
        encoder = McapEncoder(file, depth=True, interval=CHUNK_SECONDS)
        for frame in frames:
            encoder.write(frame)
        encoder.finish()


def _write_csv(path: Path, frames: Iterable[Frame]) -> None:
    """A row for each skeleton, and an empty one for a frame without any."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{CSV_HEADER}\n")
        for frame in frames:
            time = round(float(frame.time), 9)
            # A float32's own text is the shortest that reads back as the same number.
            rows = [
                f"{time},{person.id},{','.join(person.joints.ravel().astype(str)).replace('nan', '')}\n"
                for person in frame.people
                if person.joints is not None
            ]
            file.writelines(rows or [f"{time},{',' * 3 * JOINTS}\n"])
