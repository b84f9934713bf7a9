"""Dumps for libfreenect's own simulator, and the settings that make the driver play them."""

import sys
from pathlib import Path

import pytest

from kinact.drivers.sensors.optics import TYPICAL

FAKENECT = (
    next(Path("/usr/lib").glob("*/fakenect/libfreenect.so.0.5"), None) if sys.platform == "linux" else None
)
needs_fakenect = pytest.mark.skipif(FAKENECT is None, reason="Debian's libfreenect0.5 is not installed")


def write_dump(folder, frames, first_tick=0, speed=1.0):
    """Write frames (mirrored 640x480 millimetres) as the sensor sends them: raw, and unmirrored.

    Name `folder` in FAKENECT_PATH. It plays once in each driver process, at `speed` times its pace.
    """
    folder.mkdir(exist_ok=True)
    names = []
    for frame in frames:
        ticks = (first_tick + round(frame.time * 60_000_000)) % 2**32
        names.append(f"d-{1000 + frame.time / speed:.6f}-{ticks}.pgm")
        raw = TYPICAL.to_raw(frame.depth[:, ::-1]).astype("<u2")
        (folder / names[-1]).write_bytes(b"P5 640 480 65535\n" + raw.tobytes())
    (folder / "INDEX.txt").write_bytes("".join(f"{name}\n" for name in names).encode())
    return folder


def write_config(path, settings=""):
    """A configuration for `kinect1` on the simulator, patient enough for a loaded machine."""
    path.write_text(f'{settings}\n[driver]\nstall = 10\n[driver.freenect]\nlibrary = "{FAKENECT}"\n')
    return path
