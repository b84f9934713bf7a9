"""The body tracker against the Kinect SDK: `python -m benchmarks.tracker --help`."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.compositing import place_in_room, shift_into_room
from benchmarks.datasets import numbers
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Recognition
from benchmarks.yardstick.starter import label_mean, named
from benchmarks.yardstick.trials import Trial, percent
from kinact.drivers import skeleton as sk
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.formats.pairs import UTD_LAG
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.render import Renderer
from kinact.drivers.simulator.room import Camera, Room
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.perception.pipeline import Perception
from kinact.models.perception.pose import BodyTracker
from kinact.models.perception.pose.network import WEIGHTS, Network
from kinact.models.track import Track
from kinact.models.training.examples import Example
from kinact.models.training.fit import train
from tools.starter_data import LABELS, SOURCES, relabelled
from tools.train_starter import starter_examples, train_starter
from tools.train_tracker.footage import SUBJECTS, Take, skeletons, takes

#: The UTD-MHAD subjects who are measured on.
TESTED = (5, 6)
#: Millimetres in a unit of MSR-Action3D's depth: the slope of its skeletons' distances against its pixels.
MSR_UNIT = 5
HANDS = [sk.HAND_LEFT, sk.HAND_RIGHT]
#: Other sensors and places for UTD-MHAD's people: the sensor, the camera, and metres aside and away.
ROOMS = (
    ("kinect1", Camera(0.8, -2), 0.5, 3.6),
    ("kinect1", Camera(1.9, 18, 2), -0.5, 3.0),
    ("kinect2", Camera(1.2, 3), 0.3, 2.0),
    ("realsense", Camera(1.2, 3), 0.3, 2.0),
    ("realsense", Camera(1.2, 3), -0.4, 3.2),
)

Weights = Annotated[Path, typer.Option(help="Other weights than the shipped ones.")]
app = typer.Typer(add_completion=False)


@dataclass(frozen=True)
class Comparison:
    """One clip's skeletons (T, 20, 3) from the SDK and from the tracker, which has NaN where it gave none."""

    action: int
    subject: int
    times: NDArray
    sdk: NDArray
    tracked: NDArray

    def example(self, tracked: bool) -> Example:
        found = np.isfinite(self.tracked[:, 0, 0]) | (not tracked)
        track = Track(self.times[found], (self.tracked if tracked else self.sdk)[found])
        return Example.clip(f"subject {self.subject}", track, f"a{self.action:02}", str(self.subject))


def follow(frames: Iterable[Frame], weights: Path) -> Iterator[tuple[NDArray, NDArray]]:
    """The joints and confidences of each frame's largest person, or NaN."""
    tracker, nothing = BodyTracker(Network.load(weights)), np.full((sk.JOINTS, 3), np.nan, np.float32)
    for frame in frames:
        mask = max((person.mask for person in frame.people), key=lambda m: m.pixels.sum(), default=None)
        skeletons = tracker.update(frame.depth, frame.intrinsics, {1: mask} if mask else {}, frame.time)
        yield skeletons.get(1, (nothing, nothing[:, 0]))


def compare(take: Take, lag: int, weights: Path = WEIGHTS) -> Comparison:
    tracked = np.array([joints for joints, _ in follow(take.frames, weights)])[lag:][: len(take.joints)]
    times = np.array([frame.time for frame in take.frames[: len(tracked)]])
    return Comparison(take.action, take.subject, times, take.joints[: len(tracked)], tracked)


def msr_takes(every: int = 1) -> Iterator[Take]:
    """The usual MSR-Action3D clips in millimetres, less those whose skeletons have gaps or another length."""
    folder = data_folder("msr-action3d")
    for stem in (folder / "usual_557.txt").read_text().split()[::every]:
        joints = skeletons(folder / "skeleton" / f"{stem}_skeleton3D.txt")
        frames = [
            replace(frame, depth=frame.depth * MSR_UNIT, intrinsics=replace(frame.intrinsics, metric=True))
            for frame in open_recording(folder / "depth" / f"{stem}_sdepth.mat").frames()
        ]
        if len(frames) == len(joints):
            yield Take(*numbers(stem)[:2], frames, joints)


def in_room(take: Take, number: int) -> Take:
    """The take in one of `ROOMS`, with the people finder's masks."""
    sensor, camera, x, z = ROOMS[number % len(ROOMS)]
    renderer, perception = Renderer(SENSORS[sensor], Room.random(number), camera), Perception(track=False)
    frames = [perception.process(frame) for frame, _ in place_in_room(take.frames, renderer, x, z)]
    joints = camera.from_room(take.joints + shift_into_room(take.frames[0], x, z))
    return replace(take, frames=frames, joints=joints)


def errors_row(name: str, clips: list[Comparison]) -> str:
    errors = np.concatenate([np.linalg.norm(clip.tracked - clip.sdk, axis=-1) for clip in clips]) * 100
    found = np.isfinite(errors).all(axis=1)
    errors = errors[found]
    return (
        f"| {name} | {len(clips)} | {found.mean():.1%} | {errors.mean():.1f} | {errors[:, HANDS].mean():.1f} "
        f"| {(errors < 10).mean():.1%} |"
    )


def steadiness(clips: list[Comparison]) -> str:
    """Tremble: second differences in the first third of a second. Delay: how far hands trail along their path."""
    ours, theirs = (
        np.nanmean([np.linalg.norm(np.diff(joints[:10], 2, axis=0), axis=-1) for joints in side]) * 1000
        for side in ([clip.tracked for clip in clips], [clip.sdk for clip in clips])
    )
    speeds = np.concatenate([np.gradient(clip.sdk[:, HANDS], clip.times, axis=0) for clip in clips])
    behind = np.concatenate([(clip.sdk - clip.tracked)[:, HANDS] for clip in clips])
    delay = np.nanmean(behind * speeds) / np.mean(speeds**2) * 1000
    return f"Tremble {ours:.1f} mm (the SDK's {theirs:.1f} mm); hands trail the SDK's by {delay:.0f} ms."


@app.command()
def joints(weights: Weights = WEIGHTS) -> None:
    """Distances from the SDK's joints, and steadiness."""
    print("| Depth | Clips | Frames with a skeleton | Mean, cm | Hands, cm | Within 10 cm |")
    print("|---|---|---|---|---|---|")
    filmed, staged = [], defaultdict(list)
    for index, take in enumerate(takes(TESTED)):
        filmed.append(compare(take, UTD_LAG, weights))
        if index % 7 == 0:
            sensor, *_, away = ROOMS[index // 7 % len(ROOMS)]
            staged[f"{sensor} at {away} m"].append(compare(in_room(take, index // 7), UTD_LAG, weights))
    print(errors_row("UTD-MHAD", filmed))
    for name, clips in staged.items():
        print(errors_row(f"UTD-MHAD in rooms, {name}", clips))
    print(errors_row("MSR-Action3D", [compare(take, 0, weights) for take in msr_takes(every=5)]))
    print(steadiness(filmed))


def recognition_row(name: str, training: list[Comparison], test: list[Comparison]) -> str:
    models = [train([clip.example(tracked) for clip in training], effort=0.3) for tracked in (False, True)]
    cells = []
    for model, tracked in ((models[0], False), (models[1], True), (models[0], True)):
        examples = [clip.example(tracked) for clip in test]
        right = [model.labels[model.classify(one.track).argmax()] == one.spans[0].label for one in examples]
        cells.append(f"{np.mean(right):.1%}")
    return f"| {name} | {len(test)} | {' | '.join(cells)} |"


@app.command()
def recognition(weights: Weights = WEIGHTS) -> None:
    """Accuracy on cut clips, by the skeletons that the classifier is trained and tested on."""
    logging.disable(logging.WARNING)  # training's remarks on single clips
    print("| Set | Test clips | SDK, SDK | Tracked, tracked | SDK, tracked |\n|---|---|---|---|---|")
    for name, source, lag, tested in (
        ("UTD-MHAD", takes(SUBJECTS), UTD_LAG, TESTED),
        ("MSR-Action3D", msr_takes(), 0, range(2, 11, 2)),
    ):
        clips = [compare(take, lag, weights) for take in source]
        training, test = (
            [clip for clip in clips if (clip.subject in tested) == side] for side in (False, True)
        )
        print(recognition_row(name, training, test), flush=True)


@app.command()
def starter(weights: Weights = WEIGHTS) -> None:
    """MSR-Action3D's actions, named once and alone by a starter model trained without them, from either skeleton."""
    logging.disable(logging.WARNING)
    name = "msr-action3d"
    detect = Recognition(
        train_starter(starter_examples(e for other in SOURCES if other != name for e in relabelled(other)), 4)
    )
    verdicts = defaultdict(list), defaultdict(list)
    for take in msr_takes():
        label = LABELS[name].get(f"a{take.action:02}", BACKGROUND)
        clip = compare(take, 0, weights) if label != BACKGROUND else None
        for tracked, by_label in enumerate(verdicts) if clip else ():
            trial = Trial.of(Example.clip(name, clip.example(bool(tracked)).track, label))
            by_label[label] += [verdict for _, verdict in named(detect, trial)]
    heading("Starter labels in MSR-Action3D", "Label", "SDK", "Tracked")
    for label in sorted(verdicts[0]):
        row(label, *(percent(by_label[label]) for by_label in verdicts))
    row("Mean over labels", *map(label_mean, verdicts))


if __name__ == "__main__":
    app()
