"""Public data sets as lists of clips."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.errors import InputError
from kinact.drivers.files import as_path, is_absent
from kinact.drivers.formats.datasets.catalogue import PUBLIC_SETS, label_public_files
from kinact.drivers.formats.datasets.florence import read_florence
from kinact.drivers.formats.discovery import distinct_recordings
from kinact.drivers.formats.label_names import labels_path
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import BACKGROUND, read_labels
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, reading
from kinact.drivers.frame import Input
from kinact.drivers.joint_arrays import fill_gaps

#: The sets that are read from kinact's own layout, `<activity>/s<subject>_<take>.csv`.
CONVERTED_SETS = ("kard", "msr-daily", "n-ucla", "smartfall", "ui-prmd", "walking")
_SINGLY = ReadOptions(pair=False)


@dataclass(frozen=True)
class ClipSet:
    """N clips of one action each, with the `labels` (N,), `subjects` (N,) and `names` that go with them.

    A skeleton clip is float32 (T, 20, 3) in metres, or (T, 15, 3) in Florence3D, and has no missing joint. A
    depth clip is uint16 (T, H, W), with 0 wherever the person is not. `fps` is their frame rate.
    """

    clips: list[NDArray] = field(repr=False)
    labels: NDArray[np.str_] = field(repr=False)
    subjects: NDArray[np.int64] = field(repr=False)
    names: list[str] = field(repr=False)
    fps: float

    def __len__(self) -> int:
        return len(self.clips)

    def __repr__(self) -> str:
        return f"<ClipSet: {len(self)} clips, {len(set(self.labels))} labels, {len(set(self.subjects))} subjects>"


def load_dataset(
    name: str,
    folder: str | os.PathLike[str],
    input: Input = "skeleton",
    *,
    subjects: Collection[int] | None = None,
) -> ClipSet:
    """The clips of the public set `name`, such as "msr-action3d", from its own folder.

    The actions of uncut streams are cut out, and clips in which nobody is seen are left out. `input` is
    "skeleton" or "depth". `subjects` loads only those people, which saves memory for depth.
    """
    names = sorted((*PUBLIC_SETS, *CONVERTED_SETS))
    if name not in names:
        raise InputError(f"There is no data set {name!r}. Choose from: {', '.join(names)}.")
    if input not in ("skeleton", "depth"):
        raise InputError(f'input must be "skeleton" or "depth", not {input!r}.')
    root = as_path(folder)
    with reading(root):
        absent = is_absent(root)
    if absent or not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the one that holds {name}; see docs/data-sets.md.")
    items = labelled_files(name, root, input, subjects)
    fps = PUBLIC_SETS[name].fps if name in PUBLIC_SETS else DEFAULT_FPS
    rows = [(*clip, int(str(item.person))) for item in items for clip in _clips(item, input, fps)]
    if not rows:
        who = "" if subjects is None else f" by the subjects {list(subjects)}"
        raise InputError(
            f"{root} holds no labelled files of {name}{who}. docs/data-sets.md lists their names."
        )
    clips, titles, labels, people = zip(*rows, strict=True)
    return ClipSet(list(clips), np.array(labels), np.array(people), list(titles), fps)


def labelled_files(
    name: str, folder: Path, input: Input = "skeleton", subjects: Collection[int] | None = None
) -> list[Labelled]:
    """A set's recordings of one input, by their names. `folder` may also be the one above the set's own."""
    folder = folder / name if (folder / name).is_dir() else folder
    paths = distinct_recordings([folder], _SINGLY)
    if name in PUBLIC_SETS:
        items = label_public_files(filter(PUBLIC_SETS[name].match, paths), _SINGLY, [input])
    else:
        items = [item for path in paths if path.parent != folder for item in _converted(path)]
    return [item for item in items if subjects is None or int(str(item.person)) in subjects]


def _converted(path: Path) -> Iterator[Labelled]:
    if subject := re.match(r"s(\d+)_", path.name):
        person = str(int(subject[1]))
        if (labels := labels_path(path)).exists():
            yield Labelled(path, None, tuple(s for s in read_labels(labels) if s.label != BACKGROUND), person)
        else:
            yield Labelled(path, path.parent.name, (), person)


def _clips(item: Labelled, input: Input, fps: float) -> Iterator[tuple[NDArray, str, str]]:
    """Each clip in a recording, with its name and its label."""
    recording = item.open(_SINGLY)
    if input not in recording.inputs:
        (other,) = recording.inputs
        raise InputError(f'{item.path.parent} holds no {input} clips. Pass input="{other}".')
    if item.index is not None:
        yield read_florence(item.path)[item.index].joints.copy(), f"{item.index + 1:03}", str(item.label)
        return
    arrays = recording.arrays(depth=input == "depth")
    name = (
        item.path.stem
        if item.path.parent.name not in item.labels
        else f"{item.path.parent.name}/{item.path.stem}"
    )
    if arrays.depth is not None and arrays.depth.any():
        yield arrays.depth, name, str(item.label)
    if arrays.joints is None:
        return
    if item.label is not None and len(clip := fill_gaps(arrays.joints)) > 1:
        yield clip, name, item.label
    for span in item.spans:
        within = (span.start - 1e-6 <= arrays.times) & (arrays.times <= span.end + 1e-6)
        clip = _evenly(arrays.times[within], arrays.joints[within], fps)
        if len(clip) > 1:
            yield clip, f"{name} at {span.start:.1f} s", span.label


def _evenly(times: NDArray, joints: NDArray, fps: float) -> NDArray[np.float32]:
    """The tracked frames, resampled at `fps`: UTKinect's come at uneven steps, and some twice."""
    tracked = np.isfinite(joints).all(axis=2).any(axis=1)
    times, first = np.unique(times[tracked], return_index=True)
    if len(times) < 2:
        return joints[:0]
    columns = fill_gaps(joints[tracked][first]).reshape(len(times), -1).T
    ticks = np.linspace(times[0], times[-1], round((times[-1] - times[0]) * fps) + 1)
    return np.stack([np.interp(ticks, times, column) for column in columns], 1, dtype=np.float32).reshape(
        len(ticks), -1, 3
    )
