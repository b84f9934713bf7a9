"""The interface that sensors, replays, the bridge and the simulator share."""

from abc import ABC, abstractmethod
from typing import Literal, Self

from kinact.drivers.frame import Frame, Input

SourceKind = Literal["live", "replay", "fallback", "simulated"]
SourceState = Literal["waiting", "streaming", "lost", "ended"]


class Source(ABC):
    """A supply of frames. Its attributes are current after each `read`."""

    #: What the source is, for logs and errors.
    name: str
    kind: SourceKind
    state: SourceState = "waiting"
    #: What its frames carry. Empty while it is not known, as before a sensor is found.
    inputs: frozenset[Input] = frozenset()
    #: False when frames come as fast as they are asked for, so that the reader may take its time.
    paced: bool = True
    #: Frames thrown away so far, because they were malformed or the reader was too slow.
    dropped: int = 0
    #: Whether the last frame only leads up to the target of a seek, so that nothing in it is news.
    leading_in: bool = False
    #: Whether the last frame is the first of a seek that started again, which may set the time back.
    rewound: bool = False

    @abstractmethod
    def read(self, timeout: float) -> Frame | None:
        """The next frame, or None if none came within `timeout` seconds. The caller may keep the frame."""

    def close(self) -> None:  # noqa: B027
        """Release whatever the source holds. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
