"""Reads labelled recordings as examples: each person's track, with the actions that are theirs."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, Recording
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import BACKGROUND, Span, labels_path
from kinact.drivers.frame import Input
from kinact.models.motion import MIN_TRAVEL, landmarks, travel
from kinact.models.track import MAX_GAP, Track, read_tracks

#: Someone who walks one metre moves a foot by about this many.
STRIDE = 3.0
#: It is unclear who acts if somebody else moves at least this share as far.
RIVAL = 0.3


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
    #: Those of `spans` that name nobody, and during which somebody else moves too.
    guessed: tuple[Span, ...] = ()

    @classmethod
    def clip(cls, name: str, track: Track, label: str, person: str | None = None) -> Example:
        """A cut clip of one action, or of background."""
        return cls(name, track, (Span(track.times[0], track.times[-1], label),), True, person)


def check_spans(item: Labelled, seconds: float) -> None:
    """Refuse a label file that cannot belong to a recording of this length."""
    if late := [span for span in item.spans if span.start > seconds + 1]:
        raise KinactError(
            f"{labels_path(item.path)} has {late[0].label} at {late[0].start:g} s, but {item.path.name} ends at "
            f"{seconds:.1f} s. Give start and end in seconds from the recording's first row."
        )


def with_people(item: Labelled, people: Collection[int | None]) -> Labelled:
    """The item with the people that its spans name checked against the ids in the recording.

    Where there is only one, the column cannot tell people apart, and may as well number the subjects.
    """
    unknown = {span.person for span in item.spans if span.person is not None}.difference(people)
    if unknown and len(people) > 1:
        ids = sorted(filter(None, people))
        raise KinactError(
            f"{labels_path(item.path)} names person {min(unknown)}, but the people in {item.path.name} are "
            f"{', '.join(map(str, ids[:20]))}{', ...' * (len(ids) > 20)}. Use the ids that `kinact detect` prints."
        )
    return replace(item, spans=tuple(span._replace(person=None) for span in item.spans)) if unknown else item


def _motion(track: Track) -> tuple[float, float]:
    """The metres that someone's limbs travel: those that walking does not explain, and all."""
    if not len(track.times):
        return -1.0, -1.0
    points = landmarks(track)
    trunk = points[:, 0] if track.joints is not None else np.median(points, axis=1)
    travelled, walked = float(travel(points)[-1]), float(np.linalg.norm(np.ptp(trunk[:, ::2], axis=0)))
    return max(travelled - STRIDE * walked, 0.1 * travelled), travelled


def read_clip(recording: Recording, inputs: frozenset[Input]) -> Track | None:
    """The performer of a clip, who is the one that moves most, walking aside. None if nobody is in it.

    Gaps in tracking are bridged, and shortened, so that a jump of the clock does not stretch the clip.
    """
    tracks = [
        replace(
            track,
            times=track.times[0] + np.diff(track.times, prepend=track.times[0]).clip(0, MAX_GAP).cumsum(),
        )
        for track in read_tracks(recording.frames(), inputs, max_gap=math.inf)
    ]
    return max(tracks, key=_motion) if len(tracks) > 1 else next(iter(tracks), None)


def stream_examples(
    name: str, tracks: Sequence[Track], spans: Iterable[Span], person: str | None
) -> Iterator[Example]:
    """One example a track. An action that names nobody is given to whoever moves most in it, walking aside."""
    own, skipped, guessed = ([list[Span]() for _ in tracks] for _ in range(3))
    for span in spans:
        parts = {
            index: track.between(span.start, span.end)
            for index, track in enumerate(tracks)
            if track.times[0] < span.end and span.start < track.times[-1] and span.person in (None, track.id)
        }
        present, rival = list(parts), False
        if len(parts) > 1:
            motions = {index: _motion(part) for index, part in parts.items()}
            present.sort(key=motions.__getitem__, reverse=True)
            first = tracks[present[0]]
            others = [motions[i][1] for i in present[1:] if first.id is None or tracks[i].id != first.id]
            most = motions[present[0]][1]
            rival = bool(others) and (max(others) >= RIVAL * most or most < MIN_TRAVEL)
        seen = parts[present[0]].times if present else np.empty(0)
        if len(seen) > 1 and seen[-1] - seen[0] >= (span.end - span.start) / 2:
            guessed[present[0]] += [span] * rival
            own[present.pop(0)].append(span)
        for other in present:
            skipped[other].append(span)
    for index, track in enumerate(tracks):
        if len(track.times) > 1:
            mine, theirs, unclear = (tuple(spans[index]) for spans in (own, skipped, guessed))
            yield Example(name, track, mine, False, person, theirs, unclear)


def read_examples(item: Labelled, inputs: frozenset[Input], options: ReadOptions) -> list[Example]:
    """What one recording teaches, through those of `inputs` that it has. May be nothing."""
    recording = item.open(options)
    if inputs == {"depth"} and "depth" not in recording.inputs:
        raise KinactError(f"{item.name} holds no depth, which this recipe needs. Use --recipe default.")
    if item.label in (None, BACKGROUND):
        tracks = read_tracks(recording.frames(), inputs)
        if item.spans and item.spans[-1].start > max((track.times[-1] for track in tracks), default=0):
            check_spans(item, recording.duration)
        spans = with_people(item, {track.id for track in tracks}).spans
        return list(stream_examples(item.name, tracks, spans, item.person))
    track = read_clip(recording, inputs)
    if track is None or len(track.times) < 2:
        return []
    return [Example.clip(item.name, track, str(item.label), item.person)]
