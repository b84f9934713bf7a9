"""The data folder. A browser can name only the files that were listed to it, and never a path."""

from collections import defaultdict
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kinact.daemon.config import Config
from kinact.daemon.console.state import read_state
from kinact.daemon.recording.takes import example_folders, spelling
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, Recording, distinct_recordings, open_recording
from kinact.drivers.formats.depth.images import DepthRecording, UnknownUnit
from kinact.drivers.formats.inputs import input_files
from kinact.drivers.formats.labels import labels_path
from kinact.models.training.survey import survey

#: Where removed examples go. Training passes over hidden folders.
REMOVED = ".removed"


class Entry(NamedTuple):
    """A recording: a clip of `label`, a stream that is `labelled`, or else one that teaches nothing yet."""

    path: Path
    label: str | None = None
    labelled: bool = False


class Library:
    """The recordings in the data folder, those that `kinact record` saved beside it, and the replayed one.

    `revision` changes whenever the console has changed anything in the folder.
    """

    def __init__(self, config: Config) -> None:
        self.folder = config.console.data.resolve()
        self.revision = 0
        self._config = config
        self._replayed = config.recording and config.recording.parent.resolve() / config.recording.name
        self._folders = [self.folder]
        self._listed: dict[str, Path] = {}

    @property
    def folders(self) -> list[Path]:
        """One stays among them when its last take has been moved out."""
        self._folders = list(
            dict.fromkeys([*self._folders, *map(Path.resolve, example_folders(self._config))])
        )
        return self._folders

    def contents(self) -> dict[str, Any]:
        """The names of the clips by their label, of the uncut recordings, and of the removed examples."""
        gestures, recordings = defaultdict(list), []
        for name, (path, label, labelled) in self.entries().items():
            if label is not None:
                gestures[label].append(name)
            if label is None or path == self._replayed:
                recordings.append({"name": name, "labelled": labelled, "replayed": path == self._replayed})
        return {
            "folders": [str(folder) for folder in self.folders],
            "gestures": [{"label": label, "examples": gestures[label]} for label in sorted(gestures)],
            "recordings": sorted(recordings, key=lambda found: (not found["replayed"], found["name"])),
            "removed": list(self._removed()),
        }

    def entries(self) -> dict[str, Entry]:
        """Every recording by its name, sorted as training sorts them."""
        entries = []
        for folder in filter(Path.is_dir, self.folders):
            with suppress(KinactError):  # It holds none yet.
                found = survey([folder])
                entries += [Entry(item.path, item.label, item.label is None) for item in found.labelled]
                entries += map(Entry, found.unlabelled)
                for path in found.faults:
                    is_stream = labels_path(path).exists() or path.parent == folder
                    entries.append(
                        Entry(path, None if is_stream else path.relative_to(folder).parts[0], is_stream)
                    )
        if self._replayed is not None and all(entry.path != self._replayed for entry in entries):
            entries.append(Entry(self._replayed, None, labels_path(self._replayed).exists()))
        return {self._name(entry.path): entry for entry in entries}

    def training_arguments(self) -> list[str]:
        """What to give to `kinact train`: the data, and how to read it."""
        taught = [entry.path for entry in self.entries().values() if entry.label or entry.labelled]
        if not taught:
            raise KinactError("There is nothing to learn from yet. Record and save some takes first.")
        if (
            self._replayed in taught
            and msgspec.structs.replace(self._config.read, depth_scale=None) != ReadOptions()
        ):
            raise KinactError(
                f"{self._replayed} needs --read options, which would distort other examples."
                " Make a plain copy with `kinact convert`, and replay that."
            )
        data = dict.fromkeys(str(self.root_of(path) or path) for path in taught)
        return [*(f"--read=depth_scale={scale}" for scale in self._depth_scale_of(taught)), *data]

    def digest(self) -> str:
        """Changes whenever what training would learn from does."""
        taught = [entry.path for entry in self.entries().values() if entry.label or entry.labelled]
        files = {self._name(file): file.stat() for file in input_files(*taught) if file.exists()}
        facts = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in files.items())
        return sha256(repr(facts).encode()).hexdigest()

    def spelling(self, text: str) -> str:
        return spelling(text, self.folders)

    def root_of(self, path: Path) -> Path | None:
        """The folder of examples that holds this path."""
        return next((folder for folder in self.folders if path.is_relative_to(folder)), None)

    def path(self, name: str) -> Path:
        if name not in self._listed or not self._listed[name].exists():
            self._listed = {name: entry.path for name, entry in self.entries().items()} | self._removed()
        if name not in self._listed:
            raise KinactError(f"There is no recording {name!r} in {self.folder}.")
        return self._listed[name]

    def open(self, name: str) -> Recording:
        path = self.path(name)
        return open_recording(path, self.options_for(path))

    def options_for(self, path: Path) -> ReadOptions:
        """`[read]` describes the replayed recording. A unit or a rate from it would distort our own takes.

        Its `depth_scale` also serves depth images that cannot be read without one, unless they were given theirs.
        """
        options = self._config.read if path == self._replayed else ReadOptions()
        scale = read_state(self.folder).depth_scales.get(self._name(path)) or options.depth_scale
        if scale is None and self._config.read.depth_scale and lacks_unit(path):
            scale = self._config.read.depth_scale
        return msgspec.structs.replace(options, depth_scale=scale)

    def _depth_scale_of(self, paths: list[Path]) -> set[float]:
        """One training reads all depth images with one scale, if any."""
        scales = {path: self.options_for(path).depth_scale for path in paths}
        wanted = set(filter(None, scales.values()))
        for path, scale in scales.items():
            if wanted - {scale} and (scale or isinstance(open_recording(path), DepthRecording)):
                raise KinactError(
                    f"{self._name(path)} has another depth unit than the other recordings."
                    " Make plain copies with `kinact convert`, and label those."
                )
        return wanted

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    def _removed(self) -> dict[str, Path]:
        with suppress(KinactError):
            if (folder := self.folder / REMOVED).is_dir():
                return {self._name(path): path for path in distinct_recordings([folder])}
        return {}


def lacks_unit(path: Path) -> bool:
    try:
        open_recording(path)
    except KinactError as error:
        return isinstance(error.__cause__, UnknownUnit)
    return False


def unused(path: Path) -> Path:
    """The path with a number added to its stem, above any that its folder has."""
    others = (other.stem.rpartition("-") for other in path.parent.iterdir())
    number = 1 + max(
        (int(end) for stem, _, end in others if stem == path.stem and end.isdecimal()), default=0
    )
    return path.with_stem(f"{path.stem}-{number:03}")
