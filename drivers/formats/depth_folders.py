"""Recordings that are folders of images: 16-bit PNGs, and the dumps of libfreenect's `record`."""

from pathlib import Path


def is_depth_folder(path: Path) -> bool:
    """Whether this folder is one recording."""
    return False
