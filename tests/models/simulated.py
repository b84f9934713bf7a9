"""Training data and streams from the simulated performer."""

from kinact.client import Action
from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import Span, labels_path, write_labels
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from kinact.models.engine import Engine
from kinact.models.track import read_tracks
from kinact.models.training.examples import Example


def track_of(script, seed=0):
    return read_tracks(Performance(script, seed).frames(), frozenset({"skeleton"}))[0]


def clips(actions, count):
    """`count` clips of each action, each by another person."""
    return [
        Example.clip(f"{action}-{seed}", track_of([action], seed), action, str(seed))
        for action in actions
        for seed in range(count)
    ]


def frames_of(track):
    return [
        Frame(float(time), (Person(1, joints),))
        for time, joints in zip(track.times, track.joints, strict=True)
    ]


def streamed(descriptor, times, observations):
    """A descriptor's vectors, made frame by frame."""
    stream = descriptor.stream()
    pushed = (stream.push(*moment) for moment in zip(times, observations, strict=True))
    return [descriptor.vectors([(stream, news)])[0] for news in pushed if news is not None]


def messages(model, frames, kind, **options):
    engine = Engine(model, wants=lambda _: True, **options)
    return [
        message for message in [*engine.process_all(frames), *engine.reset()] if isinstance(message, kind)
    ]


def actions(model, frames, sensitivity=0.5):
    return messages(model, frames, Action, sensitivity=sensitivity)


def labels(model, frames, sensitivity=0.5):
    return [action.label for action in actions(model, frames, sensitivity)]


def write_clips(folder, names, count):
    """`names` maps each label to the simulator's action."""
    for label, action in names.items():
        (folder / label).mkdir(parents=True)
        for seed in range(count):
            write_recording(folder / label / f"s{seed + 1}.csv", Performance([action], seed).frames())
    return folder


def write_stream(path, script, seed, names=None):
    performance = Performance(script, seed)
    path.parent.mkdir(exist_ok=True)
    write_recording(path, performance.frames())
    spans = [Span(s.start, s.end, (names or {}).get(s.label, s.label)) for s in performance.spans]
    write_labels(labels_path(path), spans)
    return path
