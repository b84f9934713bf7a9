"""The 3DMTG paper's tables, and with `--tune` the search that settled what the paper leaves open."""

import argparse
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from benchmarks import data_folder, datasets
from kinact.models.skeleton import paper
from kinact.models.training.learner import fit_linear

#: Florence3D has no hip centre; its spine is nearest.
FLORENCE_HIP = 2
ODD = (1, 3, 5, 7, 9)


class Described(NamedTuple):
    """A set's vectors, with the action, subject and take of each."""

    x: np.ndarray
    action: np.ndarray
    subject: np.ndarray
    take: np.ndarray


def msr(**settings) -> Described:
    examples = datasets.msr_action3d()
    x = np.array([paper.describe(example.track.joints, **settings) for example in examples])
    return Described(x, *np.array([datasets.numbers(example.name)[:3] for example in examples]).T)


def florence(**settings) -> Described:
    clips, actions, subjects = datasets.florence()
    x = np.array([paper.describe(clip, FLORENCE_HIP, **settings) for clip in clips])
    return Described(x, actions, subjects, np.zeros(len(x)))


def accuracy(data: Described, train: np.ndarray, test: np.ndarray, cost: float = paper.SVM_COST) -> float:
    """In percent."""
    svm = fit_linear(data.x[train], data.action[train], data.action.max() + 1, cost)
    return 100 * float(np.mean(svm.logits(data.x[test]).argmax(axis=1) == data.action[test]))


def by_action_set(data: Described, train: np.ndarray) -> list[float]:
    within = [np.isin(data.action, actions) for actions in datasets.ACTION_SETS.values()]
    return [accuracy(data, train & chosen, ~train & chosen) for chosen in within]


def tables() -> None:
    data = msr()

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


def cross_validated(describe: Callable[..., Described], costs: Iterable[float], **settings) -> list[float]:
    """Each odd subject against the other odd ones. No even subject is looked at."""
    data = describe(**settings)
    odd = np.isin(data.subject, ODD)
    # The SVM needs only the vectors' dot products, and is quicker with as few columns as there are clips.
    data = Described(np.linalg.qr(data.x[odd].T, "r").T, *(column[odd] for column in data[1:]))
    return [
        np.mean([accuracy(data, data.subject != s, data.subject == s, cost) for s in ODD])
        for cost in costs
    ]


def tune() -> None:
    costs = (1, 10, 100)
    print(f"length weight smoothing: MSR-Action3D and Florence3D at C = {costs}")
    for length, weight, smoothing in itertools.product((10, 20), (0.7, 1, 1.5, 2.2), (0, 1, 2)):
        scores = [
            cross_validated(data, costs, length=length, weight=weight, smoothing=smoothing)
            for data in (msr, florence)
        ]
        print(
            length, weight, smoothing, *np.round(scores, 1), np.round(np.mean(scores, axis=0), 1), flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    tune() if parser.parse_args().tune else tables()
