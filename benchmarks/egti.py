"""E-GTI on cut clips, beside the paper's figures: python -m benchmarks.egti [TABLE...]

TABLE is levels, splits, gestures, order or robustness; the default is all of them, in a few minutes.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.datasets import ACTION_SETS, numbers
from benchmarks.egti_damage import DAMAGE
from kinact.drivers.formats import open_recording
from kinact.drivers.frame import Frame
from kinact.models.descriptors.egti.bag_of_words import SVM_COST
from kinact.models.descriptors.egti.clips import LEVELS, WORDS, hierarchy, level_descriptors, level_gtis
from kinact.models.descriptors.egti.cloud import person_cloud
from kinact.models.descriptors.egti.projection import clip_maps
from kinact.models.descriptors.egti.radon import describe
from kinact.models.descriptors.egti.words import SHARPNESS, Vocabulary
from kinact.models.training.mlp import fit_linear

ODD = (1, 3, 5, 7, 9)
PLAIN, HEADLINE = (0,), (20, 30)
#: So sharp that only the nearest word gets a vote, as in the paper.
ONE_VOTE = 1e6
#: The paper's accuracies for each choice of levels, on MSR-Action3D and on MSRGesture3D.
PAPER = {PLAIN: (95.7, 96.4), HEADLINE: (97.2, 98.2), LEVELS: (94.1, 98.8)}

type Described = dict[int, NDArray]


class Clip(NamedTuple):
    """A clip's class, its subject, and the descriptors of each of its levels."""

    label: int
    subject: int
    levels: Described


def clouds_of(frames: Iterable[Frame]) -> list[NDArray]:
    """The performer's clouds, without the frames that are empty."""
    clouds = (person_cloud(frame, person) for frame in frames for person in frame.people)
    return [cloud for cloud in clouds if cloud is not None]


def described(maps: NDArray, levels: Sequence[int] = PLAIN + LEVELS) -> Described:
    """The descriptors of a clip's maps, by level."""
    return dict(zip(levels, level_descriptors(maps, levels), strict=True))


def action_files() -> list[tuple[Path, int, int]]:
    """MSR-Action3D's 567 depth files, with their classes, from 0, and their subjects."""
    paths = sorted((data_folder("msr-action3d") / "depth").glob("*.mat"))
    return [(path, numbers(path.stem)[0] - 1, numbers(path.stem)[1]) for path in paths]


@cache
def action_maps() -> list[tuple[int, int, NDArray]]:
    """The class, the subject and the maps of each clip of MSR-Action3D."""
    return [(*who, clip_maps(clouds_of(open_recording(path).frames()))) for path, *who in action_files()]


@cache
def actions() -> list[Clip]:
    """MSR-Action3D."""
    return [Clip(label, subject, described(maps)) for label, subject, maps in action_maps()]


class Classifier:
    """The `egti` recipe's vocabulary, and its SVM on any of the levels that the vocabulary was made for."""

    def __init__(self, clips: Sequence[Clip], levels: Sequence[int]) -> None:
        descriptors = np.concatenate([clip.levels[level] for clip in clips for level in levels])
        self._vocabulary = Vocabulary.fit(descriptors, WORDS, np.random.default_rng(0))
        self._clips = clips

    def trained(
        self, levels: Sequence[int], inverse_temperature: float = SHARPNESS
    ) -> Callable[[Described], int]:
        """A function from a clip's descriptors to its class."""

        def vector(clip: Described) -> NDArray:
            return hierarchy([clip[level] for level in levels], self._vocabulary, inverse_temperature)

        labels = np.array([clip.label for clip in self._clips])
        vectors = np.array([vector(clip.levels) for clip in self._clips])
        svm = fit_linear(vectors, labels, labels.max() + 1, SVM_COST)
        return lambda clip: int(svm.logits(vector(clip)).argmax())


type Setting = tuple[tuple[int, ...], float]


def accuracies(
    clips: Sequence[Clip], splits: Iterable[Sequence[int]], settings: Sequence[Setting]
) -> NDArray:
    """The percentages (splits, settings) of right answers. A split lists the subjects to train on."""
    table = []
    for subjects in splits:
        training = [clip for clip in clips if clip.subject in subjects]
        test = [clip for clip in clips if clip.subject not in subjects]
        classifier = cache(lambda levels, training=training: Classifier(training, levels))
        names = (
            classifier(PLAIN if levels == PLAIN else LEVELS).trained(levels, inverse_temperature)
            for levels, inverse_temperature in settings
        )
        table.append([100 * np.mean([name(clip.levels) == clip.label for clip in test]) for name in names])
    return np.array(table)


def leaving_one_out(clips: Sequence[Clip], settings: Sequence[Setting]) -> NDArray:
    """The percentage of all clips that each setting gets right when their subject is left out."""
    subjects, counts = np.unique([clip.subject for clip in clips], return_counts=True)
    table = accuracies(clips, [np.setdiff1d(subjects, out) for out in subjects], settings)
    return np.average(table, axis=0, weights=counts)


_SETTINGS = [(levels, SHARPNESS) for levels in PAPER]


def levels() -> None:
    """The paper's split, over all 20 classes and as the mean of the three action sets."""
    whole = accuracies(actions(), [ODD], _SETTINGS + [(levels, ONE_VOTE) for levels in PAPER]).reshape(2, -1)
    subsets = [[clip for clip in actions() if clip.label + 1 in members] for members in ACTION_SETS.values()]
    sets = np.mean([accuracies(subset, [ODD], _SETTINGS)[0] for subset in subsets], axis=0)
    for (chosen, paper), shared, one, mean in zip(PAPER.items(), *whole, sets, strict=True):
        print(f"{chosen}: {shared:.1f}, AS1-3 {mean:.1f}, with one vote {one:.1f} (paper {paper[0]})")


def splits() -> None:
    """Ten random ways of training on five subjects."""
    chosen = np.random.default_rng(0).permutation(list(combinations(range(1, 11), 5)))[:10]
    for levels, column in zip(PAPER, accuracies(actions(), chosen, _SETTINGS).T, strict=True):
        print(f"{levels}: {column.mean():.1f} +- {column.std(ddof=1):.1f}")


def gestures() -> None:
    """MSRGesture3D, leaving one subject out."""
    clips = []
    for path in sorted(data_folder("msr-gesture3d").glob("*.mat")):
        subject, number = numbers(path.stem)
        maps = clip_maps(clouds_of(open_recording(path).frames()))
        clips.append(Clip((number - 1) // 3, subject, described(maps)))
    for (levels, paper), accuracy in zip(PAPER.items(), leaving_one_out(clips, _SETTINGS), strict=True):
        print(f"{levels}: {accuracy:.1f} (paper {paper[1]})")


def order() -> None:
    """Bags of GBIs and of GTIs, on the clips as they are and with each reversed clip in a class of its own."""
    for name, image, paper in (("GBI", np.abs, (90.3, 38.6)), ("GTI", np.positive, (95.7, 71.4))):
        clips = [
            Clip(label + 20 * (way < 0), subject, {0: describe(image(level_gtis(maps[::way], PLAIN)[0]))})
            for way in (1, -1)
            for label, subject, maps in action_maps()
        ]
        forward, both = (
            accuracies(some, [ODD], _SETTINGS[:1])[0, 0] for some in (clips[: len(clips) // 2], clips)
        )
        print(f"{name}: {forward:.1f} (paper {paper[0]}), with reversed clips {both:.1f} (paper {paper[1]})")


def robustness() -> None:
    """Trained on the odd subjects' clean clips, tested on the even ones' damaged clips."""
    training = [clip for clip in actions() if clip.subject in ODD]
    names = [Classifier(training, levels).trained(levels) for levels in (PLAIN, LEVELS)]
    rng, right = np.random.default_rng(0), []
    for path, label, subject in action_files():
        if subject not in ODD:
            frames = list(open_recording(path).frames())
            damaged = (described(clip_maps(clouds_of(damage(frames, rng)))) for damage, _ in DAMAGE.values())
            right.append([[name(clip) == label for name in names] for clip in damaged])
    for (title, (_, paper)), (plain, full) in zip(DAMAGE.items(), 100 * np.mean(right, axis=0), strict=True):
        print(f"{title}: bag of GTIs {plain:.1f}, all levels {full:.1f} (paper {paper})")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (levels, splits, gestures, order, robustness)}
    for title in sys.argv[1:] or tables:
        print(f"\n{tables[title].__doc__}", flush=True)
        tables[title]()
