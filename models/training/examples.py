"""Finds labelled recordings on disk and reads them as examples."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, Recording, distinct_recordings, open_recording
from kinact.drivers.formats.labels import BACKGROUND, Span, check_label, labels_path, read_labels
from kinact.drivers.frame import Input
from kinact.models.motion import landmarks, travel
from kinact.models.track import MAX_GAP, Track, read_tracks

#: Finds who performs in a file's name: `s01`, `p7`, `subject_3`, `person-ana`, `user12`.
PERSON_PATTERN = r"(?<![a-z0-9])(?:(?:subject|person|user)[-_ ]?([^\W_]+)|[sp](\d+)(?![a-z0-9]))"


@dataclass(frozen=True)
class Labelled:
    """A recording that is either a clip of `label`, or a stream with `spans`."""

    path: Path
    label: str | None
    spans: tuple[Span, ...] = ()
    person: str | None = None


@dataclass(frozen=True)
class Example:
    """One person's track and the actions in it. A clip has one span, which covers it."""

    name: str
    track: Track
    spans: tuple[Span, ...]
    is_clip: bool = False
    #: Who performs, where that is known.
    person: str | None = None
    #: Stretches that teach nothing, being neither an action nor background.
    skipped: tuple[Span, ...] = ()

    @classmethod
    def clip(cls, name: str, track: Track, label: str, person: str | None = None) -> "Example":
        """A cut clip of one action, or of background."""
        return cls(name, track, (Span(track.times[0], track.times[-1], label),), True, person)


def find_labelled(
    paths: Sequence[Path], options: ReadOptions, pattern: str = PERSON_PATTERN
) -> list[Labelled]:
    """The clips `DATA/<label>/<recording>` and the streams with a label file, in folders or named singly."""
    try:
        naming = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise KinactError(f"{pattern!r} is not a regular expression: {error}.") from error
    found: dict[Path, Labelled] = {}
    for root in paths:
        for path in distinct_recordings([root], options):
            folders = path.relative_to(root).parts[:-1] if root.is_dir() and path != root else ()
            person = _person(path, naming)
            if labels_path(path).exists():
                found[path.resolve()] = Labelled(path, None, _actions(labels_path(path), options), person)
            elif folders:
                found[path.resolve()] = Labelled(path, _folder_label(root / folders[0]), (), person)
            else:
                raise KinactError(
                    f"{path} has no label. Put a clip in a folder named after its label, DATA/<label>/, and "
                    f"name DATA; or list a stream's actions in {labels_path(path).name} (start,end,label)."
                )
    if not found:
        raise KinactError(
            f"{', '.join(map(str, paths))} holds no recordings. Expected clips as DATA/<label>/<recording>, "
            "or recordings with a <stem>.labels.csv beside each."
        )
    return list(found.values())


def _actions(path: Path, options: ReadOptions) -> tuple[Span, ...]:
    return tuple(span for span in read_labels(path, options) if span.label != BACKGROUND)


def check_spans(item: Labelled, seconds: float) -> None:
    """Refuse a label file that cannot belong to a recording of this length."""
    if late := [span for span in item.spans if span.start > seconds + 1]:
        raise KinactError(
            f"{labels_path(item.path)} has {late[0].label} at {late[0].start:g} s, but {item.path.name} ends at "
            f"{seconds:.1f} s. Give start and end in seconds from the recording's first row."
        )


def _folder_label(folder: Path) -> str:
    try:
        return check_label(folder.name)
    except KinactError as error:
        raise KinactError(f"{folder}: {error}") from error


def _person(path: Path, naming: re.Pattern[str]) -> str | None:
    """The last match in the file's name, or else in its folder's."""
    for name in (path.stem, path.parent.name):
        if matches := list(naming.finditer(name)):
            return matches[-1].group(matches[-1].lastindex or 0).lower().lstrip("0") or "0"
    return None


def _travelled(track: Track) -> float:
    return float(travel(landmarks(track))[-1]) if len(track.times) else -1.0


def read_clip(recording: Recording, inputs: frozenset[Input]) -> Track | None:
    """The performer of a clip, who is the one that moves most. None if nobody is in it.

    Gaps in tracking are bridged, and shortened, so that a jump of the clock does not stretch the clip.
    """
    tracks = [
        replace(
            track,
            times=track.times[0] + np.diff(track.times, prepend=track.times[0]).clip(0, MAX_GAP).cumsum(),
        )
        for track in read_tracks(recording.frames(), inputs, max_gap=math.inf)
    ]
    return max(tracks, key=_travelled) if len(tracks) > 1 else next(iter(tracks), None)


def stream_examples(
    name: str, tracks: Sequence[Track], spans: Iterable[Span], person: str | None
) -> Iterator[Example]:
    """One example a track. Label files name no person, so an action is given to whoever moves most in it."""
    own: list[list[Span]] = [[] for _ in tracks]
    skipped: list[list[Span]] = [[] for _ in tracks]
    for span in spans:
        present = [i for i, t in enumerate(tracks) if t.times[0] < span.end and span.start < t.times[-1]]
        if len(present) > 1:
            present.sort(key=lambda i: -_travelled(tracks[i].between(span.start, span.end)))
        seen = tracks[present[0]].between(span.start, span.end).times if present else np.empty(0)
        if len(seen) > 1 and seen[-1] - seen[0] >= (span.end - span.start) / 2:
            own[present.pop(0)].append(span)
        for other in present:
            skipped[other].append(span)
    for track, mine, others in zip(tracks, own, skipped, strict=True):
        if len(track.times) > 1:
            yield Example(name, track, tuple(mine), False, person, tuple(others))


def read_examples(item: Labelled, inputs: frozenset[Input], options: ReadOptions) -> list[Example]:
    """What one recording teaches, through those of `inputs` that it has. May be nothing."""
    recording = open_recording(item.path, options)
    if inputs == {"depth"} and "depth" not in recording.inputs:
        raise KinactError(f"{item.path} holds no depth, which this recipe needs. Use --recipe default.")
    if item.label in (None, BACKGROUND):
        tracks = read_tracks(recording.frames(), inputs)
        if item.spans and item.spans[-1].start > max((track.times[-1] for track in tracks), default=0):
            check_spans(item, recording.duration)
        return list(stream_examples(str(item.path), tracks, item.spans, item.person))
    track = read_clip(recording, inputs)
    if track is None or len(track.times) < 2:
        return []
    return [Example.clip(str(item.path), track, str(item.label), item.person)]
