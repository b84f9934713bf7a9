"""Recording takes: after a countdown, or from an action that was wrong."""

import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Annotated, Any

from msgspec import Meta

from kinact.daemon.config import Config
from kinact.daemon.console.drafts import Drafts
from kinact.daemon.console.library import Library
from kinact.daemon.console.link import Remote
from kinact.daemon.recording.capture import TakeSession, judge
from kinact.daemon.recording.takes import Take
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.frame import Frame

#: The longest take in seconds, which is the length of each take of background.
LONGEST = 10.0
#: After this many failed takes in a row, nobody is trying.
MAX_FAILURES = 3
#: Frames that may wait for the recording thread.
BACKLOG = 300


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
    def __init__(self, config: Config, daemon: Remote, library: Library, drafts: Drafts) -> None:
        self.capture: Capture | None = None
        self._config, self._daemon, self._library, self._drafts = config, daemon, library, drafts
        self._frames: queue.Queue[Frame] = queue.Queue(BACKLOG)
        self._stop = threading.Event()
        self._lock = threading.Lock()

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
            if self.capture is not None and self.capture.running:
                raise KinactError("Takes are being recorded already. Stop that first.")
            self._drafts.make_room(takes)
            self._stop.clear()
            self.capture = Capture(label, takes)
            threading.Thread(target=self._work, args=(self.capture, countdown), daemon=True).start()

    def stop(self) -> None:
        """Stop recording. Finished takes stay."""
        self._stop.set()

    def keep_mistake(self, number: int) -> dict[str, Any]:
        """Make a draft of background from the action that has this event's number."""
        action, frames = self._daemon.ask("excerpt", number)
        if not any(person.joints is not None for frame in frames for person in frame.people):
            raise KinactError(f"Person {action.person} had no skeleton then, and a take needs one.")
        take, note = Take(frames), f"Person {action.person}, taken for “{action.label}”"
        id = self._drafts.add(BACKGROUND, take, None, note, f"{action.run}-{number}")
        return {"id": id, "seconds": float(take.duration)}

    def _work(self, capture: Capture, countdown: int) -> None:
        def announce(left: int) -> None:
            self.capture = replace(capture, left=left)

        whole, failures, problem = capture.label == BACKGROUND, 0, ""
        try:
            while capture.number <= capture.takes:
                session = TakeSession(
                    self._arrivals(capture.label, countdown), self._config, countdown, LONGEST
                )
                if (frames := session.perform(whole, announce)) is None:
                    break
                try:
                    take, span = judge(frames, whole)
                except KinactError as error:
                    capture, failures = replace(capture, remark=str(error)), failures + 1
                    if failures == MAX_FAILURES:
                        raise
                else:
                    self._drafts.add(capture.label, take, span)
                    capture, failures = replace(capture, number=capture.number + 1, remark=""), 0
        except KinactError as error:
            problem = str(error)
        finally:
            with suppress(KinactError):
                self._daemon.ask("cue", None)
            self.capture = replace(capture, running=False, remark=problem)

    def _arrivals(self, label: str, countdown: int) -> Iterator[Frame]:
        """The frames from now on. Those that came while the session was getting ready would rush the countdown."""
        self._frames = queue.Queue(BACKLOG)
        is_cut = self._daemon.ask("cue", label, countdown)
        yield from dropwhile(lambda frame: is_cut and not frame.cut, self._queued())

    def _queued(self) -> Iterator[Frame]:
        while not self._stop.is_set():
            with suppress(queue.Empty):
                yield self._frames.get(timeout=0.1)
