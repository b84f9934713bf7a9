"""The public skeleton data sets as training examples. docs/data-sets.md credits them."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from joblib import Memory

from benchmarks import data_folder
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import Span
from kinact.models.track import read_tracks
from kinact.models.training.examples import Example, read_clip, stream_examples

SKELETON = frozenset({"skeleton"})
PRECOG_LABELS = (
    "none", "right_punch", "left_punch", "front_right_kick", "front_left_kick",
    "side_right_kick", "side_left_kick", "back_fist", "elbow_strike",
)  # fmt: skip
MSRC12_LABELS = (
    "lift_arms", "duck", "push_right", "goggles", "wind_up", "shoot",
    "bow", "throw", "had_enough", "change_weapon", "beat_both", "kick",
)  # fmt: skip
FLORENCE_LABELS = ("wave", "drink", "phone", "clap", "tie_lace", "sit_down", "stand_up", "read_watch", "bow")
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


def precog_spans(path: Path) -> list[Span]:
    """The runs of one label in a PRECOG file's last column, at 30 rows a second."""
    labels = np.array(
        [int(line.rsplit(";", 1)[1]) for line in path.read_text().splitlines()[1:] if line.strip()]
    )
    runs = pairwise(np.flatnonzero(np.diff(labels, prepend=-1, append=-1)).tolist())
    return [Span(a / 30, (b - 1) / 30, PRECOG_LABELS[labels[a]]) for a, b in runs if labels[a]]


def utkinect_spans(path: Path) -> list[Span]:
    """A UTKinect file's actions, from the corrected label list, at 60 frame numbers a second."""
    first = int(path.read_text().split(maxsplit=1)[0])
    lines = [line.strip() for line in (path.parent / "actionLabel_modified.txt").read_text().splitlines()]
    top = lines.index(path.stem.removeprefix("joints_"))
    rows = [line.replace(":", " ").split() for line in lines[top + 1 : top + 11]]
    return sorted(
        Span((float(a) - first) / 60, (float(b) - first) / 60, name) for name, a, b in rows if a != "NaN"
    )


def msrc12_spans(path: Path) -> list[Span]:
    """An MSRC-12 file's actions. Its `.sep` file counts rows from 1, after the leading untracked ones."""
    if not path.with_suffix(".sep").exists():
        return []
    frames = list(open_recording(path).frames())
    times = [frame.time for frame in frames[next(i for i, frame in enumerate(frames) if frame.people) :]]
    rows = np.loadtxt(path.with_suffix(".sep"), ndmin=2).astype(int).clip(1, len(times)) - 1
    return [Span(times[a], times[b], MSRC12_LABELS[numbers(path.stem)[2] - 1]) for a, b in rows]


#: For each set of uncut streams: its folder, its files, their actions, and which number names the subject.
_STREAMS = {
    "precog": ("Seq*.csv", precog_spans, 1),
    "utkinect": ("joints_*.txt", utkinect_spans, 0),
    "msrc12": ("P*.csv", msrc12_spans, 3),
}
STREAM_SETS = tuple(_STREAMS)


@cached
def stream_files(name: str) -> list[tuple[Path, int, list[Span]]]:
    """Each file of one of `STREAM_SETS`, with its subject and all of its true actions."""
    pattern, spans_of, subject = _STREAMS[name]
    files = [
        (path, numbers(path.stem)[subject], spans_of(path))
        for path in sorted(data_folder(name).glob(pattern))
    ]
    return [file for file in files if file[2]]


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


def _clips(files: Iterable[tuple[Path, str, int]]) -> list[Example]:
    tracks = ((path, read_clip(open_recording(path), SKELETON), *rest) for path, *rest in files)
    return [
        Example.clip(path.stem, track, label, str(subject)) for path, track, label, subject in tracks if track
    ]


def _numbered(paths: Iterable[Path]) -> list[Example]:
    return _clips((path, f"a{numbers(path.stem)[0]:02}", numbers(path.stem)[1]) for path in sorted(paths))


@cached
def msr_action3d() -> list[Example]:
    """The 557 clips that skeleton papers use, labelled `a01` to `a20`."""
    folder = data_folder("msr-action3d")
    return _numbered(
        folder / "skeleton" / f"{stem}_skeleton3D.txt"
        for stem in (folder / "usual_557.txt").read_text().split()
    )


@cached
def utd_mhad() -> list[Example]:
    """All 861 skeleton clips, labelled `a01` to `a27`."""
    return _numbered((data_folder("utd-mhad") / "skeleton").glob("*.mat"))


@cached
def kinder_gator() -> list[Example]:
    """Five adults' 58 motions, labelled with the instruction that they were given."""
    names = {
        path: re.fullmatch(r"POSE-p(\d+)_\d+-(.*?)-+\d+", path.stem)
        for path in sorted(data_folder("kinder-gator").glob("*.csv"))
    }
    return _clips((path, name[2].lower(), int(name[1])) for path, name in names.items())


def florence() -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Florence3D's clips (T, 15, 3) in our axes, their classes and their subjects."""
    from scipy.io import loadmat

    rows = loadmat(data_folder("florence3d") / "skeletal_data.mat", simplify_cells=True)["skeletal_data"]
    clips = [row["original_skeletal_data"].transpose(2, 1, 0)[..., [0, 2, 1]] for row in rows]
    return clips, np.array([row["action"] for row in rows]) - 1, np.array([row["subject"] for row in rows])
