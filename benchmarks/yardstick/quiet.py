"""Events where there should be none: while people stand or walk, and for motions that were never taught."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Kinact, Method, recognise
from benchmarks.yardstick.starter import strangers
from benchmarks.yardstick.trials import Detector, Trial, even_subjects, percent, refused, tally
from kinact.drivers.formats.labels import BACKGROUND
from kinact.drivers.simulator.performer import Performance
from kinact.models.recognition.store import load_model
from kinact.models.track import read_tracks
from tools.starter_data import LABELS, SOURCES

#: Each set's labels for walking.
WALKING = {"utkinect": "walk|carry", "utd-mhad": "a23", "kinder-gator": "walk.*"}
#: And those for running on the spot, which is neither a gesture nor quiet.
JOGGING = {"utd-mhad": "a22", "msr-action3d": "a16", "kinder-gator": "run.*"}
#: Deliberate motions that are clearly none of MSRC-12's: waving, clapping, drawing, curling, knocking.
NOT_MSRC12 = {
    "utd-mhad": "a0[3489]|a1[0169]",
    "msr-action3d": "a0[1789]|a10",
    "kinder-gator": "(wave|draw).*",
}
#: The seconds next to a labelled action that are not taken for rest.
MARGIN = 1.0
SIMULATED_SECONDS = 3600


def motions(name: str, pattern: str, but: str = "") -> Iterator[Trial]:
    """Each of a set's motions whose label matches, cut out."""
    for example in SOURCES[name]():
        for span in example.spans:
            if re.fullmatch(pattern, span.label) and not re.fullmatch(but, span.label):
                track = example.track.between(span.start, span.end)
                yield Trial(str(example.person), (track,), (span,))


def idle(name: str) -> list[Trial]:
    """A set's walking, or the time before the first action and after the last in its even subjects' files."""
    if name in WALKING:
        return [replace(trial, spans=()) for trial in motions(name, WALKING[name])]
    return [
        trial.between(start, end)
        for trial in (even_subjects(name) if name in datasets.STREAM_SETS else ())
        for start, end in ((0, trial.spans[0].start - MARGIN), (trial.spans[-1].end + MARGIN, math.inf))
    ]


def not_starter(name: str) -> Iterator[Trial]:
    """A set's deliberate motions that are clearly none of the starter labels."""
    pattern = "|".join(old for old, new in LABELS[name].items() if new == BACKGROUND)
    return motions(name, pattern, but=f"{WALKING.get(name, '')}|{JOGGING.get(name, '')}")


@cache
def simulated() -> list[Trial]:
    """One simulated person after another, who stand, fidget and walk."""
    trials: list[Trial] = []
    for seed in count(10_000):
        frames = Performance(["stand", "fidget", "walk", "fidget"] * 2, seed).frames()
        trials.append(Trial(str(seed), tuple(read_tracks(frames, datasets.SKELETON))))
        if sum(trial.seconds for trial in trials) >= SIMULATED_SECONDS:
            break
    return trials


def false_events(runs: Iterable[tuple[Detector, list[Trial]]]) -> str:
    """The rate an hour, and what it rests on."""
    totals = [tally(detect, trials) for detect, trials in runs]
    events, seconds = sum(t.false_events for t in totals), sum(t.seconds for t in totals)
    return f"{3600 * events / seconds:.0f} ({events} in {seconds / 60:.1f} min)" if seconds else ""


def report(methods: Sequence[Method], folds: Sequence[str]) -> None:
    columns = "False events an hour, real", "False events an hour, simulated", "Unknown motions refused"
    heading("Quiet", "Model", "Method", *columns)
    for method in methods:
        detect = method.on_odd_subjects("msrc12")
        unknown = (trial for name, pattern in NOT_MSRC12.items() for trial in motions(name, pattern))
        row(
            "MSRC-12, odd subjects",
            method.name,
            false_events((detect, idle(name)) for name in SOURCES),
            false_events([(detect, simulated())]),
            percent(refused(detect, unknown)),
        )
        unseen = list(strangers(method, folds))
        real = false_events((detect, idle(name)) for name, detect in unseen)
        verdicts = [verdict for name, detect in unseen for verdict in refused(detect, not_starter(name))]
        row("Starter, sets left out", method.name, real, "", percent(verdicts))
        if isinstance(method, Kinact):
            shipped = partial(recognise, load_model(None))
            row("Starter, as shipped", method.name, "", false_events([(shipped, simulated())]), "")
