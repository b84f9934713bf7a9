"""The peers, given kinact's training scenes, targets, calibration and spotter."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket, MultiRocket
from numpy.typing import NDArray

from benchmarks.datasets import SKELETON
from benchmarks.yardstick.classifiers import Classifier, NearestNeighbour, Rocket
from benchmarks.yardstick.methods import Method
from benchmarks.yardstick.trials import Detector, Event
from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg.body import facing
from kinact.models.descriptors.mtg.bones import to_bones
from kinact.models.recognition.model import Gesture
from kinact.models.track import Track, interpolate
from kinact.models.training import calibration
from kinact.models.training.dataset import Choices, prepare
from kinact.models.training.examples import Example
from kinact.models.training.fit import SHARES, usual_effort
from kinact.models.training.ordinary import OrdinaryMotion
from kinact.models.training.sampling import DENSITIES, gather_windows
from kinact.models.training.splits import Part, split_for_validation
from kinact.models.training.synthesis import Scene, Synthesiser
from kinact.models.training.targets import targets
from kinact.models.training.validation import trial_scenes

#: A window has this many samples, so many ticks apart: 2.1 s. A clip is resampled to `CLIP_SAMPLES`.
SAMPLES, STEP, CLIP_SAMPLES = 22, 3, 40
#: The ticks between decisions. The spotter gets the last decision's scores on every tick.
STRIDE = 3
#: Training windows for each action that is taught, and the least and most of them.
WINDOWS_EACH, WINDOWS = 150, (3000, 15_000)
TRIAL_TICKS = 24_000
#: Their classifiers cannot learn from a window that has a choice of right answers.
ONE_ANSWER = (*DENSITIES[:2], 0.0)
#: MultiRocket's kernels for windows. They give 10,000 features, as many as MiniRocket's; clips get the default.
WINDOW_KERNELS = 1250


def series(joints: NDArray) -> NDArray:
    """Joints (T, 20, 3) as channels (60, T): from the hip centre, in body sizes and the body's mean heading.

    The hip centre's own channels hold how far it is from where it ends.
    """
    centred = joints - joints[:, :1]
    size = np.linalg.norm(to_bones(joints)[:, s.SPINE :], axis=-1).sum(axis=1).mean() / 4
    centred[:, 0] = joints[:, 0] - joints[-1, 0]
    return (centred @ facing(joints.mean(axis=0)) / size).reshape(len(joints), -1).T.astype(np.float32)


class FixedWindow:
    """What `gather_windows` needs of a descriptor."""

    window_share = 0.08

    def windows(self, track: Track, at: NDArray) -> NDArray:
        ago = STEP * np.arange(SAMPLES)[::-1]
        return np.array([series(track.skeleton[np.maximum(tick - ago, 0)]).ravel() for tick in at])


def logits_at_ticks(classifier: Classifier, track: Track) -> NDArray:
    """Logits (ticks, classes) for a track on the grid of ticks."""
    windows = FixedWindow().windows(track, np.arange(0, len(track.times), STRIDE))
    logits = classifier.logits(windows.reshape(len(windows), -1, SAMPLES))
    return logits.repeat(STRIDE, axis=0)[: len(track.times)]


def calibrate(
    classifier: Classifier, scenes: list[Scene], gestures: Sequence[Gesture], unseen: bool
) -> tuple[float, float]:
    """The factor on the logits, and the threshold."""
    logits = [logits_at_ticks(classifier, scene.track) for scene in scenes]
    wanted = np.concatenate([targets(track.times, marks, len(gestures)) for track, marks in scenes])
    sample, classes = calibration.evidence(wanted)
    factor = calibration.inverse_temperature(np.concatenate(logits)[sample], classes)
    trials = [calibration.Trial(factor * x, scene.marks) for x, scene in zip(logits, scenes, strict=True)]
    return factor, calibration.choose_threshold(trials, gestures, unseen)


class Peer(Method):
    """Trained as kinact is: first without some held-out examples, on which it is calibrated, then with all."""

    @abstractmethod
    def classifier(self, for_clips: bool = False) -> Classifier: ...

    def train(self, examples: Sequence[Example]) -> Detector:
        rng, dataset = np.random.default_rng(0), prepare(examples, Choices())
        gestures, classifier = dataset.gestures, self.classifier()
        split = split_for_validation(
            examples, dataset, SKELETON, OrdinaryMotion.load(), usual_effort(len(dataset.clips)), rng
        )
        budget = self.effort * np.clip(WINDOWS_EACH * len(dataset.clips), *WINDOWS)

        def learn(part: Part, share: float) -> None:
            count, synthesiser = int(share * budget), Synthesiser(part.dataset, SKELETON, part.negatives, rng)
            x, y = gather_windows(
                FixedWindow(), synthesiser, len(gestures), count, rng, lambda _: None, ONE_ANSWER
            )
            classifier.learn(x.reshape(count, -1, SAMPLES), y.argmax(axis=1))

        learn(split.training, 1 - SHARES[-1])
        held_out = Synthesiser(split.validation.dataset, SKELETON, split.validation.negatives, rng)
        scenes = trial_scenes(held_out, split.unseen, TRIAL_TICKS, rng)
        factor, threshold = calibrate(classifier, scenes, gestures, split.unseen)
        learn(split.last, SHARES[-1])

        def detect(track: Track) -> list[Event]:
            events = calibration.spot(
                factor * logits_at_ticks(classifier, track.on_ticks()), gestures, threshold
            )
            return [(track.times[0] + time, gestures[label].label) for time, label, _ in events]

        return detect

    def name_clips(self, examples: Sequence[Example], clips: Sequence[Track]) -> list[str]:
        def resampled(tracks: Sequence[Track]) -> NDArray:
            moments = (np.linspace(0, len(track.times) - 1, CLIP_SAMPLES) for track in tracks)
            return np.array(
                [series(interpolate(t.skeleton, at)) for t, at in zip(tracks, moments, strict=True)]
            )

        labels, y = np.unique([example.spans[0].label for example in examples], return_inverse=True)
        taught = resampled([example.track for example in examples])
        return labels[self.classifier(for_clips=True).name(taught, y, resampled(clips))].tolist()


class Mini(Peer):
    name = "MiniRocket"

    def classifier(self, for_clips: bool = False) -> Classifier:
        return Rocket(MiniRocket(random_state=0))


class Multi(Peer):
    name = "MultiRocket"

    def classifier(self, for_clips: bool = False) -> Classifier:
        return Rocket(MultiRocket(random_state=0, **({} if for_clips else {"n_kernels": WINDOW_KERNELS})))


class Dtw(Peer):
    name = "DTW"

    def classifier(self, for_clips: bool = False) -> Classifier:
        return NearestNeighbour(shortlist=100) if for_clips else NearestNeighbour()


PEERS: dict[str, type[Peer]] = {"minirocket": Mini, "multirocket": Multi, "dtw": Dtw}
