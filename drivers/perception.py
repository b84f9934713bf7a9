"""The one way from a source's frames to people, shared by the engine, training and `convert`."""

from kinact.drivers.cleaning import Cleaner
from kinact.drivers.frame import Frame


class Perception:
    """Cleans each frame of one source. `track` asks for skeletons for people who are seen only in depth."""

    def __init__(self, track: bool = True) -> None:
        self._cleaner = Cleaner()
        self._track = track

    def process(self, frame: Frame) -> Frame | None:
        """The frame with its people complete, or None if it is to be skipped."""
        return self._cleaner.clean(frame)
