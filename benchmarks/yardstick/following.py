"""Actions from start to end, on unseen people: repetitions, timing, scores and falls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks import data_folder, datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Kinact, Recognition
from benchmarks.yardstick.starters import is_even, without_even_people
from benchmarks.yardstick.trials import NAMES, Trial, even_subjects, percent, tally
from kinact.client import Action, Progress
from kinact.drivers.formats.labels import Span, read_labels
from kinact.models.evaluation.events import Tally
from kinact.models.motion import motion_span
from kinact.models.track import RATE, Track
from kinact.models.training import fit
from kinact.models.training.dataset import Choices
from kinact.models.training.examples import Example
from tools.everyday_data import EVERYDAY, activities, fall_ticks, ordinary_life

#: The repetitions of each exercise that teach it.
TAUGHT = 2
#: The edges of the bins in which scores are compared with how often their events are right.
SCORE_BINS = (0, 0.7, 0.85, 0.95, 1.01)


def without_rests(track: Track, spans: Sequence[Span]) -> Trial:
    """Only the motion of each span, joined."""
    cuts = [track.between(span.start, span.end) for span in spans]
    parts = [cut.between(*motion_span(cut.times, cut.skeleton) or (0, np.inf)).skeleton for cut in cuts]
    ends = np.cumsum([0, *map(len, parts)]) / RATE
    joints = np.concatenate([*parts, parts[-1][-1:].repeat(RATE // 2, axis=0)])
    joined = tuple(Span(*ends[n : n + 2], span.label) for n, span in enumerate(spans))
    return Trial("", (Track(np.arange(len(joints)) / RATE, joints),), joined)


def counting(method: Kinact) -> None:
    """Each person teaches all ten exercises."""
    files = defaultdict(list)
    for example in activities("ui-prmd"):
        spans = read_labels(data_folder("ui-prmd") / f"{example.name}.labels.csv")
        files[example.person].append(replace(example, spans=tuple(spans)))
    runs = defaultdict(list)
    for person, own in files.items():
        clips = [
            Example.clip(e.name, e.track.between(*s[:2]), s.label) for e in own for s in e.spans[:TAUGHT]
        ]
        detect = method.trained(f"ui-prmd-{person}", lambda clips=clips: fit.train(clips, choices=Choices()))
        for example in own:
            runs["As recorded"].append(
                (detect, Trial.of(example).between(example.spans[TAUGHT].start, np.inf))
            )
            runs["Rests cut out"].append((detect, without_rests(example.track, example.spans[TAUGHT:])))
    heading(
        "UI-PRMD, taught by two repetitions", "Test", "Sensitivity", "Repetitions", "Counted", "False events"
    )
    for title, own in runs.items():
        for sensitivity in (0.5, 1.0):
            totals = [tally(replace(detect, sensitivity=sensitivity), [trial]) for detect, trial in own]
            actions, hits = (sum(getattr(t, part).total() for t in totals) for part in ("actions", "hits"))
            row(title, sensitivity, actions, f"{hits / actions:.1%}", sum(t.false_events for t in totals))


def _judged(detect: Recognition, trial: Trial) -> Iterator[tuple[Action, Span | None, list[Progress]]]:
    """Each event, the action that it hits, and its progress."""
    for track in trial.tracks:
        messages = detect.messages(track)
        fired = [message for message in messages if isinstance(message, Action)]
        for action, hit in zip(
            fired, Tally().add(trial.spans, [(a.time, a.label) for a in fired], 0), strict=True
        ):
            own = (span for span in trial.spans if span.label == action.label and span.start <= action.time)
            span = max(own, key=lambda span: span.start) if hit else None
            yield action, span, [m for m in messages if isinstance(m, Progress) and m.id == action.id]


def _slowed(trial: Trial) -> Trial:
    tracks = tuple(Track(2 * track.times, track.joints).on_ticks() for track in trial.tracks)
    tracks = tuple(
        replace(t, times=t.times + 2 * o.times[0]) for t, o in zip(tracks, trial.tracks, strict=True)
    )
    return Trial(trial.person, tracks, tuple(Span(2 * s.start, 2 * s.end, s.label) for s in trial.spans))


def timing(detect: Recognition, trials: Sequence[Trial]) -> None:
    hits = [(span, told) for trial in trials for _, span, told in _judged(detect, trial) if span]
    slow = {s: told[-1] for trial in trials for _, s, told in _judged(detect, _slowed(trial)) if s}
    ratios = [
        (other.end - other.start) / max(told[-1].end - told[-1].start, 1 / RATE)
        for span, told in hits
        if (other := slow.get(Span(2 * span.start, 2 * span.end, span.label)))
    ]
    shares = np.array([(told[0].time - span.start) / (span.end - span.start) for span, told in hits])
    messages = (message for trial in trials for track in trial.tracks for message in detect.messages(track))
    ends = [m.stage == "cancel" for m in messages if isinstance(m, Progress) and m.stage in ("end", "cancel")]
    heading(f"Timing of {len(hits)} actions of PRECOG", "Measure", "Value")
    row("Error of `start`, median", f"{np.median([abs(told[-1].start - s.start) for s, told in hits]):.2f} s")
    row("Error of `end`, median", f"{np.median([abs(told[-1].end - s.end) for s, told in hits]):.2f} s")
    row("Share of the action gone at `begin`, median", f"{np.median(shares):.0%}")
    row("`begin` within the first third", percent(list(shares <= 1 / 3)))
    row("Duration at half the pace, median", f"{np.median(ratios):.2f} times, of {len(ratios)}")
    row("Begins that are cancelled", percent(ends))


def scores(method: Kinact) -> None:
    heading("Scores against how often the event is right", "Set", "Events", "Mean score", "Right")
    for name in datasets.STREAM_SETS:
        detect = method.on_odd_subjects(name)
        judged = [
            (a.score, bool(span)) for trial in even_subjects(name) for a, span, _ in _judged(detect, trial)
        ]
        score, right = np.transpose(judged)
        for own in (np.digitize(score, SCORE_BINS) == n for n in range(1, len(SCORE_BINS))):
            if own.any():
                row(NAMES[name], own.sum(), f"{score[own].mean():.2f}", f"{right[own].mean():.2f}")


def falls(detect: Recognition) -> None:
    def fallen(example: Example) -> list[float]:
        return [event[0] for event in detect(Trial.of(example).tracks[0]) if event[1] == "fall"]

    named, delays = [], []
    for example in filter(is_even, activities("smartfall")):
        if example.spans[0].label.startswith("fall"):
            landing = example.track.times[0] + fall_ticks(example.track)[1] / RATE
            own = [time - landing for time in fallen(example)]
            named.append(len(own) == 1 and abs(own[0]) <= 1)
            delays += own[:1]
    heading("Falls of unseen people", "Measure", "Value")
    row("Named once, within 1 s of landing", percent(named))
    row("Median delay from landing", f"{np.median(delays):+.2f} s")
    for name, examples in (*((n, ordinary_life(n)) for n in EVERYDAY), ("ui-prmd", activities("ui-prmd"))):
        false = [e.spans[0].label for e in filter(is_even, examples) for _ in fallen(e)]
        row(f"False falls in {NAMES[name]}", len(false), *sorted(set(false)))


def report(method: Kinact) -> None:
    counting(method)
    timing(method.on_odd_subjects("precog"), even_subjects("precog"))
    scores(method)
    falls(without_even_people(method))
