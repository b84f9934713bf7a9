"""Tries branches in training on held-out clips and streams, and calibrates them by the result."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.frame import Input
from kinact.models.events import GRACE
from kinact.models.model import inputs_key
from kinact.models.track import RATE, Track
from kinact.models.training import calibration
from kinact.models.training.lesson import Lesson
from kinact.models.training.scenes import Director, Scene
from kinact.models.training.student import Head, Progress, Student
from kinact.models.training.timing import SKIP, targets

#: With this many actions in unseen uncut recordings, no made-up scene is needed.
ENOUGH_ACTIONS = 50
#: The most clips to try.
MAX_CLIPS = 300


def trial_scenes(
    director: Director, inputs: frozenset[Input], unseen: bool, ticks: int, rng: Generator
) -> list[Scene]:
    """About `ticks` of streams: the recordings as they are, if they are `unseen`, and made-up scenes.

    Clips alone show too little that should not fire, so they get only half of the time.
    """
    uncut = {take.source for take in director.takes}
    real = [(take.track, take.marks) for take in director.takes]
    real += [(clip.track, (clip.mark,)) for clip in director.clips if clip.source not in uncut]
    scenes: list[Scene] = []
    reserve = 0 if uncut else ticks // 2
    for index in rng.permutation(len(real)).tolist() if unseen else ():
        if ticks > reserve:
            track, marks = real[index]
            start = track.times[0]
            seconds = min(track.times[-1] - start + GRACE, ticks / RATE)
            played = track.only(inputs).sample(start + np.arange(0, seconds, 1 / RATE))
            scenes.append(
                Scene(played, tuple(mark.shifted(-start) for mark in marks if mark.ripe < start + seconds))
            )
            ticks -= len(played.times)
    actions = sum(mark.label != SKIP for scene in scenes for mark in scene.marks)
    ticks = 0 if uncut and actions >= ENOUGH_ACTIONS else max(ticks, (ENOUGH_ACTIONS - actions) * RATE)
    while ticks > 0:
        scenes.append(director.scene())
        ticks -= len(scenes[-1].track.times)
    return scenes


class Exam:
    """`unseen` is false if `lesson` is the one that was taught, so that only its variations are new."""

    def __init__(
        self, lesson: Lesson, unseen: bool, decoys: Sequence[Track], ticks: int, rng: Generator
    ) -> None:
        self._lesson, self._unseen, self._decoys, self._ticks, self._rng = lesson, unseen, decoys, ticks, rng

    def calibrate(self, students: list[Student], progress: Progress) -> dict[str, float]:
        """Set each head's sharpness and weight. Returns the threshold of each combination of inputs."""
        groups = [[student] for student in students] + [students] * (len(students) > 1)
        thresholds = {}
        progress("Choosing thresholds", 0)
        for group in groups:
            inputs = frozenset[Input]().union(*(student.inputs for student in group))
            director = Director(self._lesson, inputs, self._decoys, self._rng)
            if director.clips and self._unseen:
                _try_clips(group, director)
            threshold = (
                self._try_streams(group, director, inputs) if director.clips else calibration.USUAL_THRESHOLD
            )
            thresholds[inputs_key(inputs)] = threshold
            progress("Choosing thresholds", 1 / len(groups))
        return thresholds

    def _try_streams(self, group: list[Student], director: Director, inputs: frozenset[Input]) -> float:
        ticks = self._ticks // 3 if "depth" in inputs else self._ticks
        scenes = trial_scenes(director, inputs, self._unseen, ticks, self._rng)
        gestures = self._lesson.gestures
        wanted = np.concatenate([targets(track.times, marks, len(gestures)) for track, marks in scenes])
        logits = []
        for student in group:
            network, describe = student.windows.network, student.descriptor.windows
            logits.append(
                np.concatenate([network.logits(describe(t, np.arange(len(t.times)))) for t, _ in scenes])
            )
        sample, classes = calibration.evidence(wanted)
        factors = _tune(
            [student.windows for student in group], [values[sample] for values in logits], classes
        )
        streams = np.split(
            np.tensordot(factors, logits, 1), np.cumsum([len(t.times) for t, _ in scenes])[:-1]
        )
        trials = [
            calibration.Trial(values, scene.marks) for values, scene in zip(streams, scenes, strict=True)
        ]
        return calibration.choose_threshold(trials, [gesture.lead for gesture in gestures], self._unseen)


def _try_clips(group: list[Student], director: Director) -> None:
    clips = director.clips[:: len(director.clips) // MAX_CLIPS + 1]
    logits = [
        s.clips.network.logits(np.array([s.descriptor.clip(clip.track) for clip in clips])) for s in group
    ]
    _tune([student.clips for student in group], logits, np.array([clip.mark.label for clip in clips]))


def _tune(heads: list[Head], logits: list[NDArray], classes: NDArray) -> list[float]:
    """Calibrate one head, or weigh two calibrated ones. Returns the factors that this puts on `logits`."""
    if len(heads) == 1:
        factor = calibration.sharpness(logits[0], classes)
        heads[0].sharpness *= factor
        return [factor]
    share = calibration.fusion_share(logits[0], logits[1], classes)
    heads[0].weight, heads[1].weight = share, 1 - share
    return [share, 1 - share]
