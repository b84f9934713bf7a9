"""Which label file belongs to which recording, going by their names."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from kinact.drivers.formats.pairs import find_pair, shared_stem

LABELS_SUFFIX = ".labels.csv"
#: That suffix as people type it, and as editors complete it: `.Labels.CSV`, `.label.tsv`, `.labels.csv.txt`.
_SUFFIX = re.compile(r"\.labels?(?:\.(?:csv|tsv|txt))+$", re.IGNORECASE)


def is_labels(path: Path) -> bool:
    """Whether this is the name of a label file."""
    return _SUFFIX.search(path.name) is not None


def labels_path(recording: Path) -> Path:
    """Where a recording's label file is, or would be. A pair's may be named after either file or both."""
    files = find_pair(recording) or (recording,)
    stems = [file.name if file.is_dir() else file.stem for file in files]
    if len(files) > 1:
        stems.append(shared_stem(recording) or recording.stem)
    folder = recording.parent
    usual = [folder / (stem + LABELS_SUFFIX) for stem in stems]
    try:
        if found := next((path for path in usual if path.exists()), None):
            return found
        others = _label_files(folder.absolute(), folder.stat().st_mtime_ns)
    except OSError:
        return usual[0]
    names = (others.get(key) for stem in (*stems, recording.name) for key in (stem, _folded(stem)))
    return next((folder / name for name in names if name), usual[0])


def _folded(stem: str) -> str:
    """The stem in any letter case, with a mark that no file's own name can hold."""
    return "/" + unicodedata.normalize("NFC", stem).casefold()


@lru_cache(maxsize=64)
def _label_files(folder: Path, modified: int) -> dict[str, str]:
    """The names of a folder's label files by their stems, which are folded if no file has them as they are."""
    entries = sorted(folder.iterdir(), reverse=True)
    taken = {name for entry in entries for name in (entry.stem, entry.name)}
    stems = {_SUFFIX.sub("", entry.name): entry.name for entry in entries if is_labels(entry)}
    return {stem if stem in taken else _folded(stem): name for stem, name in stems.items()}
