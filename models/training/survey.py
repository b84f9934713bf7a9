"""Finds the recordings in the folders given to `train` and `evaluate`, and what each one is labelled as."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions, Recording, distinct_recordings
from kinact.drivers.formats.datasets.catalogue import label_public_files, public_set
from kinact.drivers.formats.label_names import is_labels, labels_path
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import BACKGROUND, check_label, label_key, read_labels
from kinact.drivers.formats.options import DEFAULTS
from kinact.drivers.formats.recording import reading
from kinact.drivers.formats.registry import is_depth_folder
from kinact.drivers.frame import Input
from kinact.models.training.uncut import are_uncut

log = logging.getLogger(__name__)

#: Finds who performs in a file's name: `s01`, `p7`, `subject_3`, `person-ana`, `user12`.
PERSON_PATTERN = r"(?<![a-z0-9])(?:(?:subject|person|user)[-_ ]?([^\W_]+)|[sp](\d+)(?![a-z0-9]))"
#: The folders in which public sets come, or into which they are split. Any other folder names a label.
SET_FOLDER = re.compile(
    r".*(skeleton|depth|joints|msr|utd|precog|kinect|florence|kinder|published).*"
    r"|data|train(ing)?|test(ing)?|val(idation)?|(s|p|subject)[-_ ]?\d+",
    re.IGNORECASE,
)
#: More remarks than this are only counted.
MAX_REMARKS = 10
ANY_INPUT: tuple[Input, ...] = ("skeleton", "depth")


@dataclass
class Survey:
    """What some folders hold. Each recording is labelled, unlabelled, faulty, or a copy that has a remark."""

    labelled: list[Labelled] = field(default_factory=list)
    #: Recordings that teach nothing yet: they have no label file, and are no clip in a label's folder.
    unlabelled: list[Path] = field(default_factory=list)
    #: Recordings whose label file or folder name is wrong, each with the error's message.
    faults: dict[Path, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def find_labelled(
    paths: Sequence[Path],
    options: ReadOptions,
    pattern: str | None = None,
    inputs: Collection[Input] = ANY_INPUT,
) -> list[Labelled]:
    """The labelled recordings of a `survey`. Its faults are errors, and what it passes over is logged."""
    found = survey(paths, options, pattern, inputs)
    if found.faults:
        raise KinactError(next(iter(found.faults.values())))
    if needed := [path for path in found.unlabelled if path in paths or not found.labelled]:
        with reading(needed[0]):
            needed[0].stat()
        raise KinactError(
            f"{needed[0]} has no label. Put a clip of one action in a folder named after its label, "
            f"DATA/<label>/, and name DATA; or list a stream's actions in {labels_path(needed[0]).name} "
            "(start,end,label)."
        )
    if not found.labelled:
        raise KinactError(
            f"{', '.join(map(str, paths))} holds no labelled recordings. Expected clips as "
            "DATA/<label>/<recording>, or recordings with a <stem>.labels.csv beside each."
        )
    passed = [f"{path} has no labels yet; passed over." for path in found.unlabelled]
    for remarks in (passed, found.remarks):
        for remark in remarks[:MAX_REMARKS]:
            log.warning("%s", remark)
        if remarks[MAX_REMARKS:]:
            log.warning("There are %d more such remarks.", len(remarks) - MAX_REMARKS)
    return found.labelled


def survey(
    paths: Sequence[Path],
    options: ReadOptions = DEFAULTS,
    pattern: str | None = None,
    inputs: Collection[Input] = ANY_INPUT,
) -> Survey:
    """Sort recordings into clips `DATA/<label>/<recording>`, streams with a label file and public sets' files.

    `pattern` finds who performs in a name. Where a take is there in several forms, `inputs` says which serve.
    """
    try:
        naming = re.compile(pattern or PERSON_PATTERN, re.IGNORECASE)
    except re.error as error:
        raise KinactError(f"{pattern!r} is not a regular expression: {error}.") from error
    found, public = Survey(), []
    roots = [path for path in paths if path.is_dir() and not is_depth_folder(path)]
    singles = [path for path in paths if path not in roots and not is_labels(path)]
    seen: set[Path] = set()
    for root, named in (*((root, [root]) for root in roots), (None, singles)):
        listed = distinct_recordings(named, options)
        folders = {path: _label_folder(root, path) for path in listed if path.resolve() not in seen}
        seen.update(map(Path.resolve, listed))
        theirs = _public_files(folders, alone=root is not None)
        public += theirs
        _sort({path: folders[path] for path in sorted(folders.keys() - theirs)}, options, found)
        found.remarks += _orphans(listed) if root else ()
    own = _without_conversions(found.labelled, options, inputs, found.remarks)
    try:
        published = label_public_files(public, options, inputs)
    except KinactError as error:
        published, found.faults = [], found.faults | dict.fromkeys(public, str(error))
    found.unlabelled += () if published or found.faults else public
    found.labelled = [
        replace(item, person=_person(item.path, naming)) if pattern or item.person is None else item
        for item in _spelled_alike(own + published, found.remarks)
    ]
    return found


def respelled(item: Labelled, labels: Iterable[str]) -> Labelled:
    """The item with each label spelled as it is among `labels`, if that is only another spelling."""
    exact = set(labels)
    spellings = {_key(label): label for label in exact}

    def spelled(label: str) -> str:
        return label if label in exact else spellings.get(_key(label), label)

    spans = tuple(span._replace(label=spelled(span.label)) for span in item.spans)
    return replace(item, label=item.label and spelled(item.label), spans=spans)


def _key(label: str) -> str:
    """What `Sit down`, `sit_down` and `sitDown` have in common."""
    return re.sub(r"(?<=[^\W\d_])[-_ ]+(?=[^\W\d_])", "", label_key(label))


def _label_folder(root: Path | None, path: Path) -> Path | None:
    return None if root is None or path.parent == root else root / path.relative_to(root).parts[0]


def _public_files(folders: dict[Path, Path | None], alone: bool) -> list[Path]:
    """The files that their set labels. With `alone`, one that lies among the user's own examples is not."""
    public, own = [], False
    for path, folder in folders.items():
        named, has_labels = public_set(path) is not None, labels_path(path).exists()
        if named and not has_labels and (folder is None or SET_FOLDER.fullmatch(folder.name)):
            public.append(path)
        elif has_labels:
            own |= not named
        elif folder is not None:
            own |= folder.name.lower() != BACKGROUND
    return [] if own and alone else public


def _sort(folders: dict[Path, Path | None], options: ReadOptions, found: Survey) -> None:
    clips: dict[Path, list[Path]] = defaultdict(list)
    streams: dict[Path | None, list[Labelled]] = defaultdict(list)
    for path, folder in folders.items():
        if (labels := labels_path(path)).exists():
            try:
                spans = tuple(span for span in read_labels(labels, options) if span.label != BACKGROUND)
                streams[folder].append(Labelled(path, None, spans))
            except KinactError as error:
                found.faults[path] = str(error)
        elif folder is None:
            found.unlabelled.append(path)
        else:
            clips[folder].append(path)
    items = [item for group in streams.values() for item in group]
    for folder, paths in clips.items():
        name = _key(folder.name.strip())
        used = {_key(label) for item in streams[folder] for label in item.labels}
        # Beside streams of other labels, as in `sessions/`, a recording is one that is yet to be labelled.
        beside_streams = used and name not in used and len(streams[folder]) >= len(paths)
        if name != BACKGROUND and (beside_streams or are_uncut(paths, options)):
            found.unlabelled += paths
            continue
        try:
            items += [Labelled(path, check_label(folder.name)) for path in paths]
        except KinactError as error:
            found.faults |= dict.fromkeys(paths, f"{folder}: {error}")
    found.labelled += sorted(items, key=lambda item: item.path)


def _orphans(recordings: Sequence[Path]) -> list[str]:
    used = {str(labels_path(path)).lower() for path in recordings}
    return [
        f"{path} belongs to no recording; passed over. Name it <recording's stem>.labels.csv."
        for folder in dict.fromkeys(path.parent for path in recordings)
        for path in sorted(folder.iterdir())
        if is_labels(path) and not path.name.startswith((".", "~$"))
        if str(path).lower() not in used
    ]


def _without_conversions(
    items: list[Labelled], options: ReadOptions, inputs: Collection[Input], remarks: list[str]
) -> list[Labelled]:
    """Of `take.csv` and its conversion `take.mcap`, only the one that holds more."""
    stems: dict[tuple[Path, str], list[Labelled]] = defaultdict(list)
    for item in items:
        stems[item.path.parent, item.path.name if item.path.is_dir() else item.path.stem].append(item)
    copies = set()
    for group in (group for group in stems.values() if len(group) > 1):
        try:
            best, *others = sorted(
                (item.open(options) for item in group),
                key=lambda r: (
                    -len(r.inputs.intersection(inputs)),
                    "depth" not in r.inputs,
                    r.path.suffix != ".mcap",
                ),
            )
            for other in (other for other in others if _same_take(best, other)):
                copies.add(other.path)
                remarks.append(f"{other.path} is the same take as {best.path.name}; it counts once.")
        except KinactError:  # Whoever reads it as an example reports that.
            continue
    return [item for item in items if item.path not in copies]


def _same_take(one: Recording, other: Recording) -> bool:
    if not math.isclose(one.duration, other.duration, abs_tol=0.1):
        return False
    if not all("skeleton" in recording.inputs for recording in (one, other)):
        return True
    first, second = (
        next((p.joints for frame in recording.frames() for p in frame.people if p.joints is not None), 0)
        for recording in (one, other)
    )
    return np.allclose(first, second, atol=1e-3, rtol=0, equal_nan=True)


def _spelled_alike(items: list[Labelled], remarks: list[str]) -> list[Labelled]:
    """One spelling for each label: the commoner one, or else the one in lower case."""
    counts = Counter(label for item in items for label in item.labels)
    chosen: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (counts[label], label), reverse=True):
        if (usual := chosen.setdefault(_key(label), label)) != label:
            remarks.append(f"{label!r} and {usual!r} are taken as one label, {usual!r}.")
    return items if len(chosen) == len(counts) else [respelled(item, chosen.values()) for item in items]


def _person(path: Path, naming: re.Pattern[str]) -> str | None:
    """The last match in the file's name, or else in its folder's."""
    for name in (path.stem, path.parent.name):
        if matches := list(naming.finditer(name)):
            return matches[-1].group(matches[-1].lastindex or 0).lower().lstrip("0") or "0"
    return None
