"""The 3DMTG paper's tables, and with `--tune` the search that settled what the paper leaves open."""

import argparse
import itertools
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from benchmarks import data_folder, datasets
from kinact.models.descriptors.mtg import camera_frame
from kinact.models.training.examples import Example
from kinact.models.training.mlp import fit_linear

#: Florence3D has no hip centre; its spine is nearest.
FLORENCE_HIP = 2
ODD = (1, 3, 5, 7, 9)


class Described(NamedTuple):
    """A set's vectors, with the action, subject and take of each."""

    x: np.ndarray
    action: np.ndarray
    subject: np.ndarray
    take: np.ndarray


def numbered(examples: list[Example], clean: Callable = camera_frame.cleaned, **settings) -> Described:
    x = np.array([camera_frame.describe(clean(example.track.joints), **settings) for example in examples])
    return Described(x, *np.array([datasets.numbers(example.name)[:3] for example in examples]).T)


def florence(clean: Callable = camera_frame.cleaned, **settings) -> Described:
    clips, actions, subjects = datasets.florence()
    x = np.array([camera_frame.describe(clean(clip), FLORENCE_HIP, **settings) for clip in clips])
    return Described(x, actions, subjects, np.zeros(len(x)))


def accuracy(
    data: Described, train: np.ndarray, test: np.ndarray, cost: float = camera_frame.SVM_COST
) -> float:
    """In percent."""
    svm = fit_linear(data.x[train], data.action[train], data.action.max() + 1, cost)
    return 100 * float(np.mean(svm.logits(data.x[test]).argmax(axis=1) == data.action[test]))


def by_action_set(data: Described, train: np.ndarray) -> list[float]:
    within = [np.isin(data.action, actions) for actions in datasets.ACTION_SETS.values()]
    return [accuracy(data, train & chosen, ~train & chosen) for chosen in within]


def tables() -> None:
    data = numbered(datasets.msr_action3d())

    def row(name: str, published: float, splits: Iterable[np.ndarray]) -> None:
        sets = np.mean([by_action_set(data, train) for train in splits], axis=0)
        print(f"{name:34} paper {published}  ours {sets.mean():.1f}  (AS1-3: {np.round(sets, 1)})")

    row("Test One", 95.5, (data.take == take for take in (1, 2, 3)))
    row("Test Two", 98.5, (data.take != take for take in (1, 2, 3)))
    row("Cross subject, 1 3 5 7 9 training", 94.4, [np.isin(data.subject, ODD)])
    row("Cross subject, 1 to 5 training", 92.7, [data.subject <= 5])
    data = florence()
    splits = loadmat(data_folder("florence3d") / "tr_te_splits.mat")["tr_subjects"]
    scores = [accuracy(data, np.isin(data.subject, split), ~np.isin(data.subject, split)) for split in splits]
    print(f"{'Florence3D, ten splits':34} paper 91.3  ours {np.mean(scores):.1f}")


def cross_validated(data: Described, costs: Iterable[float]) -> list[float]:
    """Each pair of odd subjects against the other odd ones. No even subject is looked at."""
    odd = np.isin(data.subject, ODD)
    # The SVM needs only the vectors' dot products, and is quicker with as few columns as there are clips.
    data = Described(np.linalg.qr(data.x[odd].T, "r").T, *(column[odd] for column in data[1:]))
    tests = [np.isin(data.subject, pair) for pair in itertools.combinations(np.unique(data.subject), 2)]
    return [np.mean([accuracy(data, ~test, test, cost) for test in tests]) for cost in costs]


def tune() -> None:
    """The clip's length is left alone: 10 and 20 samples differ by less than the noise."""
    costs = (1, 10)
    cleaners = {
        "none": lambda joints: joints,
        "median 3": partial(median_filter, size=(3, 1, 1), mode="nearest"),
        "Gaussian 0.7": partial(camera_frame.cleaned, frames=0.7),
        "Gaussian 1": partial(camera_frame.cleaned, frames=1),
        "quadratic 7": partial(savgol_filter, window_length=7, polyorder=2, axis=0, mode="nearest"),
    }
    sets = partial(numbered, datasets.msr_action3d()), partial(numbered, datasets.utd_mhad()), florence
    print(f"cleaning, weight: MSR-Action3D, UTD-MHAD, Florence3D and their mean, at C = {costs}")
    for name, weight in itertools.product(cleaners, (0.7, 1, 1.5)):
        scores = [cross_validated(data(clean=cleaners[name], weight=weight), costs) for data in sets]
        print(name, weight, *np.round(scores, 1), np.round(np.mean(scores, axis=0), 1), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    tune() if parser.parse_args().tune else tables()
