"""The public skeleton data sets as training examples. docs/data-sets.md credits them."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from joblib import Memory

from benchmarks import data_folder
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.datasets.catalogue import FLORENCE_LABELS
from kinact.drivers.formats.datasets.loading import labelled_files, load_dataset
from kinact.drivers.formats.labels import Span
from kinact.models.track import read_tracks
from kinact.models.training.examples import Example, read_clip, stream_examples

SKELETON = frozenset({"skeleton"})
#: MSR-Action3D's three action sets.
ACTION_SETS = {
    "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
    "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
    "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
}

#: Parsing MSRC-12 takes a while. Delete this folder after changing a reader.
cached = Memory(Path(__file__).parent.parent / ".benchmark_cache", verbose=0).cache


def numbers(name: str) -> list[int]:
    """The numbers in a file's name."""
    return [int(number) for number in re.findall(r"\d+", name)]


def split(
    examples: Iterable[Example], training: Iterable[int] | None = None
) -> tuple[list[Example], list[Example]]:
    """The examples of the training subjects, by default the odd ones, and those of the others."""
    chosen = set(range(1, 100, 2) if training is None else training)
    parts: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        parts[int(example.person) not in chosen].append(example)
    return parts


STREAM_SETS = ("precog", "utkinect", "msrc12")


@cached
def stream_files(name: str) -> list[tuple[Path, int, list[Span]]]:
    """Each file of one of `STREAM_SETS`, with its subject and all of its true actions."""
    return [
        (item.path, int(item.person), list(item.spans)) for item in labelled_files(name, data_folder(name))
    ]


@cached
def streams(name: str) -> list[Example]:
    """One of `STREAM_SETS`, with an example for each stretch of unbroken tracking."""
    return [
        example
        for path, subject, spans in stream_files(name)
        for example in stream_examples(
            path.stem, read_tracks(open_recording(path).frames(), SKELETON), spans, str(subject)
        )
    ]


def _clips(name: str, numbered: bool) -> list[Example]:
    examples = []
    for item in labelled_files(name, data_folder(name)):
        label = f"a{numbers(item.path.stem)[0]:02}" if numbered else item.label
        if track := read_clip(item.open(), SKELETON):
            examples.append(Example.clip(item.path.stem, track, label, item.person))
    return examples


@cached
def msr_action3d() -> list[Example]:
    """The 557 clips that skeleton papers use, labelled `a01` to `a20`."""
    return _clips("msr-action3d", numbered=True)


@cached
def utd_mhad() -> list[Example]:
    """All 861 skeleton clips, labelled `a01` to `a27`."""
    return _clips("utd-mhad", numbered=True)


@cached
def kinder_gator() -> list[Example]:
    """Five adults' 58 motions, labelled with the instruction that they were given."""
    return _clips("kinder-gator", numbered=False)


def florence() -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Florence3D's clips (T, 15, 3) in our axes, their classes and their subjects."""
    data = load_dataset("florence3d", data_folder("florence3d"))
    return data.clips, np.array([FLORENCE_LABELS.index(label) for label in data.labels]), data.subjects
