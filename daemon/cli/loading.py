"""Reads labelled recordings for training and evaluation, on several cores."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kinact.daemon.cli.parallel import count_jobs, spread
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions
from kinact.drivers.formats.labelled import Labelled
from kinact.drivers.formats.labels import BACKGROUND, labels_path
from kinact.drivers.frame import Input
from kinact.models.descriptors.recipes import RECIPES
from kinact.models.track import Track
from kinact.models.training.examples import Example, read_examples
from kinact.models.training.trainer import Progress
from kinact.models.training.uncut import MAX_SECONDS

log = logging.getLogger(__name__)


def recipe_inputs(recipe: str) -> frozenset[Input]:
    """The inputs that a recipe can learn from."""
    if recipe not in RECIPES:
        raise KinactError(f"There is no recipe {recipe!r}. Choose from: {', '.join(RECIPES)}.")
    return frozenset(RECIPES[recipe])


def map_items[Result](
    work: Callable[[Labelled], Result], items: Sequence[Labelled], jobs: int | None
) -> Iterator[Result]:
    """The result for each recording, in order, from as many processes as pays."""
    return spread(
        work, items, count_jobs([item.depth or item.path for item in items if not item.index], jobs)
    )


def load_examples(
    items: Sequence[Labelled],
    inputs: frozenset[Input],
    options: ReadOptions,
    jobs: int | None,
    progress: Progress,
    on_copy: Callable[[Labelled], object] = lambda item: None,
) -> list[Example]:
    """The examples of all recordings. Those that teach nothing, or nothing new, are named and left out."""
    read = partial(read_examples, inputs=inputs, options=options)
    examples: list[Example] = []
    alike: dict[tuple, list[Example]] = defaultdict(list)
    empty = set()
    for item, own in zip(items, map_items(read, items, jobs), strict=True):
        progress("Reading", 1 / len(items))
        if not own:
            log.warning("%s: nobody is tracked in this example; left out.", item.name)
            empty.add(item.label)
            continue
        times = own[0].track.times
        earlier = alike[len(own), len(times), *item.labels]
        if own[0].is_clip and times[-1] - times[0] > MAX_SECONDS:
            log.warning(
                "%s lasts %.0f s, too long for one %s; passed over. Label it in %s, or cut it.",
                *(item.name, times[-1] - times[0], item.label, labels_path(item.path).name),
            )
        elif original := next((other for other in earlier if _same(other.track, own[0].track)), None):
            log.warning("%s is the same take as %s; it counts once.", item.name, original.name)
            on_copy(item)
        else:
            _remark_on_spans(item, own)
            earlier.append(own[0])
            examples += own
    if lost := empty - {span.label for example in examples for span in example.spans} - {BACKGROUND, None}:
        raise KinactError(
            f"Nobody is tracked in any example of {min(map(str, lost))!r}. Record it again, or remove it."
        )
    return examples


def _same(one: Track, other: Track) -> bool:
    """Whether two tracks of one length are copies, if perhaps rounded by a conversion."""
    if one.joints is not None and other.joints is not None:
        return _agree(one.joints[0], other.joints[0]) and _agree(one.joints, other.joints)
    if one.clouds is None or other.clouds is None:
        return False
    return all(
        a is b or np.array_equal(np.asarray(a), np.asarray(b))
        for a, b in zip(one.clouds, other.clouds, strict=True)
    )


def _remark_on_spans(item: Labelled, examples: list[Example]) -> None:
    taught = Counter(span[:3] for example in examples for span in example.spans)
    if untracked := Counter(span[:3] for span in item.spans) - taught:
        start, _, label = min(untracked)
        log.warning(
            "%s: nobody is tracked through %d of its actions, such as %s at %.1f s; left out.",
            *(item.name, untracked.total(), label, start),
        )
    if guessed := [(*span[:3], example.track.id) for example in examples for span in example.guessed]:
        start, _, label, person = min(guessed)
        log.warning(
            "%s: it is unclear who acts in %d of its actions; %s at %.1f s was given to person %s. "
            "Say who in a `person` column of %s.",
            *(item.name, len(guessed), label, start, person, labels_path(item.path).name),
        )


def _agree(one: NDArray, other: NDArray) -> bool:
    apart = one - other
    return bool(np.abs(apart).max() < 1e-3)
