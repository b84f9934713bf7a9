"""A recording together with what is known to happen in it."""

from dataclasses import dataclass
from pathlib import Path

from kinact.drivers.formats.datasets.florence import FlorenceClip
from kinact.drivers.formats.depth.images import DepthRecording
from kinact.drivers.formats.labels import Span
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.pairs import PairedRecording
from kinact.drivers.formats.recording import Recording
from kinact.drivers.formats.registry import open_recording


@dataclass(frozen=True)
class Labelled:
    """A recording that is either a clip of `label`, or a stream with `spans`. `person` names who performs."""

    path: Path
    label: str | None
    spans: tuple[Span, ...] = ()
    person: str | None = None
    #: The depth of the same take, where a data set keeps it in another folder.
    depth: Path | None = None
    #: Which clip it is, in a file that holds many.
    index: int | None = None

    @property
    def name(self) -> str:
        """What messages call it."""
        return str(self.path) if self.index is None else f"{self.path}#{self.index + 1}"

    @property
    def labels(self) -> list[str]:
        """The label of each action in it."""
        return [span.label for span in self.spans] if self.label is None else [self.label]

    def open(self, options: ReadOptions = DEFAULTS) -> Recording:
        """Its frames."""
        if self.index is not None:
            return FlorenceClip(self.path, options, self.index)
        recording = open_recording(self.path, options)
        depth = (
            None if self.depth is None or "depth" in recording.inputs else open_recording(self.depth, options)
        )
        return PairedRecording(recording, depth, options) if isinstance(depth, DepthRecording) else recording
