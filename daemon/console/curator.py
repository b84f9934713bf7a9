"""Renaming, moving, removing and restoring saved examples. Nothing is deleted, and each change can be undone."""

import re
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count, takewhile
from pathlib import Path

from kinact.daemon.console.drafts import Drafts
from kinact.daemon.console.labelling import rename_label
from kinact.daemon.console.library import REMOVED, Library
from kinact.daemon.recording.takes import next_take
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import check_label, label_key, labels_path
from kinact.drivers.formats.pairs import find_pair

#: What takes back each part of a change, in the order in which they were made.
type Reverts = list[Callable[[], object]]


class Curator:
    """Each change returns a `text` that tells of it, and the `step` that `undo` takes."""

    def __init__(self, library: Library, drafts: Drafts) -> None:
        self._library, self._drafts = library, drafts
        self._steps: dict[str, Reverts] = {}
        self._lock = threading.RLock()

    def remove(self, names: list[str]) -> dict[str, str]:
        with self._change() as (step, reverts):
            for path in [self._library.path(name) for name in names]:
                self._remove(path, reverts)
        return {"step": step, "text": f"Removed {names[0] if len(names) == 1 else f'{len(names)} examples'}"}

    def restore(self, name: str) -> dict[str, str]:
        with self._change() as (step, reverts):
            path, removed = self._library.path(name), self._library.folder / REMOVED
            if not path.is_relative_to(removed):
                raise KinactError(f"{name} was not removed.")
            folders = list(path.relative_to(removed).parent.parts)
            with suppress(KinactError, IndexError):
                folders[0] = self._library.spelling(folders[0])
            path = self._place(path, self._library.folder.joinpath(*folders), reverts)
        return {"step": step, "text": f"Restored {path.relative_to(self._library.folder).as_posix()}"}

    def move(self, name: str, label: str) -> dict[str, str]:
        with self._change() as (step, reverts):
            path, label = self._library.path(name), self._library.spelling(label)
            if self._within_root(path).parts[0] == label:
                raise KinactError(f"It is an example of “{label}” already. Name the gesture to move it to.")
            self._place(path, self._folder_for(path, label), reverts)
        return {"step": step, "text": f"Moved {path.name} to “{label}”"}

    def rename(self, label: str, new: str) -> dict[str, str]:
        """Rename a gesture wherever it is used: its examples, its takes under review, and label files."""
        with self._change() as (step, reverts):
            new = (
                check_label(new)
                if label_key(check_label(new)) == label_key(label)
                else self._library.spelling(new)
            )
            entries = self._library.entries().values()
            clips = {
                entry.path: self._folder_for(entry.path, new) for entry in entries if entry.label == label
            }
            # All go out before any comes back, since Wave and wave may be one folder.
            for path, folder in [(self._remove(path, reverts), folder) for path, folder in clips.items()]:
                self._place(path, folder, reverts)
            for entry in entries:
                if entry.labelled and (revert := rename_label(labels_path(entry.path), label, new)):
                    reverts.append(revert)
            ids = self._drafts.ids_of(label)
            self._drafts.assign(ids, new)
            reverts.append(partial(self._drafts.assign, ids, label))
        return {"step": step, "text": f"Renamed “{label}” to “{new}”"}

    def undo(self, step: str) -> None:
        with self._lock:
            if step not in self._steps:
                raise KinactError(
                    "That was before kinact last started. Removed examples can still be restored."
                )
            try:
                while reverts := self._steps[step]:
                    reverts[-1]()
                    reverts.pop()
            finally:
                self._library.revision += 1

    @contextmanager
    def _change(self) -> Iterator[tuple[str, Reverts]]:
        """A change that fails part of the way is taken back."""
        with self._lock:
            step = secrets.token_hex(6)
            try:
                yield step, self._steps.setdefault(step, [])
            except KinactError, OSError:
                self.undo(step)
                raise
            self._library.revision += 1

    def _within_root(self, path: Path) -> Path:
        if (root := self._library.root_of(path)) is None:
            raise KinactError(f"{path} is not in {self._library.folder}, so the console leaves it alone.")
        return path.relative_to(root)

    def _folder_for(self, path: Path, label: str) -> Path:
        """Where a clip belongs under another label. Folders within a gesture's, which may name people, stay."""
        within = self._within_root(path)
        return path.parents[len(within.parts) - 1].joinpath(label, *within.parts[1:-1])

    def _remove(self, path: Path, reverts: Reverts) -> Path:
        return self._place(path, self._library.folder / REMOVED / self._within_root(path).parent, reverts)

    def _place(self, path: Path, folder: Path, reverts: Reverts) -> Path:
        """Move an example's files into a folder, under other names if theirs are taken."""
        files = [*(find_pair(path) or [path]), *filter(Path.exists, [labels_path(path)])]
        taken = {other.stem.casefold() for other in folder.glob("*")}
        if re.fullmatch(r"take-\d+", path.stem) and path.stem in taken and len(files) == 1:
            targets = [next_take(folder, path.suffix)]
        else:
            prefixes = (f"{number}-" if number > 1 else "" for number in count(1))
            prefix = next(p for p in prefixes if not taken & {(p + file.stem).casefold() for file in files})
            targets = [folder / (prefix + file.name) for file in files]
        for file, target in zip(files, targets, strict=True):
            self._shift(file, target)
            reverts.append(partial(self._shift_back, target, file))
        return targets[0]

    def _shift_back(self, file: Path, target: Path) -> None:
        if target.exists():  # A later take has its number by now.
            self._place(file, target.parent, [])
        elif file.exists():
            self._shift(file, target)

    def _shift(self, file: Path, target: Path) -> None:
        """Move a file, and let the folders that this empties go."""
        roots = self._library.folders
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, target)
        with suppress(OSError):
            for folder in takewhile(lambda folder: folder not in roots, file.parents):
                folder.rmdir()
