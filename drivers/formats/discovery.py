"""Which files and folders are recordings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.label_names import is_labels
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.pairs import find_pair
from kinact.drivers.formats.recording import reading
from kinact.drivers.formats.registry import is_depth_folder, is_recording

#: Files with these suffixes are meant as recordings, so a damaged one is reported rather than passed over.
SUFFIXES = frozenset({".csv", ".tsv", ".mcap", ".mat", ".bin", ".skeleton", ".bag", ".db3"})
#: Files with these may as well be notes or settings, and count only if their content is a recording's.
SHARED_SUFFIXES = frozenset({".txt", ".json", ".jsonl", ".dat", ".npy"})


def find_recordings(folder: Path, options: ReadOptions = DEFAULTS) -> list[Path]:
    """The recordings directly in a folder, by name. A pair is listed once, by its skeleton file."""
    with reading(folder):
        entries = sorted(entry for entry in folder.iterdir() if not _is_hidden(entry))
        return _distinct((entry for entry in entries if _is_listed(entry, options)), options)


def distinct_recordings(paths: Iterable[Path], options: ReadOptions = DEFAULTS) -> list[Path]:
    """The recordings that a command line names, each once, in its order and its spelling.

    A folder stands for all recordings in it, at any depth. Of a pair only the file named first is kept,
    and label files, which a shell's `*.csv` also matches, are dropped.
    """
    paths = list(paths)
    found: list[Path] = []
    for path in paths:
        if path.is_dir() and not is_depth_folder(path):
            if not (inside := list(_walk(path, options, set()))):
                raise KinactError(f"{path} holds no recordings. docs/formats.md lists what can be read.")
            found += inside
        elif not is_labels(path) or all(map(is_labels, paths)):
            found.append(path)
    first: dict[Path, Path] = {}
    for path in found:
        first.setdefault(_main_file(path, options).resolve(), path)
    return list(first.values())


def _walk(folder: Path, options: ReadOptions, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    yield from find_recordings(folder, options)
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and not (_is_hidden(entry) or is_depth_folder(entry) or entry.resolve() in visited):
            yield from _walk(entry, options, visited)


def _distinct(paths: Iterable[Path], options: ReadOptions) -> list[Path]:
    return list(dict.fromkeys(_main_file(path, options) for path in paths))


def _main_file(path: Path, options: ReadOptions) -> Path:
    pair = find_pair(path) if options.pair else None
    return pair[0] if pair else path


def _is_hidden(path: Path) -> bool:
    """Dot files, and what spreadsheets and archivers leave behind."""
    return path.name.startswith((".", "~$", "__MACOSX"))


def _is_listed(path: Path, options: ReadOptions) -> bool:
    if path.is_dir():
        return is_depth_folder(path)
    suffix = path.suffix.lower()
    return not is_labels(path) and (
        suffix in SUFFIXES or (suffix in SHARED_SUFFIXES and is_recording(path, options))
    )
