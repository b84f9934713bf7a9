"""Recordings of the RealSense SDK and its Viewer, `.bag` and `.db3`, played by the maker's library."""

import subprocess
import tempfile
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import IO, cast

from kinact.drivers.formats.depth.images import describe_image
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import NO_FRAMES, FormatError, Probe, Recording
from kinact.drivers.frame import Frame

BAG_MAGIC, SQLITE_MAGIC = b"#ROSBAG V2.0", b"SQLite format 3\0"


class RealSenseRecording(Recording):
    """The depth stream, with the camera's own clock, lens and unit."""

    format = "RealSense recording"
    inputs = frozenset({"depth"})

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self._rotation = options.rotation
        with closing(self._read(0)) as frames:
            first = next(frames, None)
        if first is None or first.depth is None or first.intrinsics is None:
            raise FormatError(NO_FRAMES)
        self.notes = {
            "clock": "the camera's",
            "image": describe_image(first.depth.shape, first.intrinsics),
            "rotation": f"{self._rotation} degrees (--read rotation=...)",
        }

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        is_db3 = probe.head.startswith(SQLITE_MAGIC) and probe.path.suffix.lower() == ".db3"
        return is_db3 or probe.head.startswith(BAG_MAGIC)

    def _read(self, start: float) -> Generator[Frame]:
        from kinact.drivers.formats.depth import realsense_player as player
        from kinact.drivers.rotation import upright
        from kinact.drivers.sensors.process import start_module

        with (
            tempfile.TemporaryFile() as printed,
            start_module(
                player.__name__, str(self.path), str(start), stdout=subprocess.PIPE, stderr=printed
            ) as child,
        ):
            try:
                for frame in player.receive(cast(IO[bytes], child.stdout)):
                    yield upright(frame, self._rotation)
                code = child.wait()
            finally:
                child.kill()
            if code == player.REFUSED:
                printed.seek(0)
                raise FormatError(printed.read().decode(errors="replace").splitlines()[-1])
            if code:
                raise FormatError("pyrealsense2 fails on it, so it may be damaged. Record or copy it again.")
