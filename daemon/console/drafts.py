"""Takes that await review. They are kept in a hidden folder, which training passes over, and outlast a restart."""

import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from kinact.daemon.console.library import Library
from kinact.daemon.console.pictures import poses
from kinact.daemon.recording.takes import Take
from kinact.drivers.errors import KinactError
from kinact.drivers.files import atomic_output, writing
from kinact.drivers.formats import open_recording, write_recording

FOLDER = ".drafts"
#: The most takes that may await review. The page plays them all at once.
MAX_DRAFTS = 60


class Draft(msgspec.Struct):
    """The content of `<id>.json`, which lies beside the take's recording."""

    label: str
    span: tuple[float, float]
    note: str
    made: float
    #: It can be brought back until the console next starts.
    discarded: bool = False


class Drafts:
    """Saving or discarding a take that is gone does nothing, so that a repeated call is harmless."""

    def __init__(self, library: Library) -> None:
        self._library, self._folder = library, library.folder / FOLDER
        self._lock = threading.RLock()
        with suppress(OSError):
            for id, draft in self._read().items():
                if draft.discarded:
                    self._delete(id)

    def describe(self) -> list[dict[str, Any]]:
        return [{"id": id} | msgspec.structs.asdict(draft) for id, draft in self._waiting().items()]

    def poses(self, id: str) -> list[dict[str, Any]]:
        with self._lock:
            return list(poses(self._take(id).frames)) if id in self._waiting() else []

    def make_room(self, takes: int) -> None:
        """Raises KinactError unless this many more can be kept."""
        if len(self._waiting()) + takes > MAX_DRAFTS:
            raise KinactError(f"At most {MAX_DRAFTS} takes can await review. Record fewer, or save some.")
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)

    def add(
        self, label: str, take: Take, span: tuple[float, float] | None, note: str = "", id: str | None = None
    ) -> str:
        """Keep a take, in the place of any with this `id`."""
        id, (start, end) = id or secrets.token_hex(6), span or (0.0, take.duration)
        self.make_room(1)
        write_recording(self._folder / (id + take.suffix), take.frames)
        self._write(id, Draft(label, (float(start), float(end)), note, time.time()))
        return id

    def trim(self, id: str, start: float, end: float) -> None:
        self._change(id, span=(start, end))

    def relabel(self, id: str, label: str) -> None:
        self._change(id, label=self._library.spelling(label))

    def discard(self, id: str) -> None:
        self._change(id, discarded=True)

    def restore(self, id: str) -> None:
        if id not in self._read():
            raise KinactError("That take was discarded before kinact last started, and is gone.")
        self._change(id, discarded=False)

    def ids_of(self, label: str) -> list[str]:
        return [id for id, draft in self._waiting().items() if draft.label == label]

    def assign(self, ids: list[str], label: str) -> None:
        """Give takes a label exactly as it is spelled."""
        for id in ids:
            self._change(id, label=label)

    def save(self, id: str, start: float, end: float) -> None:
        """Write this span of a take as an example."""
        with self._lock:
            if draft := self._waiting().get(id):
                self._take(id).save(self._library.folder, self._library.spelling(draft.label), (start, end))
                self._delete(id)

    def _read(self) -> dict[str, Draft]:
        drafts = {}
        for path in self._folder.glob("[!.]*.json"):
            with suppress(OSError, msgspec.DecodeError):
                drafts[path.stem] = msgspec.json.decode(path.read_bytes(), type=Draft)
        return dict(sorted(drafts.items(), key=lambda item: item[1].made))

    def _waiting(self) -> dict[str, Draft]:
        return {id: draft for id, draft in self._read().items() if not draft.discarded}

    def _files(self, id: str) -> list[Path]:
        return [self._folder / (id + suffix) for suffix in (".json", ".csv", ".mcap")]

    def _take(self, id: str) -> Take:
        _, table, with_depth = self._files(id)
        return Take(list(open_recording(with_depth if with_depth.exists() else table).frames()))

    def _change(self, id: str, **changes: Any) -> None:
        with self._lock:
            if draft := self._read().get(id):
                self._write(id, msgspec.structs.replace(draft, **changes))

    def _write(self, id: str, draft: Draft) -> None:
        with atomic_output(self._files(id)[0]) as temporary:
            temporary.write_bytes(msgspec.json.encode(draft))
        self._library.revision += 1

    def _delete(self, id: str) -> None:
        for path in self._files(id):
            path.unlink(missing_ok=True)
        self._library.revision += 1
