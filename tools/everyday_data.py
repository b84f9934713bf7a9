"""The sets of everyday activities, falls and exercises, with the starter model's actions marked in them.

Their authors name each file's activity. When within it someone falls, waves, sits or rises is model-labelled
here, by rules on the skeleton.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from benchmarks import data_folder, datasets
from kinact.drivers import skeleton as s
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import Span, read_labels
from kinact.models.descriptors.mtg.bones import to_bones, unit
from kinact.models.track import RATE, Track
from kinact.models.training.examples import Example, read_clip

#: Each set's activities in which nobody gestures or falls. Sitting down and standing up are ordinary too.
ORDINARY = {
    "smartfall": "drink|jacket|pick_up|rise_walk_sit|sit_and_stand|step_up|sweep|walk|wash_hands",
    "msr-daily": "drink|eat|guitar|laptop|lie_down|phone|play_game|read|sit_.*|stand_up|vacuum|walk|write",
    "n-ucla": "carry|drop_trash|pick_up.*|put_on|sit_down|stand_up|take_off|walk",
    "kard": "catch_cap|drink|phone|sit_down|stand_up|take_umbrella|walk",
    "walking": "walk",
}
EVERYDAY = tuple(ORDINARY)
#: A thigh whose fall is more than the first of these shares of its length stands, and under the second sits.
STANDS, SITS = 0.85, 0.55
#: Lying down on purpose is taught from falls that are played this many times as slowly.
SLOW_FALL = 5.0


@datasets.cached
def activities(name: str) -> list[Example]:
    """A set's files, as clips. Northwestern-UCLA's are slowed to the 15 Hz at which they seem to have been taken."""
    examples = []
    for path in sorted(data_folder(name).glob("*/s*[0-9].csv")):
        if track := read_clip(open_recording(path), datasets.SKELETON):
            track = replace(track, times=track.times * (2 if name == "n-ucla" else 1))
            person = str(datasets.numbers(path.stem)[0])
            examples.append(Example.clip(f"{path.parent.name}/{path.stem}", track, path.parent.name, person))
    return examples


def ordinary_life(name: str) -> list[Example]:
    """A set's files in which no label but `sit_down` and `stand_up` is right."""
    return [example for example in activities(name) if re.fullmatch(ORDINARY[name], example.spans[0].label)]


def _runs(true: NDArray) -> NDArray:
    """The first index, and the one after the last, of each run (N, 2)."""
    return np.flatnonzero(np.diff(true, prepend=False, append=False)).reshape(-1, 2)


def _span(track: Track, first: int, last: int, label: str) -> Span:
    start, end = np.clip(track.times[0] + np.array([first, last]) / RATE, *track.times[[0, -1]])
    return Span(float(start), float(end), label)


def chair_actions(track: Track) -> list[Span]:
    """Each change between thighs that stand and thighs that sit."""
    drop = -unit(to_bones(track.on_ticks().skeleton)[:, [s.KNEE_LEFT, s.KNEE_RIGHT]])[..., 1].max(axis=1)
    drop = median_filter(drop, 11, mode="nearest")
    plain = np.flatnonzero((drop > STANDS) | (drop < SITS))
    return [
        _span(track, a - 18, b + 15, "stand_up")
        if drop[a] < SITS
        else _span(track, a - 12, b + 21, "sit_down")
        for a, b in pairwise(plain)
        if (drop[a] < SITS) != (drop[b] < SITS)
    ]


def fall_ticks(track: Track) -> tuple[int, int]:
    """When the head leaves its height, and when it lands: it has then dropped nine tenths of its way."""
    head = gaussian_filter1d(track.on_ticks().skeleton[:, s.HEAD, 1], 2, mode="nearest")
    drop = np.maximum.accumulate(head) - head
    down = int(np.argmax(drop > 0.75 * drop.max()))
    landed = down + int(np.argmax(drop[down:] >= 0.9 * drop[down : down + RATE].max()))
    return int(np.flatnonzero(drop[:down] < 0.08 * drop.max())[-1]), landed


def falls(track: Track) -> list[Span]:
    """The one fall of a file. Lying there and getting up are background."""
    first, landed = fall_ticks(track)
    return [_span(track, first - 6, landed + 12, "fall")]


def waves(track: Track) -> list[Span]:
    """Each stretch of a second or more with a hand above the shoulders."""
    joints = track.on_ticks().skeleton
    height = joints[:, [s.HAND_LEFT, s.HAND_RIGHT], 1].max(axis=1) - joints[:, s.SHOULDER_CENTER, 1]
    runs = _runs(median_filter(height > -0.2, 15, mode="nearest"))
    return [_span(track, a - 12, b + 12, "wave") for a, b in runs if b - a >= RATE]


#: The activities whose actions are found by a rule.
RULES: dict[str, Callable[[Track], list[Span]]] = {
    "fall_.*": falls,
    "rise_walk_sit|sit_and_stand|sit_to_stand": chair_actions,
    "wave": waves,
}


def marked(name: str) -> list[Example]:
    """A set's files. Those of `RULES` become uncut recordings, with the starter's labels."""
    examples = []
    for example in activities(name):
        activity = example.spans[0].label
        rule = next((rule for pattern, rule in RULES.items() if re.fullmatch(pattern, activity)), None)
        if activity == "deep_squat":
            spans = read_labels(data_folder(name) / f"{example.name}.labels.csv")
            examples.append(replace(example, spans=tuple(spans), is_clip=False))
        elif rule is None:
            examples.append(example)
        elif spans := rule(example.track):
            examples.append(replace(example, spans=tuple(spans), is_clip=False))
    return examples


def lying_down(examples: list[Example]) -> Iterator[Example]:
    """Background made of files with a fall: the fall in slow motion, and the getting up played backwards."""
    for example in examples:
        for span in (span for span in example.spans if span.label == "fall"):
            fall, rest = example.track.between(*span[:2]), example.track.between(span.end + 1, np.inf)
            yield Example(f"{example.name} slowed", Track(SLOW_FALL * fall.times, fall.joints), ())
            if len(rest.times) > 2 * RATE:
                yield Example(
                    f"{example.name} backwards", Track(-1.3 * rest.times[::-1], rest.skeleton[::-1]), ()
                )
