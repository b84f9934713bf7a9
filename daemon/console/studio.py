"""Takes that are being recorded or reviewed. They stay in memory until they are saved."""

import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Any

from msgspec import Meta

from kinact.daemon.config import Config
from kinact.daemon.console.feed import Feed
from kinact.daemon.console.library import Library
from kinact.daemon.console.pictures import poses
from kinact.daemon.recording.capture import TakeSession, judge
from kinact.daemon.recording.takes import Take
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Frame

#: The longest take in seconds, which is the length of each take of background.
LONGEST = 10.0
#: The most takes that may await review. With depth, one can fill 200 MB.
MAX_DRAFTS, MAX_DEPTH_DRAFTS = 60, 8
#: After this many failed takes in a row, nobody is trying.
MAX_FAILURES = 3
#: Frames that may wait for the recording thread.
BACKLOG = 300


@dataclass(frozen=True)
class Draft:
    label: str
    take: Take
    span: tuple[float, float]


@dataclass(frozen=True)
class Capture:
    """How a recording stands. `left` is the countdown: None before it, and 0 during the performance."""

    label: str
    takes: int
    number: int = 1
    left: int | None = None
    remark: str = ""
    running: bool = True


class Studio:
    """`revision` changes whenever the drafts or the saved examples do."""

    def __init__(self, config: Config, feed: Feed, library: Library) -> None:
        self.capture: Capture | None = None
        self.revision = 0
        self._config, self._feed, self._library = config, feed, library
        self._drafts: dict[int, Draft] = {}
        self._ids = count(1)
        self._frames: queue.Queue[Frame] = queue.Queue(BACKLOG)
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._lock = threading.RLock()

    def see(self, frame: Frame) -> None:
        if self.capture is not None and self.capture.running:
            with suppress(queue.Full):
                self._frames.put_nowait(frame)

    def record(
        self,
        label: str,
        takes: Annotated[int, Meta(ge=1, le=20)],
        countdown: Annotated[int, Meta(ge=1, le=30)],
    ) -> None:
        """Begin to record takes, each after a countdown."""
        label = self._library.spelling(label)
        with self._lock:
            if self._thread is not None and self._thread.is_alive():
                raise KinactError("Takes are being recorded already. Stop that first.")
            self._check_room(takes)
            self._stop.clear()
            self.capture = Capture(label, takes)
            self._thread = threading.Thread(target=self._work, args=(self.capture, countdown), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """Stop recording. Finished takes stay."""
        self._stop.set()

    def keep_mistake(self) -> str | None:
        """Make a draft of background from the last action, and return its label, or else from the last seconds."""
        self._check_room(1)
        label, frames = self._feed.last_mistake()
        self._add(BACKGROUND, Take(frames), None)
        return label

    def drafts(self) -> list[dict[str, Any]]:
        with self._lock:
            return [
                {"id": id, "label": draft.label, "span": draft.span} for id, draft in self._drafts.items()
            ]

    def draft_poses(self, id: int) -> list[dict[str, Any]]:
        return poses(self._draft(id).take.frames)

    def save(self, id: int, start: float, end: float) -> None:
        """Write this span of a draft as an example."""
        with self._lock:
            draft = self._draft(id)
            draft.take.save(self._library.folder, self._library.spelling(draft.label), (start, end))
            self.discard(id)

    def discard(self, id: int) -> None:
        with self._lock:
            self._drafts.pop(id, None)
            self.revision += 1

    def _draft(self, id: int) -> Draft:
        if (draft := self._drafts.get(id)) is None:
            raise KinactError("That take has been saved or discarded already.")
        return draft

    def _check_room(self, takes: int) -> None:
        most = MAX_DEPTH_DRAFTS if self._config.record_depth else MAX_DRAFTS
        if len(self._drafts) + takes > most:
            raise KinactError(
                f"At most {most} takes can await review. Record fewer, or save or discard some."
            )

    def _add(self, label: str, take: Take, span: tuple[float, float] | None) -> None:
        with self._lock:
            start, end = span or (0.0, take.duration)
            self._drafts[next(self._ids)] = Draft(label, take, (float(start), float(end)))
            self.revision += 1

    def _work(self, capture: Capture, countdown: int) -> None:
        def announce(left: int) -> None:
            self.capture = replace(capture, left=left)

        whole, failures = capture.label == BACKGROUND, 0
        try:
            session = TakeSession(self._arrivals(), self._config, countdown, LONGEST)
            while capture.number <= capture.takes and failures < MAX_FAILURES:
                if (frames := session.perform(whole, announce)) is None:
                    break
                try:
                    self._add(capture.label, *judge(frames, whole))
                    capture, failures = replace(capture, number=capture.number + 1, remark=""), 0
                except KinactError as error:
                    capture, failures = replace(capture, remark=str(error)), failures + 1
        finally:
            self.capture = replace(capture, running=False, remark=capture.remark * (failures == MAX_FAILURES))

    def _arrivals(self) -> Iterator[Frame]:
        """The frames from now on. Those that came while the session was getting ready would rush the countdown."""
        self._frames = queue.Queue(BACKLOG)
        while not self._stop.is_set():
            with suppress(queue.Empty):
                yield self._frames.get(timeout=0.1)
