"""Recordings: every file format that kinact reads or writes."""

from kinact.drivers.formats.discovery import distinct_recordings, find_recordings
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import Recording
from kinact.drivers.formats.registry import open_recording
from kinact.drivers.formats.writing import write_recording

__all__ = [
    "ReadOptions",
    "Recording",
    "distinct_recordings",
    "find_recordings",
    "open_recording",
    "write_recording",
]
