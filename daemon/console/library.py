"""The data folder. A browser can name only the files that were listed to it, and never a path."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, Recording, distinct_recordings, open_recording
from kinact.drivers.formats.labels import check_label, labels_path
from kinact.drivers.formats.pairs import find_pair

#: Where removed examples go. Training passes over hidden folders.
REMOVED = ".removed"


class Library:
    """The recordings in the data folder, and the one that is being replayed."""

    def __init__(self, config: Config) -> None:
        self.folder = config.console.data.resolve()
        self._options = config.read
        self._replayed = config.recording and config.recording.parent.resolve() / config.recording.name
        self._listed: dict[str, Path] = {}

    def contents(self) -> dict[str, Any]:
        """The names of the clips by their label, and of the uncut recordings."""
        gestures, recordings = defaultdict(list), []
        for name, path in self._list().items():
            labelled = labels_path(path).exists()
            if not labelled and path.parent != self.folder and path.is_relative_to(self.folder):
                gestures[path.relative_to(self.folder).parts[0]].append(name)
            else:
                recordings.append({"name": name, "labelled": labelled})
        return {
            "folder": str(self.folder),
            "gestures": [{"label": label, "examples": names} for label, names in gestures.items()],
            "recordings": recordings,
        }

    def training_data(self) -> list[Path]:
        """The arguments for `kinact train`."""
        inside = [path.is_relative_to(self.folder) for path in self._list().values()]
        data = [self.folder] if any(inside) else []
        if self._replayed is not None and labels_path(self._replayed).exists():
            if self._options != ReadOptions():
                raise KinactError(
                    f"{self._replayed} needs --read options, which would distort other examples."
                    " Make a plain copy with `kinact convert`, and replay that."
                )
            data += [] if all(inside) else [self._replayed]
        if not data:
            raise KinactError("There is nothing to learn from yet. Record and save some takes first.")
        return data

    def spelling(self, text: str) -> str:
        """The label that this text stands for. `Wave` joins an existing `wave`, as it would on macOS."""
        label = check_label(text)
        taken = [path.name for path in self.folder.glob("*") if path.is_dir()]
        return (
            label if label in taken else next((t for t in taken if t.casefold() == label.casefold()), label)
        )

    def path(self, name: str) -> Path:
        if (path := self._listed.get(name) or self._list().get(name)) is None:
            raise KinactError(f"There is no recording {name!r} in {self.folder}.")
        return path

    def open(self, name: str) -> Recording:
        path = self.path(name)
        return open_recording(path, self.options_for(path))

    def options_for(self, path: Path) -> ReadOptions:
        """`[read]` describes the replayed recording. A unit or a rate from it would distort our own takes."""
        return self._options if path == self._replayed else ReadOptions()

    def remove(self, name: str) -> None:
        """Move an example to where training does not look. Nothing is deleted."""
        path = self.path(name)
        if not path.is_relative_to(self.folder):
            raise KinactError(f"{path} is not in {self.folder}, so the console leaves it alone.")
        for file in find_pair(path) or (path,):
            target = self.folder / REMOVED / file.relative_to(self.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.rename(unused(target) if target.exists() else target)

    def _list(self) -> dict[str, Path]:
        paths = []
        if self.folder.is_dir():
            with suppress(KinactError):  # It holds none yet.
                paths = distinct_recordings([self.folder])
        listed = {path.relative_to(self.folder).as_posix(): path for path in paths}
        if self._replayed is not None and self._replayed not in listed.values():
            listed = {str(self._replayed): self._replayed} | listed
        self._listed = listed
        return listed


def unused(path: Path) -> Path:
    """The path with a number added to its stem, above any that its folder has."""
    others = (other.stem.rpartition("-") for other in path.parent.iterdir())
    number = 1 + max(
        (int(end) for stem, _, end in others if stem == path.stem and end.isdecimal()), default=0
    )
    return path.with_stem(f"{path.stem}-{number:03}")
