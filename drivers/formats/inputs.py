"""All the files that a command may read when it is given some paths: those that it must never write to."""

import os
from collections.abc import Iterator
from pathlib import Path

from kinact.drivers.formats.discovery import SHARED_SUFFIXES, SUFFIXES
from kinact.drivers.formats.labels import labels_path
from kinact.drivers.formats.pairs import find_pair
from kinact.drivers.formats.registry import is_depth_folder

#: The files in a folder that are data, with the label files of public sets. A model or a report is not.
DATA_SUFFIXES = SUFFIXES | SHARED_SUFFIXES | {".sep", ".tagstream"}


def input_files(*paths: Path | None) -> Iterator[Path]:
    """Each file with its label file and the other half of its pair, and the data in each folder."""
    for path in filter(None, paths):
        for part in find_pair(path) or [path]:
            yield from _data_in(part) if part.is_dir() else [part]
        yield labels_path(path)


def _data_in(top: Path) -> Iterator[Path]:
    visited = set()
    for name, folders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        visited.add(folder.resolve())
        folders[:] = [below for below in folders if (folder / below).resolve() not in visited]
        whole = is_depth_folder(folder)
        yield from (folder / file for file in files if whole or Path(file).suffix.lower() in DATA_SUFFIXES)
