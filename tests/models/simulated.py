"""Training data and streams from the simulated performer."""

from kinact.drivers.formats import write_recording
from kinact.drivers.formats.labels import Span, labels_path, write_labels
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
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


def decisions(model, frames, sensitivity=0.5):
    recogniser = model.recogniser(sensitivity)
    made = ((frame.time, recogniser.update(frame, person)) for frame in frames for person in frame.people)
    return [(time, decision) for time, decision in made if decision]


def actions(model, frames, sensitivity=0.5):
    return [decision.action for _, decision in decisions(model, frames, sensitivity) if decision.action]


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
