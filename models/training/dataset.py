"""What the examples teach: their gestures, and each action cut out and timed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from kinact.drivers.errors import KinactError
from kinact.drivers.formats.labels import BACKGROUND, Span
from kinact.drivers.frame import Input
from kinact.models.motion import MIN_TRAVEL, landmarks, travel
from kinact.models.recognition.model import ALIKE, MAX_LABELS, Gesture, Model
from kinact.models.recognition.side import leading_limbs
from kinact.models.track import Track
from kinact.models.training import advice, targets
from kinact.models.training.augmentation import mirror
from kinact.models.training.examples import Example
from kinact.models.training.mirroring import choose_mirrors
from kinact.models.training.similarity import signature
from kinact.models.training.targets import SKIP, Mark
from kinact.models.training.uncut import MAX_SECONDS

logger = logging.getLogger(__name__)

#: Each gesture is judged by at most this many of its examples, and all of them by at most so many.
SAMPLE, MAX_SAMPLE = 100, 2000
#: More remarks on the examples than this would not be read.
MAX_REMARKS = 15
#: A gesture repeats, as waving does, if this share of its examples has a cycle.
REPEATING = 0.3
#: The least and the most seconds after which such a gesture is to be named.
RUN_LEAD = 0.8, 1.2
#: A gesture is a built-in one, and not just like it, if that has this probability in its examples.
SAME = 0.75


@dataclass(frozen=True)
class Choices:
    """What the user says about gestures, by label. `*` stands for all."""

    poses: Collection[str] = ()
    mirror: Collection[str] = ()
    no_mirror: Collection[str] = ()
    #: Those of which each cycle counts, and those of which a run of cycles is one action.
    each_cycle: Collection[str] = ()
    whole_run: Collection[str] = ()
    #: The starter model's labels that the new model is to know too.
    keep: Collection[str] = ()
    #: Takes the place of the threshold that would be chosen.
    threshold: float | None = None


@dataclass(frozen=True)
class Clip:
    """One action, cut out. `source` is the index of its example."""

    name: str
    track: Track
    mark: Mark
    held: bool
    source: int
    whole_run: bool = False

    @cached_property
    def points(self) -> NDArray:
        """Its `landmarks`."""
        return landmarks(self.track)

    @cached_property
    def loop(self) -> tuple[float, float] | None:
        """A stretch that could go on for any time within the one action: a held pose, or one wave of many."""
        if self.held:
            return self.mark.ripe, self.mark.done
        return targets.cycle(self.track) if self.whole_run else None


@dataclass(frozen=True)
class Take:
    """An uncut track with every action in it marked."""

    track: Track
    marks: tuple[Mark, ...]
    source: int


class Hard(NamedTuple):
    """A moment of background that a network took for an action, and how surely."""

    take: Take
    time: float
    weight: float


@dataclass(frozen=True)
class Dataset:
    """For class c, `mirrors[c]` is the class of its mirror image, `signatures[c]` are those of some of its
    examples, and `spreads[c]` is the distance between two of them that are fairly alike.
    """

    gestures: tuple[Gesture, ...]
    mirrors: tuple[int | None, ...]
    clips: tuple[Clip, ...]
    takes: tuple[Take, ...]
    signatures: list[NDArray]
    spreads: list[float]
    #: Generated ordinary motion, and the hard negatives found so far in that and in `takes`.
    life: tuple[Take, ...] = ()
    hard: tuple[Hard, ...] = ()
    #: The starter model's labels that are to live beside the taught ones.
    kept: tuple[str, ...] = ()
    #: Those of its labels that are plainly among the taught gestures, by whatever name.
    renamed: frozenset[str] = frozenset()

    @property
    def posed(self) -> bool:
        """Whether every gesture has an example with a skeleton, so that the signatures are of skeletons."""
        return _posed(self.clips, len(self.gestures))

    def only(self, sources: Collection[int]) -> Dataset:
        """The part that comes from some of the examples."""
        return replace(
            self,
            clips=tuple(clip for clip in self.clips if clip.source in sources),
            takes=tuple(take for take in self.takes if take.source in sources),
        )


def prepare(examples: Sequence[Example], choices: Choices) -> Dataset:
    """Study the examples, and warn of those that look wrong."""
    cuts: dict[str, list[tuple[str, Track, int]]] = defaultdict(list)
    for source, example in enumerate(examples):
        for span in example.spans:
            name = example.name if example.is_clip else f"{example.name} at {span.start:.1f} s"
            if span.label != BACKGROUND and span.end - span.start > MAX_SECONDS:
                raise KinactError(
                    f"{name}: this one {span.label} lasts {span.end - span.start:.0f} s, and the limit is "
                    f"{MAX_SECONDS} s. Cut it, or list the actions of an uncut recording in a .labels.csv."
                )
            if span.label != BACKGROUND:
                cuts[span.label].append((name, example.track.between(span.start, span.end), source))
    labels = sorted(cuts)
    poses, always, never, cycles, runs = _check(labels, choices)

    clips = [
        clip
        for i, label in enumerate(labels)
        for clip in _paced(
            list(_timed(i, label, cuts[label], label in poses)),
            True if label in runs else False if label in cycles else None,
        )
    ]
    marks: dict[int, list[Mark]] = defaultdict(list)
    for clip in clips:
        marks[clip.source].append(clip.mark)
    takes = [
        Take(example.track, (*marks[source], *map(_skipping, example.skipped)), source)
        for source, example in enumerate(examples)
        if not example.is_clip or example.spans[0].label == BACKGROUND
    ]

    most = max(2, min(SAMPLE, MAX_SAMPLE // len(labels)))
    groups = [[clip for clip in clips if clip.mark.label == i] for i in range(len(labels))]
    inputs = frozenset[Input]({"skeleton" if _posed(clips, len(labels)) else "depth"})
    samples = [
        [
            replace(clip, track=clip.track.only(inputs))
            for clip in _spread([c for c in group if inputs <= c.track.inputs], most)
        ]
        for group in groups
    ]
    mirrors, signatures, spreads = _compare(labels, samples, always, never)
    gestures = tuple(
        _gesture(label, len(group), sample, None if image is None else labels[image])
        for label, group, sample, image in zip(labels, groups, samples, mirrors, strict=True)
    )
    return Dataset(gestures, tuple(mirrors), tuple(clips), tuple(takes), signatures, spreads)


def beside(dataset: Dataset, starter: Model, keep: Collection[str]) -> Dataset:
    """The dataset, with what each gesture resembles among the starter model's labels, and which of those are kept."""
    if unknown := set(keep).difference(starter.labels, "*"):
        raise KinactError(
            f"There is no built-in label {min(unknown)!r}. They are {', '.join(starter.labels)}."
        )
    gestures, renamed = [], set[str]()
    for index, gesture in enumerate(dataset.gestures):
        own = [
            clip.track for clip in dataset.clips if clip.mark.label == index and clip.track.joints is not None
        ]
        peaks = np.mean([starter.peaks(track) for track in _spread(own, 20)], axis=0) if own else np.zeros(0)
        gestures.append(
            structs.replace(
                gesture, resembles=tuple(starter.labels[i] for i in np.flatnonzero(peaks > ALIKE))
            )
        )
        renamed.update(starter.labels[i] for i in np.flatnonzero(peaks > SAME))
    taught = {gesture.label for gesture in gestures}
    kept = tuple(label for label in starter.labels if {label, "*"} & set(keep) and label not in taught)
    return replace(dataset, gestures=tuple(gestures), kept=kept, renamed=frozenset(renamed))


def _posed(clips: Iterable[Clip], labels: int) -> bool:
    return len({clip.mark.label for clip in clips if clip.track.joints is not None}) == labels


def _spread(items: list, most: int) -> list:
    return items[:: -(-len(items) // most)]


def _skipping(span: Span) -> Mark:
    return Mark(SKIP, span.start, span.end, span.start, span.start, span.start, span.end)


def _check(labels: list[str], choices: Choices) -> list[set[str]]:
    if not labels:
        raise KinactError("The training data has no example of an action. Add clips or labelled spans.")
    if len(labels) > MAX_LABELS:
        raise KinactError(f"The training data has {len(labels)} labels; a model may have {MAX_LABELS}.")
    chosen = [
        set(choices.poses),
        set(choices.mirror),
        set(choices.no_mirror),
        set(choices.each_cycle),
        set(choices.whole_run),
    ]
    if unknown := set().union(*chosen).difference(labels, "*"):
        raise KinactError(f"There is no example of {min(unknown)!r}. The labels are {', '.join(labels)}.")
    if both := chosen[-2] & chosen[-1]:
        raise KinactError(f"Either each cycle of {min(both)!r} counts, or a whole run does. Choose one.")
    expanded = [set(labels) if "*" in names else names for names in chosen]
    return [*expanded[:-1], expanded[-1] - chosen[-2]]


def _timed(index: int, label: str, cuts: list[tuple[str, Track, int]], held: bool) -> Iterable[Clip]:
    """One gesture's clips, without the empty ones. It is a held pose if most of them hold still."""
    sample = [track for _, track, _ in _spread(cuts, SAMPLE)]
    if not held and all(_is_still(track) and targets.at_ease(track) for track in sample):
        raise KinactError(
            f"Nothing moves in any example of {label!r}, and no pose is held. Record it again, "
            f"or pass --pose {label} if it is a posture."
        )
    if not held and np.mean([targets.hold(track) is not None or _is_still(track) for track in sample]) > 0.7:
        logger.info("%s is taught as a held pose.", label)
        held = True
    for name, track, source in cuts:
        if not held and _is_still(track):
            logger.warning("%s: nothing moves in this example of %s; left out.", name, label)
        else:
            yield Clip(name, track, targets.mark(index, track, held), held, source)


def _paced(clips: list[Clip], whole_run: bool | None) -> list[Clip]:
    """A gesture that repeats is as ripe after its first rounds as its shorter examples are in all.

    Otherwise the start of a long wave would be taught as background, and a short wave as a wave.
    """
    if whole_run is None:
        whole_run = bool(
            np.mean([targets.cycle(clip.track) is not None for clip in _spread(clips, 20)]) >= REPEATING
        )
    if clips[0].held or not whole_run:
        return clips
    lead = np.quantile([clip.mark.ripe - clip.mark.onset for clip in clips], 0.25)
    return [replace(clip, mark=clip.mark.hurried(np.clip(lead, *RUN_LEAD)), whole_run=True) for clip in clips]


def _is_still(track: Track) -> bool:
    return track.joints is not None and bool(travel(landmarks(track))[-1] < MIN_TRAVEL)


def _compare(
    labels: list[str], samples: list[list[Clip]], always: set[str], never: set[str]
) -> tuple[list[int | None], list[NDArray], list[float]]:
    """Choose the mirror images and give advice. Returns a `Dataset`'s mirrors, signatures and spreads."""
    clips = [clip for sample in samples for clip in sample]
    classes = np.array([clip.mark.label for clip in clips])
    signatures = np.array([signature(clip.track) for clip in clips])
    reflections = np.array([signature(mirror(clip.track)) for clip in clips])
    mirrors = choose_mirrors(labels, classes, signatures, reflections, always, never)

    apart = advice.separation(signatures, reflections, np.array([mirrors[c] == c for c in classes]))
    remarks = list(advice.misfits(labels, [clip.name for clip in clips], classes, apart))
    for label, sample in zip(labels, samples, strict=True):
        remarks += advice.badly_cut(label, [clip.name for clip in sample], [clip.track for clip in sample])
    for remark in remarks[:MAX_REMARKS]:
        logger.warning("%s", remark)
    if remarks[MAX_REMARKS:]:
        logger.warning("There are %d more such remarks.", len(remarks) - MAX_REMARKS)

    taught, spreads = [], []
    for c in range(len(labels)):
        taught.append(
            np.concatenate([signatures[classes == c], reflections[[mirrors[k] == c for k in classes]]])
        )
        pairs = apart[np.ix_(classes == c, classes == c)]
        spreads.append(float(np.quantile(pairs[np.isfinite(pairs)], 0.2)) if len(pairs) > 1 else 0.0)
    return mirrors, taught, spreads


def _gesture(label: str, count: int, sample: list[Clip], image: str | None) -> Gesture:
    limbs = Counter(leading_limbs(clip.track.joints) for clip in sample if clip.track.joints is not None)
    lead = float(np.median([max(clip.mark.ripe - clip.mark.onset, 0.3) for clip in sample]))
    return Gesture(
        label,
        count,
        lead,
        limbs.most_common(1)[0][0] if limbs else None,
        sample[0].held,
        image,
        sample[0].whole_run,
    )
