"""The public data sets whose files say their labels in their own way. docs/data-sets.md credits them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.datasets import intervals
from kinact.drivers.formats.datasets.florence import FLORENCE_FPS, read_florence
from kinact.drivers.formats.datasets.skeleton_text import MSR_FPS
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import Span, check_label
from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, NO_FRAMES, reading
from kinact.drivers.formats.registry import open_recording
from kinact.drivers.frame import Input

MSR_ACTION3D_LABELS = (
    "high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch", "high_throw", "draw_x",
    "draw_tick", "draw_circle", "hand_clap", "two_hand_wave", "side_boxing", "bend", "forward_kick",
    "side_kick", "jogging", "tennis_swing", "tennis_serve", "golf_swing", "pick_up_and_throw",
)  # fmt: skip
UTD_MHAD_LABELS = (
    "swipe_left", "swipe_right", "wave", "clap", "throw", "cross_arms", "basketball_shot", "draw_x",
    "circle_clockwise", "circle_anticlockwise", "draw_triangle", "bowling", "boxing", "baseball_swing",
    "tennis_swing", "arm_curl", "tennis_serve", "push", "knock", "catch", "pick_up_and_throw", "jog", "walk",
    "stand_up", "sit_down", "lunge", "squat",
)  # fmt: skip
MSRC12_LABELS = (
    "lift_arms", "duck", "push_right", "goggles", "wind_up", "shoot",
    "bow", "throw", "had_enough", "change_weapon", "beat_both", "kick",
)  # fmt: skip
FLORENCE_LABELS = ("wave", "drink", "phone", "clap", "tie_lace", "sit_down", "stand_up", "read_watch", "bow")
#: The skeleton clips of MSR-Action3D that papers use. The other ten are too damaged.
MSR_USUAL = "usual_557.txt"

type Labeller = Callable[[Path, re.Match[str], ReadOptions], Sequence[Labelled]]


@dataclass(frozen=True)
class PublicSet:
    """`pattern` matches the names of its files. Its group `take` is what a skeleton and a depth file share,
    `depth` matches only in the latter, and `subject` is the performer's number.
    """

    pattern: str
    label: Labeller
    fps: float = DEFAULT_FPS

    def match(self, path: Path) -> re.Match[str] | None:
        """How the file's name fits, if it does."""
        return re.fullmatch(self.pattern, path.name)


def _clip(path: Path, name: re.Match[str], label: str) -> list[Labelled]:
    return [Labelled(path, label, (), str(int(name["subject"])))]


def _stream(path: Path, name: re.Match[str], spans: list[Span]) -> list[Labelled]:
    return [Labelled(path, None, tuple(spans), str(int(name["subject"])))] if spans else []


def _numbered(labels: Sequence[str], path: Path, name: re.Match[str], _: ReadOptions) -> list[Labelled]:
    return _clip(path, name, labels[int(name["action"]) - 1])


def _msr_action3d(path: Path, name: re.Match[str], options: ReadOptions) -> list[Labelled]:
    lists = (folder / MSR_USUAL for folder in path.absolute().parents[:2])
    usual = next((file.read_text(errors="replace") for file in lists if file.is_file()), None)
    damaged = not name["depth"] and usual is not None and name["take"] not in usual
    return [] if damaged else _numbered(MSR_ACTION3D_LABELS, path, name, options)


def _msr_gesture3d(path: Path, name: re.Match[str], options: ReadOptions) -> list[Labelled]:
    try:
        open_recording(path, options)
    except KinactError as error:
        if str(error.__cause__) != NO_FRAMES:  # The set was published with three empty files.
            raise
        return []
    return _clip(path, name, f"sign{(int(name['number']) + 2) // 3:02}")


def _florence(path: Path, name: re.Match[str], _: ReadOptions) -> list[Labelled]:
    return [
        Labelled(path, FLORENCE_LABELS[clip.action - 1], (), str(clip.subject), index=index)
        for index, clip in enumerate(read_florence(path) if name["clips"] else ())
    ]


def _kinder_gator(path: Path, name: re.Match[str], _: ReadOptions) -> list[Labelled]:
    # With these words, two instructions are too long for a label.
    return _clip(path, name, check_label(name["action"].lower().replace("-in-front-of-you", "")))


PUBLIC_SETS = {
    "precog": PublicSet(
        r"Seq\d+_(?P<subject>\d+)\.csv",
        lambda path, name, options: _stream(path, name, intervals.precog_spans(path, options)),
    ),
    "utkinect": PublicSet(
        r"joints_s(?P<subject>\d+)_e\d+\.txt",
        lambda path, name, options: _stream(path, name, intervals.utkinect_spans(path, options)),
    ),
    "msrc12": PublicSet(
        r"P\d_\d_(?P<action>\d+)A?_p(?P<subject>\d+)\.csv",
        lambda path, name, _: _stream(
            path, name, intervals.msrc12_spans(path, MSRC12_LABELS[int(name["action"]) - 1])
        ),
    ),
    "msr-action3d": PublicSet(
        r"(?P<take>a(?P<action>\d\d)_s(?P<subject>\d\d)_e\d\d)_(?:skeleton3D\.txt|(?P<depth>sdepth\.(?:mat|bin)))",
        _msr_action3d,
        MSR_FPS,
    ),
    "utd-mhad": PublicSet(
        r"(?P<take>a(?P<action>\d+)_s(?P<subject>\d+)_t\d+)_(?:skeleton|(?P<depth>depth))\.mat",
        partial(_numbered, UTD_MHAD_LABELS),
    ),
    "msr-gesture3d": PublicSet(
        r"sub_(?P<depth>depth)_(?P<subject>\d+)_(?P<number>\d+)\.mat",
        _msr_gesture3d,
        MSR_FPS,
    ),
    "florence3d": PublicSet(r"(?:(?P<clips>skeletal_data)|tr_te_splits)\.mat", _florence, FLORENCE_FPS),
    "kinder-gator": PublicSet(r"POSE-p(?P<subject>\d+)_\d+-(?P<action>.+?)-+\d+\.csv", _kinder_gator),
}


def public_set(path: Path) -> PublicSet | None:
    """The set whose files are named like this one."""
    return next((known for known in PUBLIC_SETS.values() if known.match(path)), None)


def label_public_files(
    paths: Iterable[Path], options: ReadOptions, inputs: Collection[Input] = ("skeleton", "depth")
) -> list[Labelled]:
    """The labelled takes in files of public sets, each once, with its skeleton and its depth joined.

    Files of other than the wanted `inputs` are left out, unless they are all that there is.
    """
    takes: dict[str, dict[Input, Sequence[Labelled]]] = {}
    for path in paths:
        if (known := public_set(path)) and (name := known.match(path)):
            parts = name.groupdict()
            take = takes.setdefault(parts.get("take") or path.name, {})
            if labelled := _labelled(known, path, name, options):
                take.setdefault("depth" if parts.get("depth") else "skeleton", labelled)
    wanted = [{kind: take[kind] for kind in take if kind in inputs} for take in takes.values()]
    found: list[Labelled] = []
    for take in wanted if any(wanted) else takes.values():
        if len(take) == 2 and options.pair:
            found.append(replace(take["skeleton"][0], depth=take["depth"][0].path))
        else:
            found += [item for items in take.values() for item in items]
    return sorted(found, key=lambda item: item.path)


def _labelled(known: PublicSet, path: Path, name: re.Match[str], options: ReadOptions) -> Sequence[Labelled]:
    try:
        with reading(path):
            return known.label(path, name, options)
    except (ValueError, IndexError, StopIteration) as error:
        raise KinactError(
            f"{path} is named like a file of a public data set, but its labels cannot be read as that set's "
            f"({error}). Copy it again, or rename it."
        ) from error
