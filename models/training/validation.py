"""Tries branches in training on held-out clips and streams, and calibrates them by the result."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers.frame import Input
from kinact.models.evaluation.events import GRACE
from kinact.models.recognition.model import inputs_key
from kinact.models.track import RATE, Track
from kinact.models.training import calibration
from kinact.models.training.dataset import Dataset
from kinact.models.training.synthesis import Scene, Synthesiser
from kinact.models.training.targets import SKIP, targets
from kinact.models.training.trainer import Head, Progress, Trainer

#: With this many actions in unseen uncut recordings, no made-up scene is needed.
ENOUGH_ACTIONS = 50
#: The most clips to try.
MAX_CLIPS = 300


def trial_scenes(synthesiser: Synthesiser, unseen: bool, ticks: int, rng: Generator) -> list[Scene]:
    """About `ticks` of streams: the recordings as they are, if they are `unseen`, and made-up scenes.

    Clips alone show too little that should not fire, so they get only half of the time.
    """
    uncut = {take.source for take in synthesiser.takes}
    real = [(take.track, take.marks) for take in synthesiser.takes]
    real += [(clip.track, (clip.mark,)) for clip in synthesiser.clips if clip.source not in uncut]
    scenes: list[Scene] = []
    reserve = 0 if uncut else ticks // 2
    for index in rng.permutation(len(real)).tolist() if unseen else ():
        if ticks > reserve:
            track, marks = real[index]
            start = track.times[0]
            seconds = min(track.times[-1] - start + GRACE, ticks / RATE)
            played = track.only(synthesiser.inputs).sample(start + np.arange(0, seconds, 1 / RATE))
            scenes.append(
                Scene(played, tuple(mark.shifted(-start) for mark in marks if mark.ripe < start + seconds))
            )
            ticks -= len(played.times)
    actions = sum(mark.label != SKIP for scene in scenes for mark in scene.marks)
    ticks = 0 if uncut and actions >= ENOUGH_ACTIONS else max(ticks, (ENOUGH_ACTIONS - actions) * RATE)
    while ticks > 0:
        scenes.append(synthesiser.scene())
        ticks -= len(scenes[-1].track.times)
    return scenes


class Validation:
    """`unseen` is false if `dataset` is the one that was taught, so that only its variations are new."""

    def __init__(
        self, dataset: Dataset, unseen: bool, negatives: Sequence[Track], ticks: int, rng: Generator
    ) -> None:
        self._dataset, self._unseen, self._negatives, self._ticks, self._rng = (
            dataset,
            unseen,
            negatives,
            ticks,
            rng,
        )

    def calibrate(self, trainers: list[Trainer], progress: Progress) -> dict[str, float]:
        """Set each head's temperature and weight. Returns the threshold of each combination of inputs."""
        groups = [[trainer] for trainer in trainers] + [trainers] * (len(trainers) > 1)
        thresholds = {}
        progress("Choosing thresholds", 0)
        for group in groups:
            inputs = frozenset[Input]().union(*(trainer.inputs for trainer in group))
            synthesiser = Synthesiser(self._dataset, inputs, self._negatives, self._rng)
            if synthesiser.clips and self._unseen:
                _try_clips(group, synthesiser)
            threshold = (
                self._try_streams(group, synthesiser) if synthesiser.clips else calibration.USUAL_THRESHOLD
            )
            thresholds[inputs_key(inputs)] = threshold
            progress("Choosing thresholds", 1 / len(groups))
        return thresholds

    def score_calibration(
        self, trainers: list[Trainer], thresholds: Mapping[str, float]
    ) -> tuple[float, float]:
        """`calibration.platt` for the finished networks, on new variations of the examples and the negatives."""
        group = [trainer for trainer in trainers if "skeleton" in trainer.inputs] or trainers
        synthesiser = Synthesiser(self._dataset, group[0].inputs, self._negatives, self._rng)
        if not synthesiser.clips:
            return calibration.USUAL_CALIBRATION
        scenes, (logits,) = self._played(group, synthesiser, unseen=False)
        threshold = thresholds[inputs_key(group[0].inputs)]
        return calibration.platt(
            calibration.judge(_trials(scenes, logits), self._dataset.gestures, threshold)[1]
        )

    def _try_streams(self, group: list[Trainer], synthesiser: Synthesiser) -> float:
        scenes, logits = self._played(group, synthesiser, self._unseen)
        gestures = self._dataset.gestures
        wanted = np.concatenate([targets(track.times, marks, len(gestures)) for track, marks in scenes])
        sample, classes = calibration.evidence(wanted)
        factors = _tune(
            [trainer.windows for trainer in group], [values[sample] for values in logits], classes
        )
        trials = _trials(scenes, np.tensordot(factors, logits, 1))
        return calibration.choose_threshold(trials, gestures, self._unseen)

    def _played(
        self, group: list[Trainer], synthesiser: Synthesiser, unseen: bool
    ) -> tuple[list[Scene], list[NDArray]]:
        """Trial scenes, and each trainer's logits for all of their ticks."""
        inputs = synthesiser.inputs
        scenes = trial_scenes(synthesiser, unseen, self._ticks // (3 if "depth" in inputs else 1), self._rng)
        logits = []
        for trainer in group:
            network, describe = trainer.windows.network, trainer.descriptor.windows
            logits.append(
                np.concatenate([network.logits(describe(t, np.arange(len(t.times)))) for t, _ in scenes])
            )
        return scenes, logits


def _trials(scenes: list[Scene], logits: NDArray) -> list[calibration.Trial]:
    streams = np.split(logits, np.cumsum([len(track.times) for track, _ in scenes])[:-1])
    return [calibration.Trial(values, scene.marks) for values, scene in zip(streams, scenes, strict=True)]


def _try_clips(group: list[Trainer], synthesiser: Synthesiser) -> None:
    clips = synthesiser.clips[:: len(synthesiser.clips) // MAX_CLIPS + 1]
    logits = [
        s.clips.network.logits(np.array([s.descriptor.clip(clip.track) for clip in clips])) for s in group
    ]
    _tune([trainer.clips for trainer in group], logits, np.array([clip.mark.label for clip in clips]))


def _tune(heads: list[Head], logits: list[NDArray], classes: NDArray) -> list[float]:
    """Calibrate one head, or weigh two calibrated ones. Returns the factors that this puts on `logits`."""
    if len(heads) == 1:
        factor = calibration.inverse_temperature(logits[0], classes)
        heads[0].inverse_temperature *= factor
        return [factor]
    share = calibration.fusion_share(logits[0], logits[1], classes)
    heads[0].weight, heads[1].weight = share, 1 - share
    return [share, 1 - share]
