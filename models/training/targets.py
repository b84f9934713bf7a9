"""When, within a labelled span, an action has gone far enough to be named.

A labelled span may hold rest at both ends, so progress is counted in distance travelled and not in time.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.models.descriptors.mtg.bones import unit
from kinact.models.motion import MIN_TRAVEL, STILL, landmarks, speed, travel
from kinact.models.recognition.stages import STAGES
from kinact.models.track import RATE, Track

#: The label of a stretch in which any answer does, so that it is not trained on.
SKIP = -1
#: An action is to be named once the limb turns back to rest, but between these shares of its travel. Later
#: would be surer, but events would come after the end; earlier would take look-alikes for it.
RIPE = 0.58, 0.76
#: For this share of its travel before that, its label or background does, but no other label. Earlier
#: still, it is background.
UNSURE = 0.26
#: However long an action goes on, it is to be named this many seconds after it began.
PATIENCE = 2.2
#: The seconds after its end for which an action is still to be named, and then for which it may be.
LINGER, FADE = 0.15, 0.3
#: For this share of its early stage, an action cannot yet be told from background.
DIM = 0.5
#: A posture that is kept for this many seconds is a held pose.
HOLD = 0.8


class Mark(NamedTuple):
    """An action's class and its moments in seconds: its labelled span, and the stages within it."""

    label: int
    start: float
    end: float
    onset: float
    unsure: float
    ripe: float
    done: float

    def retimed(self, convert: Callable[[NDArray], NDArray]) -> Mark:
        """The same mark on another clock."""
        return Mark(self.label, *convert(np.array(self[1:])).tolist())

    def shifted(self, seconds: float) -> Mark:
        """The same mark, so many seconds later."""
        return self.retimed(lambda moments: moments + seconds)

    def hurried(self, seconds: float) -> Mark:
        """The same mark, but ripe no later than so many seconds after the motion's onset."""
        share = min(1.0, seconds / max(self.ripe - self.onset, 1e-3))
        return self._replace(
            unsure=self.onset + (self.unsure - self.onset) * share,
            ripe=self.onset + (self.ripe - self.onset) * share,
        )


def mark(label: int, clip: Track, held: bool) -> Mark:
    """The stages of the one action that fills `clip`."""
    start, end = float(clip.times[0]), float(clip.times[-1])
    if held:
        reached, left = hold(clip, any_posture=True) or (start, end)
        return Mark(label, start, end, reached - 0.6, reached - 0.3, reached + 0.1, left)
    points = landmarks(clip)
    travelled = travel(points)
    if travelled[-1] < MIN_TRAVEL:
        travelled = np.arange(1.0, len(travelled) + 1)
    travelled /= travelled[-1]
    share = np.clip(travelled[_retreat(points)], *RIPE)
    onset, unsure, ripe, done = start + np.searchsorted(travelled, (0.03, share - UNSURE, share, 0.96)) / RATE
    return Mark(label, start, end, onset, unsure, ripe, done).hurried(PATIENCE)


def _retreat(points: NDArray) -> int:
    """The tick at which a motion that goes out and back is on its way back, or else its last."""
    to_start, to_end = (np.linalg.norm(points - points[i], axis=-1).max(axis=1) for i in (0, -1))
    away = np.minimum(to_start, to_end)
    return int(np.flatnonzero(away >= 0.8 * away.max())[-1]) if away.max() > 0.8 * to_end[0] else -1


def targets(times: NDArray, marks: Sequence[Mark], labels: int) -> NDArray:
    """Which answers are right (T, labels * STAGES + 1) for the window ending at each of `times`.

    They are each label's stages and, last, background. Where an action sets in or fades, background does too.
    """
    right = np.zeros((len(times), labels * STAGES + 1), bool)
    for m in sorted(marks, key=lambda m: m.onset):
        if m.label == SKIP:
            continue
        moments = m.onset, m.onset + DIM * (m.unsure - m.onset), m.unsure, m.ripe, m.done, m.done + LINGER
        onset, plain, middle, late, over, fading, faded = np.searchsorted(
            times, (*moments, m.done + LINGER + FADE)
        )
        right[plain:fading] = False
        stages = right[:, m.label * STAGES : (m.label + 1) * STAGES]
        for stage, (first, last) in enumerate(pairwise((onset, middle, late, over, faded))):
            stages[first:last, stage] = True
        right[onset:plain, -1] = right[fading:faded, -1] = True
    for m in marks:
        if m.label == SKIP:
            right[slice(*np.searchsorted(times, (m.unsure, m.done + LINGER + FADE)))] = True
    right[~right.any(axis=1), -1] = True
    return right


def hold(clip: Track, any_posture: bool = False) -> tuple[float, float] | None:
    """The longest stretch in which the person keeps still, away from rest.

    It must last `HOLD`, and differ from rest in the arms or a lifted foot, because someone who has sat down
    is not holding a pose. `any_posture` drops both conditions.
    """
    points = landmarks(clip)
    away = (
        np.linalg.norm(points - points[0], axis=-1).max(axis=1) > 0.15
        if any_posture
        else np.zeros(len(points), bool)
    )
    if clip.joints is not None:
        away |= _posing(clip.on_ticks().skeleton)
    edges = np.flatnonzero(np.diff(away & (speed(points) < 1.5 * STILL), prepend=False, append=False))
    first, last = max(edges.reshape(-1, 2) / RATE, key=lambda run: run[1] - run[0], default=(0, 0))
    if last - first < (0.2 if any_posture else HOLD):
        return None
    return float(clip.times[0] + first), float(min(clip.times[0] + last, clip.times[-1]))


def at_ease(clip: Track) -> bool:
    """Whether a clip with a skeleton shows somebody upright, with arms that hang and both feet down."""
    trunk = clip.skeleton[:, s.SHOULDER_CENTER] - clip.skeleton[:, s.HIP_CENTER]
    thighs = clip.skeleton[:, [s.HIP_LEFT, s.HIP_RIGHT]] - clip.skeleton[:, [s.KNEE_LEFT, s.KNEE_RIGHT]]
    upright = all(unit(part)[..., 1].mean() > 0.9 for part in (trunk, thighs))
    return upright and not _posing(clip.skeleton).any()


def _posing(joints: NDArray) -> NDArray:
    """Whether, in each of (T, 20, 3), a hand is raised, both elbows are out or a foot is lifted."""
    shoulders = joints[:, [s.SHOULDER_LEFT, s.SHOULDER_RIGHT]]
    upper = joints[:, [s.ELBOW_LEFT, s.ELBOW_RIGHT]] - shoulders
    length = np.linalg.norm(upper, axis=-1)
    raised = (joints[:, [s.WRIST_LEFT, s.WRIST_RIGHT]] - shoulders)[..., 1] > -0.8 * length
    lifted = np.abs(joints[:, s.ANKLE_LEFT, 1] - joints[:, s.ANKLE_RIGHT, 1]) > 0.8 * length.mean(axis=1)
    return raised.any(axis=1) | (np.abs(upper[..., 0]) > 0.6 * length).all(axis=1) | lifted


def cycle(clip: Track) -> tuple[float, float] | None:
    """One period of a motion that repeats without a pause, such as waving, or None."""
    points = landmarks(clip)
    points = points.reshape(len(points), -1)
    best, found = 0.55, None
    for period in range(8, min(len(points) // 2, 45)):
        apart = np.cumsum(np.square(points[period:] - points[:-period]).sum(axis=1))
        halfway = np.cumsum(np.square(points[period // 2 :] - points[: -(period // 2)]).sum(axis=1))[
            : len(apart)
        ]
        if len(apart) <= period:
            break
        mismatch, swing = (np.sqrt((d[period:] - d[:-period]) / period) for d in (apart, halfway))
        ratio = np.where(swing > 0.03, mismatch / (swing + 1e-9), 1)
        if ratio.min() < best:
            best, first = ratio.min(), clip.times[0] + (ratio.argmin() + period // 2) / RATE
            found = float(first), float(first + period / RATE)
    return found
