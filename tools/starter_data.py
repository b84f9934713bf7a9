"""The public data sets, relabelled with the starter model's labels.

A motion that resembles a label without being it is left out. Only what is clearly different is background.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.signal import find_peaks

from benchmarks import datasets
from kinact.drivers import skeleton as s
from kinact.drivers.formats.labels import BACKGROUND
from kinact.models.track import Track
from kinact.models.training.examples import Example
from tools.everyday_data import EVERYDAY, marked

#: Stands for either swipe: the direction is read from the motion, as the sets' names mislead.
SWIPE = "swipe"


def _numbered(**actions: tuple[int, ...]) -> dict[str, str]:
    return {f"a{number:02}": label for label, numbers in actions.items() for number in numbers}


_CHAIR = {"sit_down": "sit_down", "stand_up": "stand_up"}
#: Patterns for each set's own labels. Whatever none matches is left out.
LABELS = {
    "utd-mhad": _numbered(
        swipe_left=(1,), swipe_right=(2,), wave=(3,), clap=(4,), throw=(5,), punch=(13,), push=(18,),
        stand_up=(24,), sit_down=(25,), squat=(27,), background=(6, 8, 9, 10, 11, 12, 16, 22, 23),
    ),
    "msr-action3d": _numbered(
        wave=(1, 11), punch=(5,), throw=(6,), clap=(10,), kick=(14, 15), background=(7, 8, 9, 16),
    ),
    "precog": {".*punch": "punch", ".*kick": "kick"},
    "utkinect": {
        "waveHands": "wave", "clapHands": "clap", "push": "push", "throw": "throw",
        "sitDown": "sit_down", "standUp": "stand_up", "walk|carry": BACKGROUND,
    },
    "msrc12": {
        "push_right": SWIPE, "duck": "squat", "bow": "bow", "throw": "throw", "kick": "kick",
        "lift_arms|goggles|wind_up|had_enough|change_weapon": BACKGROUND,
    },
    "florence3d": {
        # Its wave and clap are one lift of the hands, in a dozen frames.
        "bow": "bow", "sit_down": "sit_down", "stand_up": "stand_up", "drink|phone|read_watch": BACKGROUND,
    },
    "kinder-gator": {
        "wave.*": "wave", "bow": "bow", "push.*": "push", "swipe.*": SWIPE, "kick.*": "kick",
        "throw.*": "throw", "punch": "punch",
        "(raise|put|walk|run|jump|do-two|draw|make|fly|swim|climb).*": BACKGROUND,
    },
    "smartfall": {
        "fall": "fall", "wave": "wave", **_CHAIR, "drink|jacket|pick_up|step_up|sweep|walk|wash_hands": BACKGROUND,
    },
    "msr-daily": {
        **_CHAIR, "drink|eat|guitar|laptop|lie_down|phone|play_game|read|sit_still|vacuum|walk|write": BACKGROUND,
    },
    "n-ucla": {**_CHAIR, "throw": "throw", "carry|drop_trash|pick_up.*|put_on|take_off|walk": BACKGROUND},
    "kard": {
        **_CHAIR, "bend": "bow", "clap": "clap", ".*kick": "kick", "high_throw": "throw",
        "high_arm_wave|two_hand_wave": "wave", "horizontal_arm_wave": SWIPE,
        "catch_cap|draw.*|drink|phone|take_umbrella|walk": BACKGROUND,
    },
    "walking": {"walk": BACKGROUND},
    "ui-prmd": {**_CHAIR, "deep_squat": "squat", "hurdle_step|.*lunge|shoulder.*": BACKGROUND},
}  # fmt: skip
#: An MSRC-12 file repeats one gesture ten times. Only so many are used, lest that set drown the others.
MSRC12_REPEATS = 3


def _florence() -> list[Example]:
    """Florence3D with 20 joints: the hip centre, hands and feet that its tracker lacks are put in."""
    order = [2, 2, 1, 0, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12, 13, 14, 14]
    examples = []
    for index, (clip, action, subject) in enumerate(zip(*datasets.florence(), strict=True)):
        joints = clip[:, order].astype(np.float32)
        joints /= np.linalg.norm(joints[0, s.ELBOW_LEFT] - joints[0, s.SHOULDER_LEFT]) / 0.27
        joints[:, s.HIP_CENTER] = joints[:, [s.SPINE, s.HIP_LEFT, s.HIP_RIGHT]].mean(axis=1)
        for wrist in (s.WRIST_LEFT, s.WRIST_RIGHT):
            joints[:, wrist] += 0.2 * (joints[:, wrist - 1] - joints[:, wrist])
        if joints[0, s.SHOULDER_LEFT, 0] > joints[0, s.SHOULDER_RIGHT, 0]:
            joints = joints[:, s.MIRRORED]
        track = Track(np.arange(len(joints)) / 15, joints)
        examples.append(
            Example.clip(f"florence {index}", track, datasets.FLORENCE_LABELS[action], str(subject))
        )
    return examples


def _msrc12() -> list[Example]:
    examples = []
    for example in datasets.streams("msrc12"):
        if spans := example.spans[1 : 1 + MSRC12_REPEATS]:
            track = example.track.between(spans[0].start, spans[-1].end)
            examples.append(replace(example, track=track, spans=spans, skipped=()))
    return examples


def _kinder_gator() -> list[Example]:
    """Its people begin with their arms spread, for the tracker. The action's span begins once they are down."""
    examples = []
    for example in datasets.kinder_gator():
        track, (span,) = example.track, example.spans
        width = np.abs(track.skeleton[:, s.WRIST_LEFT, 0] - track.skeleton[:, s.WRIST_RIGHT, 0])
        start = (
            track.times[min(np.argmax(width < 0.7) + 5, len(width) // 2)] if width[0] > 0.7 else span.start
        )
        examples.append(replace(example, spans=(span._replace(start=start),)))
    return examples


SOURCES: dict[str, Callable[[], list[Example]]] = {
    "utd-mhad": datasets.utd_mhad,
    "msr-action3d": datasets.msr_action3d,
    "precog": lambda: datasets.streams("precog"),
    "utkinect": lambda: datasets.streams("utkinect"),
    "msrc12": _msrc12,
    "florence3d": _florence,
    "kinder-gator": _kinder_gator,
    **{name: partial(marked, name) for name in (*EVERYDAY, "ui-prmd")},
}


def _swipe(clip: Track) -> str | None:
    """Which way the higher hand sweeps while it is up, or None if it hardly does."""
    hands = clip.skeleton[:, [s.WRIST_LEFT, s.WRIST_RIGHT]] - clip.skeleton[:, [s.SHOULDER_CENTER]]
    hand = hands[:, np.ptp(hands, axis=0).sum(axis=1).argmax()]
    raised = hand[hand[:, 1] > (hand[:, 1].min() + 2 * hand[:, 1].max()) / 3, 0]
    rightward, leftward = (
        (raised - np.minimum.accumulate(raised)).max(),
        (np.maximum.accumulate(raised) - raised).max(),
    )
    if max(rightward, leftward) < max(0.25, 1.3 * min(rightward, leftward)):
        return None
    return "swipe_right" if rightward > leftward else "swipe_left"


def _first_strike(clip: Track) -> float:
    """When the first punch of a clip that may hold several is over."""
    reach = clip.skeleton[:, s.SHOULDER_CENTER, 2] - clip.skeleton[:, [s.WRIST_LEFT, s.WRIST_RIGHT], 2].min(
        axis=1
    )
    peaks = clip.times[find_peaks(reach, height=0.75 * reach.max(), prominence=0.1)[0]]
    return min(peaks[0] + 0.3, clip.times[-1]) if len(peaks) > 1 else clip.times[-1]


def relabelled(name: str) -> Iterator[Example]:
    """One set's examples."""
    for example in SOURCES[name]():
        spans, skipped = [], list(example.skipped)
        for span in example.spans:
            label = next((new for old, new in LABELS[name].items() if re.fullmatch(old, span.label)), None)
            if label == SWIPE:
                label = _swipe(example.track.between(span.start, span.end))
            if label is None:
                skipped.append(span)
            elif label != BACKGROUND:
                spans.append(span._replace(label=label))
        if len(skipped) == len(example.spans) > 0:
            continue
        is_clip = example.is_clip and bool(spans)
        if is_clip and spans[0].label == "punch":
            spans = [spans[0]._replace(end=_first_strike(example.track.between(*spans[0][:2])))]
        yield Example(
            f"{name} {example.name}", example.track, tuple(spans), is_clip, example.person, tuple(skipped)
        )
