"""The default recipe on depth, skeletons and both: python -m benchmarks.depth_streams [TABLE...]

TABLE is utd (clips and uncut streams), untaught, room or msr; the default is all of them. Odd subjects train.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from benchmarks import data_folder
from benchmarks.compositing import place_in_room
from benchmarks.datasets import cached, numbers, split, utd_mhad
from kinact.client import Action
from kinact.daemon.cli.batch import detect_messages
from kinact.daemon.config import Config
from kinact.drivers.formats import Recording, open_recording
from kinact.drivers.formats.labels import BACKGROUND, Span
from kinact.drivers.formats.pairs import PairedRecording
from kinact.drivers.frame import Frame, Input
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.evaluation.events import Tally
from kinact.models.recognition.model import Model, inputs_key
from kinact.models.training.examples import Example, read_clip
from kinact.models.training.fit import train

DEPTH, SKELETON = frozenset({"depth"}), frozenset({"skeleton"})
FEEDS = (DEPTH, SKELETON, DEPTH | SKELETON)
RATE = 30
#: The frames of a clip that are played to and fro as the rest before it, and from its end as the rest after.
BEFORE, AFTER = [0, 1, 2, 1] * 5, [-2, -3, -2, -1] * 4
SIT_DOWN, STAND_UP = 25, 24


def paired(folder: str, stem: str) -> Recording:
    """A clip's skeleton and depth files as one recording."""
    files = (next((data_folder(folder) / part).glob(f"{stem}_*")) for part in ("skeleton", "depth"))
    return PairedRecording(*map(open_recording, files))


@cached
def paired_clips(folder: str) -> list[Example]:
    """Each clip of a data set that has depth, with its skeletons."""
    stems = sorted(path.stem.rpartition("_")[0] for path in (data_folder(folder) / "depth").glob("*.mat"))
    return [
        Example.clip(
            stem, read_clip(paired(folder, stem), FEEDS[2]), f"a{numbers(stem)[0]:02}", str(numbers(stem)[1])
        )
        for stem in stems
    ]


@dataclass(frozen=True)
class Stream:
    """Frames in memory, as a recording, and the actions in them."""

    held: Sequence[Frame]
    spans: Sequence[Span]
    inputs: frozenset[Input] = FEEDS[2]
    path: Path = Path("stream")

    def frames(self) -> Iterator[Frame]:
        """The frames, with no other inputs than `inputs`."""
        absent = {} if "skeleton" in self.inputs else {"joints": None, "confidence": None}
        for frame in self.held:
            people = tuple(replace(person, **absent) for person in frame.people)
            yield replace(frame, people=people, depth=frame.depth if "depth" in self.inputs else None)

    def at_rate(self, rate: float) -> Stream:
        """The same stream from a slower sensor."""
        return replace(self, held=[self.held[int(i)] for i in np.arange(0, len(self.held), RATE / rate)])


def utd_stream(subject: int, take: int, place=lambda frames: frames) -> Stream:
    """One take of all 27 actions in random order, 1.2 s apart. Whoever sits down stands up next.

    The clips are joined by plain cuts, so the person jumps by a few centimetres before each action.
    """
    order = np.random.default_rng([subject, take]).permutation(np.arange(1, 28)).tolist()
    order.remove(STAND_UP)
    order.insert(order.index(SIT_DOWN) + 1, STAND_UP)
    pieces = []
    for action in order:
        clip = list(paired("utd-mhad", f"a{action}_s{subject}_t{take}").frames())
        pieces.append(list(place([*(clip[i] for i in BEFORE), *clip, *(clip[i] for i in AFTER)])))
    spans = [
        Span((end - len(piece) + len(BEFORE)) / RATE, (end - len(AFTER) - 1) / RATE, f"a{action:02}")
        for action, piece, end in zip(order, pieces, accumulate(map(len, pieces)), strict=True)
    ]
    frames = (frame for piece in pieces for frame in piece)
    return Stream([replace(frame, time=i / RATE) for i, frame in enumerate(frames)], spans)


def count(tally: Tally, stream: Stream, model: Model) -> None:
    """Run a stream through the engine, with the body tracker off."""
    messages = detect_messages(stream, model, Config(track=False))
    events = [(message.time, message.label) for message in messages if isinstance(message, Action)]
    tally.add(stream.spans, events, stream.held[-1].time)


def report(title: str, tally: Tally) -> None:
    """Print a row."""
    print(
        f"{title}: F1 {tally.f1:.3f}, precision {tally.precision:.3f}, recall {tally.recall:.3f}, "
        f"delay {tally.median_delay:.2f} s, {tally.actions.total()} actions",
        flush=True,
    )


def classify(model: Model, clips: Sequence[Example]) -> None:
    """Print the accuracy on cut clips from each feed. A clip in which a feed has nobody counts as wrong."""
    for feed in FEEDS:
        right = sum(
            model.labels[model.classify(clip.track.only(feed)).argmax()] == clip.spans[0].label
            for clip in clips
            if feed & clip.track.inputs
        )
        print(f"clips, {inputs_key(feed)}: {100 * right / len(clips):.1f}% of {len(clips)}", flush=True)


@cache
def utd_model() -> Model:
    """Trained on the odd subjects' clips, with depth for those that have it."""
    both = paired_clips("utd-mhad")
    stems = {clip.name for clip in both}
    others = [clip for clip in utd_mhad() if clip.name.rpartition("_")[0] not in stems]
    return train(split(both + others)[0])


def utd() -> None:
    """UTD-MHAD: subjects 2, 4 and 6, as cut clips and as six uncut streams."""
    model = utd_model()
    classify(model, split(paired_clips("utd-mhad"))[1])
    tallies = {trial: Tally() for trial in [(feed, RATE) for feed in FEEDS] + [(DEPTH, 8)]}
    for subject, take in np.ndindex(3, 2):
        stream = utd_stream(2 * subject + 2, take + 1)
        for (feed, rate), tally in tallies.items():
            count(tally, replace(stream.at_rate(rate), inputs=feed), model)
    for (feed, rate), tally in tallies.items():
        report(f"streams, {inputs_key(feed)}, {rate} Hz", tally)


def untaught() -> None:
    """A model that reads only depth and knows every third action of UTD-MHAD, on one stream of each test subject."""
    taught = {f"a{action:02}" for action in range(1, 28, 3)}
    clips = [clip for clip in split(paired_clips("utd-mhad"))[0] if clip.spans[0].label in taught]
    model, tally = train([replace(clip, track=clip.track.only(DEPTH)) for clip in clips]), Tally()
    for subject in (2, 4, 6):
        count(tally, replace(utd_stream(subject, 1), inputs=DEPTH), model)
    others = [label for label in tally.actions if label not in taught]
    refused, total = (
        sum(tally.pairs[label, BACKGROUND] for label in others),
        sum(map(tally.actions.get, others)),
    )
    print(f"named {tally.hits.total()} of {tally.actions.total() - total}, refused {refused} of {total}")


def room() -> None:
    """One of those streams in a simulated room, as raw 640x480 depth in which the person has to be found."""
    renderer = Renderer(SENSORS["kinect1"], Room.random(0), Camera(1.0, 0.0, 0.0))
    placed = utd_stream(2, 1, lambda frames: (frame for frame, _ in place_in_room(frames, renderer)))
    for title, stream in (("as recorded", utd_stream(2, 1)), ("in a room", placed)):
        count(tally := Tally(), replace(stream, inputs=DEPTH), utd_model())
        report(title, tally)


def msr() -> None:
    """MSR-Action3D: all 20 classes, on the 557 clips that skeleton papers use."""
    usual = (data_folder("msr-action3d") / "usual_557.txt").read_text().split()
    training, test = split(clip for clip in paired_clips("msr-action3d") if clip.name in usual)
    classify(train(training), test)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (utd, untaught, room, msr)}
    for title in sys.argv[1:] or tables:
        print(f"\n{tables[title].__doc__}", flush=True)
        tables[title]()
