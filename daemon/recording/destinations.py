"""Where a recording goes: into one file, or into a folder of files."""

import logging
import os
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.files import check_output, discard, writing
from kinact.drivers.formats.inputs import input_files
from kinact.drivers.formats.labels import labels_path
from kinact.drivers.frame import Frame

if TYPE_CHECKING:
    from kinact.drivers.formats.mcap.writer import McapWriter

log = logging.getLogger(__name__)

#: A folder's file is due to end after this many seconds of frames or bytes, or this share of the cap.
FILE_SECONDS, FILE_BYTES, FILE_SHARE = 3600.0, 1e9, 0.05
#: It then ends when nobody is in view, so that no action is cut in two, or at this multiple of its due size.
OVERRUN = 1.25
#: Seconds between attempts to record again after a failure.
RETRY = 2.0
#: Frames of an empty scene that are held back while they are all that would replace a file: 10 minutes.
HELD_BACK = 18_000


def choose_destination(target: Path, config: Config, force: bool) -> Destination:
    """The file or folder to record to, checked but untouched until the first frame."""
    inputs = config.recording, config.fallback, config.model
    if target.is_dir():
        if not os.access(target, os.W_OK | os.X_OK):
            raise KinactError(f"{target} cannot be written to. Let this user write there, or choose another.")
        cap = config.record_cap and config.record_cap * 1e9
        return Folder(target, config.record_depth, config.sensor, cap, set(filter(None, inputs)))
    if target.suffix.lower() != ".mcap":
        raise KinactError(
            f"{target}: recordings are MCAP. Name a .mcap file or an existing folder;"
            " `kinact convert` makes a CSV of it afterwards."
        )
    if config.record_cap:
        raise KinactError(f"{target} is one file, and a cap deletes a folder's oldest. Record to a folder.")
    check_output(target, force, input_files(*inputs))
    return SingleFile(target, config.record_depth)


class Destination(ABC):
    """Takes frames from one thread. A KinactError means that it will take no more."""

    def __init__(self, path: Path, depth: bool) -> None:
        from kinact.drivers.formats.mcap.writer import McapWriter

        self.path, self.depth = path, depth
        #: The frames that were written, and those that came while none could be.
        self.written = self.lost = 0
        #: Each file that was begun, and that a cap has not deleted since.
        self.files: list[Path] = []
        self._new_writer = McapWriter
        self._writer: McapWriter | None = None

    @abstractmethod
    def write(self, frame: Frame) -> None:
        """Add a frame."""

    def flush(self) -> None:
        """Hand every frame so far to the operating system."""
        if self._writer is not None:
            self._writer.flush()

    def close(self) -> None:
        """Finish the open file."""
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()

    def _begin(self, path: Path, frame: Frame) -> McapWriter:
        """Start a new file with this frame. One that cannot take even that is not left behind."""
        try:
            writer = self._new_writer(path, self.depth)
            writer.write(frame)
            writer.flush()
        except KinactError:
            discard(path)
            raise
        self.written += 1
        self.files.append(path)
        return writer


class SingleFile(Destination):
    """One file. An older one of that name gives way only once there is a person or a depth image to record."""

    def __init__(self, path: Path, depth: bool) -> None:
        super().__init__(path, depth)
        self._replacing = os.path.lexists(path)
        self._waiting: deque[Frame] = deque(maxlen=HELD_BACK)

    def write(self, frame: Frame) -> None:
        self._waiting.append(frame)
        if self._writer is None:
            if self._replacing and not frame.people and frame.depth is None:
                return
            check_output(self.path, self._replacing)  # The first frame may have been long in coming.
            with writing(self.path):
                self.path.unlink(missing_ok=True)  # Writing into it would change its other links too.
            self._writer = self._begin(self.path, self._waiting.popleft())
        while self._waiting:
            self._writer.write(self._waiting.popleft())
            self.written += 1


class Folder(Destination):
    """Files named after the sensor and the time. After a failure, such as a full disk, it tries again.

    With a `cap` in bytes, it deletes this sensor's oldest files, but none in `keep` and none with labels.
    """

    def __init__(
        self, path: Path, depth: bool, sensor: str, cap: float | None = None, keep: Collection[Path] = ()
    ) -> None:
        super().__init__(path, depth)
        self._sensor, self._cap, self._keep = sensor, cap, set(map(Path.resolve, keep))
        self._file_bytes = min(FILE_BYTES, FILE_SHARE * cap) if cap else FILE_BYTES
        self._began = 0.0
        #: When to try again, on the monotonic clock, or None while all is well.
        self._retry_at: float | None = None

    def write(self, frame: Frame) -> None:
        before = self.written
        if self._retry_at is None or monotonic() >= self._retry_at:
            with self._pausing_on_failure():
                self._add(frame)
        self.lost += self.written == before

    def flush(self) -> None:
        with self._pausing_on_failure():
            super().flush()

    def _add(self, frame: Frame) -> None:
        if self._writer is not None and self._fullness(self._writer.path, frame) < (
            OVERRUN if frame.people else 1
        ):
            self._writer.write(frame)
            self.written += 1
            return
        self.close()
        if self._cap:
            self._shrink_to(self._cap - OVERRUN * self._file_bytes)
        self._writer, self._began = self._begin(self._unused_name(), frame), frame.time
        if self._retry_at is not None:
            log.info("The recording goes on, in %s.", self._writer.path)
        self._retry_at = None

    def _fullness(self, file: Path, frame: Frame) -> float:
        """1 when the file is due to end. One that has been moved or deleted has ended."""
        try:
            return max((frame.time - self._began) / FILE_SECONDS, file.stat().st_size / self._file_bytes)
        except FileNotFoundError:
            return OVERRUN

    def _unused_name(self) -> Path:
        while True:
            path = self.path / (f"{self._sensor}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".mcap")
            if not os.path.lexists(path):
                return path

    def _shrink_to(self, size: float) -> None:
        ours = re.compile(re.escape(self._sensor) + r"-\d{8}-\d{6}-\d{3}\.mcap")
        files = {
            file: file.stat()
            for file in self.path.iterdir()
            if ours.fullmatch(file.name) and file.is_file() and not self._is_kept(file)
        }
        excess = sum(stat.st_size for stat in files.values()) - size
        for file in sorted(files, key=lambda file: (files[file].st_mtime, file)):
            if excess <= 0:
                return
            try:
                file.unlink()
                self.files = [other for other in self.files if other != file]
                log.info("Deleted %s, to stay under the cap.", file)
                excess -= files[file].st_size
            except OSError as error:
                log.warning("%s is over the cap, and cannot be deleted: %s.", file, error.strerror)

    def _is_kept(self, file: Path) -> bool:
        return file.resolve() in self._keep or labels_path(file).exists()

    @contextmanager
    def _pausing_on_failure(self) -> Iterator[None]:
        try:
            with writing(self.path):
                yield
        except KinactError as error:
            if self._retry_at is None:
                log.error("The recording has paused, and goes on as soon as it can: %s", error)
            self._retry_at = monotonic() + RETRY
            with suppress(KinactError):
                self.close()
