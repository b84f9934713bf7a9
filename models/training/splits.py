"""Divides a dataset, and the negatives that are made for it, between training and validation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from numpy.random import Generator

from kinact.drivers.frame import Input
from kinact.models.track import Track
from kinact.models.training.dataset import Dataset, Take
from kinact.models.training.examples import Example
from kinact.models.training.negatives import make_common, make_life, make_negatives, unlike
from kinact.models.training.ordinary import OrdinaryMotion
from kinact.models.training.rendering import with_depth

#: The share of people, or failing that of recordings, that is held out. Of the negatives, one in so many is.
HELD_OUT, SPARE = 0.22, 8
#: The negatives to make at full effort.
NEGATIVES = 4000
#: The stretches of ordinary motion, and the styles of each common gesture: at least, and more at full effort.
LIFE, COMMON = (500, 2000), (40, 20)
#: Of the negatives, and of those stretches, so many are drawn as depth: at least, and more at full effort.
DRAWN = (40, 80)


class Part(NamedTuple):
    """Examples and ordinary motion, and gestures that are none of the taught ones."""

    dataset: Dataset
    negatives: list[Track]


class Split(NamedTuple):
    """`last` is what remains to be learned after validation. Without `unseen` examples, all have the same ones."""

    training: Part
    validation: Part
    last: Part
    unseen: bool


def split_for_validation(
    examples: Sequence[Example],
    dataset: Dataset,
    inputs: frozenset[Input],
    ordinary: OrdinaryMotion | None,
    effort: float,
    rng: Generator,
) -> Split:
    """With too few examples to hold any out, new variations of the taught ones have to do."""
    negatives, tracks = _negatives(dataset, inputs, ordinary, effort, rng)
    life, held = tuple(Take(track, (), -1) for track in tracks), held_out(examples, dataset, rng)
    first, second = dataset.only(set(range(len(examples))) - held), dataset.only(held) if held else dataset
    spare_life, spare = len(life) // SPARE, len(negatives) // SPARE
    return Split(
        Part(replace(first, life=life[spare_life:]), negatives[spare:]),
        Part(replace(second, life=life[:spare_life]), negatives[:spare]),
        Part(replace(second, life=life), negatives),
        bool(held),
    )


def held_out(examples: Sequence[Example], dataset: Dataset, rng: Generator) -> set[int]:
    """The examples to keep from the first round of learning. Each gesture keeps most of its own."""
    people = {example.person for example in examples}
    by_person = len(people) > 3 and None not in people
    groups: dict[object, list[int]] = defaultdict(list)
    for source, example in enumerate(examples):
        groups[example.person if by_person else example.name].append(source)
    taught: dict[int, Counter[int]] = defaultdict(Counter)
    for clip in dataset.clips:
        taught[clip.source][clip.mark.label] += 1

    allowed = Counter({i: int(0.4 * gesture.examples) for i, gesture in enumerate(dataset.gestures)})
    chosen: set[int] = set()
    members = list(groups.values())
    for index in rng.permutation(len(members)):
        taken = sum((taught[source] for source in members[index]), Counter[int]())
        if len(chosen) + len(members[index]) / 2 < HELD_OUT * len(examples) and taken and taken <= allowed:
            allowed -= taken
            chosen.update(members[index])
    return chosen


def _negatives(
    dataset: Dataset, inputs: frozenset[Input], ordinary: OrdinaryMotion | None, effort: float, rng: Generator
) -> tuple[list[Track], list[Track]]:
    """Gestures that are none of the taught ones, and ordinary motion. Both are shuffled."""
    negatives = make_negatives(dataset, int(NEGATIVES * min(effort, 2)), rng) if dataset.posed else []
    life = []
    if ordinary:
        negatives += make_common(dataset, int(COMMON[0] + COMMON[1] * min(effort, 1)), rng)
        life = make_life(dataset, ordinary, int(LIFE[0] + LIFE[1] * effort), rng)
    if "depth" in inputs:
        negatives, life = (
            with_depth(tracks, int(DRAWN[0] + DRAWN[1] * effort), rng) for tracks in (negatives, life)
        )
    if not dataset.posed:
        negatives, life = (unlike(dataset, [t for t in tracks if t.clouds]) for tracks in (negatives, life))
    return [negatives[i] for i in rng.permutation(len(negatives))], life
