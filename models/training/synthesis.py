"""Endless varied streams, made from a dataset, in which the classifier sees windows as the engine will."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.drivers import skeleton as s
from kinact.drivers.frame import Input
from kinact.models.descriptors.mtg import body
from kinact.models.descriptors.mtg.body import facing
from kinact.models.descriptors.mtg.bones import to_bones, to_joints
from kinact.models.motion import STILL, speed
from kinact.models.track import RATE, Track
from kinact.models.training import augmentation
from kinact.models.training.dataset import Clip, Dataset, Take
from kinact.models.training.negatives import at_rest
from kinact.models.training.targets import SKIP, Mark

#: The seconds of an uncut recording that one scene shows, and the pieces that a spliced scene has.
EXCERPT, PIECES = 9.0, 3
#: The shares of spliced pieces that are negatives, and that are actions broken off early.
NEGATIVE_SHARE, ABORTED_SHARE = 0.4, 0.07
#: The shares of scenes that show generated ordinary motion, and a hard negative with so many seconds around it.
LIFE_SHARE, HARD_SHARE, AROUND_HARD = 0.25, 0.2, (3.0, 0.7)
#: The shares of actions that are repeated without a rest, and that halt half way.
REPEATED_SHARE, HALTED_SHARE = 0.3, 0.12
#: The share of motions in which idle limbs do what they do in ordinary life, lest the way in which a few people
#: happen to stand become part of a gesture.
MIXED_SHARE = 0.4
#: From 0, where all gestures are played equally often, to 1, where all are played equally long.
BALANCE = 0.7
#: A cycle is repeated only if it ends within this many metres of where it begins.
MAX_SEAM = 0.25
#: The share of negatives in scenes with depth. Drawing them is dear, so there are far fewer to choose from.
DRAWN_SHARE = 0.25
#: The share of scenes whose depth comes at 15 Hz or less. Clouds, unlike joints, cannot be interpolated.
SLOW_SENSOR_SHARE = 0.5
#: Pieces are not spliced if head or knees would have to move this far, in metres: that would be an action.
MAX_JUMP = 0.25


class Scene(NamedTuple):
    """A track on the grid of ticks, and the actions in it."""

    track: Track
    marks: tuple[Mark, ...] = ()


class Synthesiser:
    """Makes scenes that have exactly `inputs`, from those parts of a dataset that have them."""

    def __init__(
        self, dataset: Dataset, inputs: frozenset[Input], negatives: Sequence[Track], rng: Generator
    ) -> None:
        self.inputs, self._rng, self._mirrors = inputs, rng, dataset.mirrors
        self._negatives = [negative for negative in negatives if inputs <= negative.inputs]
        self._negative_share = DRAWN_SHARE if "depth" in inputs else NEGATIVE_SHARE
        self.takes = [take for take in dataset.takes if inputs <= take.track.inputs]
        self.clips = [clip for clip in dataset.clips if inputs <= clip.track.inputs]
        self.life = [take for take in dataset.life if inputs <= take.track.inputs]
        self._donors = [
            take.track.only(frozenset({"skeleton"}))
            for take in (*self.takes, *self.life)
            if "skeleton" in inputs and not take.marks and np.ptp(take.track.times) > 1
        ]
        self._hard = [hard for hard in dataset.hard if inputs <= hard.take.track.inputs]
        self._hardness = np.cumsum([hard.weight for hard in self._hard])
        self._gestures = dataset.gestures
        by_class = defaultdict(list)
        for clip in self.clips:
            by_class[clip.mark.label].append(clip)
        self._classes = list(by_class.values())
        # A short gesture yields few windows each time, and so is played more often.
        seconds = [np.mean([clip.mark.done - clip.mark.onset for clip in clips]) for clips in self._classes]
        self._chances = np.cumsum(np.clip(seconds, 0.5, 4) ** -BALANCE)
        self._uncut = np.cumsum([0, *(np.ptp(take.track.times) for take in self.takes)])
        cut = sum(np.ptp(clip.track.times) for clip in self.clips)
        self._excerpt_share = (
            min(0.45, max(0.15, self._uncut[-1] / (self._uncut[-1] + cut))) if self.takes else 0
        )

    def scene(self) -> Scene:
        """An excerpt of an uncut recording or a few pieces spliced, by another body, from another angle."""
        rng, kind = self._rng, self._rng.random()
        if kind < HARD_SHARE * min(len(self._hard) / 50, 1):
            take, time, _ = self._hard[np.searchsorted(self._hardness, rng.uniform(0, self._hardness[-1]))]
            scene = self._excerpt(take, time - AROUND_HARD[0], time + AROUND_HARD[1])
        elif self.life and kind > 1 - LIFE_SHARE:
            scene = self._excerpt(self.life[rng.integers(len(self.life))], 0, np.inf)
        elif not self.clips or rng.random() < self._excerpt_share:
            take = self.takes[np.searchsorted(self._uncut, rng.uniform(0, self._uncut[-1])) - 1]
            middle = rng.uniform(*take.track.times[[0, -1]])
            scene = self._excerpt(take, middle - EXCERPT / 2, middle + EXCERPT / 2)
        else:
            scene = self.spliced()
        track = scene.track
        if track.joints is not None:
            acting = {self._gestures[mark.label].limbs for mark in scene.marks if mark.label != SKIP}
            track = replace(track, joints=augmentation.occlude(track.joints, acting, rng))
        return Scene(self._disguised(track), scene.marks)

    def spliced(self) -> Scene:
        """Actions, negatives and false starts, with rest and transitions between them."""
        pieces = []
        for kind in self._rng.random(PIECES):
            if self._negatives and kind < self._negative_share:
                negative = self._negatives[int(self._rng.integers(len(self._negatives)))]
                pieces.append(
                    self._played(negative, (), augmentation.playhead(self._rng, negative.times[-1]))
                )
            else:
                pieces.append(
                    self._aborted(self._pick()) if kind > 1 - ABORTED_SHARE else self._action(self._pick())
                )
        return _splice([self._mixed(piece) for piece in pieces], self._rng)

    def varied_clip(self) -> tuple[Track, int]:
        """One action, as somebody else might have performed and cut it, and its class."""
        clip = self._pick()
        mark = clip.mark
        start = self._rng.uniform(mark.start, max(mark.start, (2 * mark.onset + mark.unsure) / 3))
        end = self._rng.uniform(max(start, min(mark.end, (mark.ripe + 2 * mark.done) / 3)), mark.end)
        track, marks = self._played(clip.track, [mark], start + augmentation.playhead(self._rng, end - start))
        return self._disguised(track), marks[0].label

    def _pick(self) -> Clip:
        clips = self._classes[np.searchsorted(self._chances, self._rng.uniform(0, self._chances[-1]))]
        return clips[self._rng.integers(len(clips))]

    def _excerpt(self, take: Take, start: float, end: float) -> Scene:
        start, end = max(take.track.times[0], start), min(take.track.times[-1], end)
        marks = [
            mark if mark.onset >= start else mark._replace(label=SKIP, unsure=start)
            for mark in take.marks
            if mark.end > start and mark.unsure < end
        ]
        # An action that the excerpt cuts off keeps its clock, which runs on past the scene's end.
        return self._mixed(
            self._played(take.track, marks, start + augmentation.playhead(self._rng, end - start))
        )

    def _action(self, clip: Clip) -> Scene:
        start, end = clip.mark.start, clip.mark.end
        if self._rng.random() < 0.5 and clip.loop and clip.loop[1] - clip.loop[0] > 0.1:
            first, last = clip.loop
            extra = (last - first) * np.ceil(self._rng.uniform(0.2, 4) / (last - first))
            moments = start + augmentation.playhead(self._rng, end - start + extra)
            looped = np.where(
                moments < last + extra, first + (moments - first) % (last - first), moments - extra
            )
            mark = clip.mark._replace(end=end + extra, done=max(clip.mark.done, last) + extra)
            return self._played(clip.track, [mark], moments, np.where(moments < last, moments, looped))
        kind = 1.0 if clip.held or clip.whole_run else self._rng.random()
        if kind < REPEATED_SHARE and (repeated := self._repeated(clip)):
            return repeated
        if REPEATED_SHARE <= kind < REPEATED_SHARE + HALTED_SHARE and (halted := self._halted(clip)):
            return halted
        return self._played(clip.track, [clip.mark], start + augmentation.playhead(self._rng, end - start))

    def _repeated(self, clip: Clip) -> Scene | None:
        """A few cycles with no rest between them, which may not even go all the way back to rest."""
        mark, points = clip.mark, clip.points
        first = mark.onset + max(self._rng.uniform(-0.5, 0.9), 0) * (mark.unsure - mark.onset)
        a, b, c = np.minimum(
            (np.array([first, mark.ripe, mark.done]) - mark.start) * RATE, len(points) - 1
        ).astype(int)
        seams = body.lengths(points[b : c + 3] - points[a]).max(axis=1)
        last = min(mark.start + (b + seams.argmin()) / RATE, mark.end)
        if (
            seams.min() > min(MAX_SEAM, body.lengths(points[a : b + 1] - points[a]).max() / 2)
            or last < first + 0.4
        ):
            return None
        period, repeats = last - first, int(self._rng.integers(1, 4))
        clock = mark.start + augmentation.playhead(self._rng, mark.end - mark.start + repeats * period)
        cycles = np.clip((clock - first) // period, 0, repeats)
        again = mark._replace(onset=first, unsure=max(mark.unsure, first + 0.4 * (mark.ripe - first)))
        marks = [
            (again if n else mark)._replace(done=min(mark.done, last) if n < repeats else mark.done)
            for n in range(repeats + 1)
        ]
        marks = [each.shifted(n * period) for n, each in enumerate(marks)]
        track, timed = self._played(clip.track, marks, clock, clock - cycles * period)
        if track.joints is not None:
            track = replace(track, joints=_seamless(track.joints, np.flatnonzero(np.diff(cycles)) + 1))
        return Scene(track, timed)

    def _halted(self, clip: Clip) -> Scene | None:
        """An action that goes out and back, and stops for a while where it turns."""
        mark, points = clip.mark, clip.points
        away = body.lengths(points - points[0]).max(axis=1)
        turn, seconds = mark.start + away.argmax() / RATE, self._rng.uniform(0.3, 2.5)
        if away[-1] > away.max() / 2 or speed(points)[away.argmax()] > 3 * STILL:
            return None
        clock = mark.start + augmentation.playhead(self._rng, mark.end - mark.start + seconds)
        later = mark.retimed(lambda moments: moments + seconds * (moments > turn))
        return self._played(clip.track, [later], clock, clock - np.clip(clock - turn, 0, seconds))

    def _aborted(self, clip: Clip) -> Scene:
        mark = clip.mark
        if clip.held or clip.loop:
            return self._action(clip)
        turn = mark.onset + self._rng.uniform(0.2, 0.5) * (mark.unsure - mark.onset)
        outward = mark.start + augmentation.playhead(self._rng, turn - mark.start)
        return self._played(clip.track, (), np.concatenate([outward, outward[::-1]]))

    def _played(
        self, track: Track, marks: Sequence[Mark], clock: NDArray, shown: NDArray | None = None
    ) -> Scene:
        """Play a track as `clock`, which marks go by, runs; perhaps mirrored, and in another style."""
        played = track.only(self.inputs).sample(clock if shown is None else shown)
        beyond = np.append(clock, clock[-1] + 100), np.append(played.times, played.times[-1] + 100)
        marks = [mark.retimed(lambda moments: np.interp(moments, *beyond)) for mark in marks]
        images = [SKIP if mark.label == SKIP else self._mirrors[mark.label] for mark in marks]
        # If every gesture's mirror image is a gesture, then background's is background.
        if None not in (images or self._mirrors) and self._rng.random() < 0.5:
            played = augmentation.mirror(played)
            marks = [mark._replace(label=image or 0) for mark, image in zip(marks, images, strict=True)]
        if played.joints is not None:
            played = replace(played, joints=augmentation.restyle(played.joints, self._rng))
        return Scene(played, tuple(marks))

    def _mixed(self, scene: Scene) -> Scene:
        rng, (track, marks) = self._rng, scene
        if not self._donors or rng.random() > MIXED_SHARE or any(mark.label == SKIP for mark in marks):
            return scene
        gestures = [self._gestures[mark.label] for mark in marks]
        leading, *others = {None if gesture.held else gesture.limbs for gesture in gestures} or {"arms"}
        groups = [] if others else augmentation.idle_limbs(track.skeleton, leading)
        if not (limbs := [limb for group in groups if rng.random() < 0.75 for limb in group]):
            return scene
        donor = self._donors[rng.integers(len(self._donors))]
        seconds = np.ptp(donor.times)
        clock = rng.uniform(0, seconds) + track.times * rng.uniform(0.3, 1.1)
        to_and_fro = donor.sample(donor.times[-1] - np.abs(clock % (2 * seconds) - seconds))
        joints = augmentation.mix_limbs(
            track.skeleton, to_and_fro.skeleton, limbs, min(rng.uniform(0.4, 1.4), 1)
        )
        return Scene(replace(track, joints=joints), marks)

    def _disguised(self, track: Track) -> Track:
        if track.joints is not None:
            joints = augmentation.rebuild(augmentation.reposture(track.joints, self._rng), self._rng)
            track = replace(track, joints=augmentation.degrade(joints, self._rng))
        if track.clouds is not None and self._rng.random() < SLOW_SENSOR_SHARE:
            track = replace(track, clouds=_thinned(track.clouds, int(self._rng.integers(2, 5))))
        return augmentation.turn(track, self._rng)


def _seamless(joints: NDArray, seams: NDArray) -> NDArray:
    """Joints (T, 20, 3) with the jump before each of some ticks spread over the ticks after it."""
    for seam in seams:
        fading = np.linspace(0.9, 0, 8, dtype=np.float32)[: len(joints) - seam, None, None]
        joints[seam : seam + len(fading)] += fading * (joints[seam - 1] - joints[seam])
    return joints


def _thinned(clouds: Sequence[NDArray | None], stride: int) -> list[NDArray | None]:
    """The clouds that a sensor would deliver which takes `stride` ticks for a frame."""
    kept, due = list(clouds), 0
    for tick, cloud in enumerate(clouds):
        if tick < due:
            kept[tick] = None
        elif cloud is not None:
            due = tick + stride
    return kept


def _splice(pieces: Sequence[Scene], rng: Generator) -> Scene:
    """Play pieces one after another as one person would, with a pause before each and after the last."""
    first = pieces[0].track
    joints = [] if first.joints is None else [_resting(first.joints[0], rng)[None]]
    clouds: list[NDArray | None] = [] if first.clouds is None else first.clouds[:1]
    marks: list[Mark] = []
    ticks = 1
    for track, own in pieces:
        pause = int(rng.exponential(0.6) * RATE)
        if track.joints is not None:
            fitted = _fitted(track.joints, joints[-1][-1])
            if fitted is None:
                continue
            joints += [_bridge(joints[-1][-1], fitted[0], pause, rng), fitted]
            pause = len(joints[-2])
        if track.clouds is not None:
            clouds += [None] * pause + track.clouds
        marks += [mark.shifted((ticks + pause) / RATE) for mark in own]
        ticks += pause + len(track.times)
    tail = int(rng.uniform(0.6, 2.5) * RATE)
    if joints:
        joints.append(_bridge(joints[-1][-1], _resting(joints[-1][-1], rng), tail, rng, pause_first=False))
        tail = len(joints[-1])
    track = Track(
        np.arange(ticks + tail) / RATE,
        np.concatenate(joints, dtype=np.float32) if joints else None,
        clouds + [None] * tail if clouds else None,
    )
    return Scene(track, tuple(marks))


def _resting(pose: NDArray, rng: Generator) -> NDArray:
    return at_rest(pose, rng) if rng.random() < 0.6 else pose


def _fitted(joints: NDArray, pose: NDArray) -> NDArray | None:
    """A motion with the build and place of `pose`, or None if it starts from too different a posture."""
    bones, target = to_bones(joints), to_bones(pose)
    scale = body.lengths(target[1:]).sum() / (body.lengths(bones[0, 1:]).sum() + 1e-6)
    fitted = (joints - joints[0, 0]) * scale
    telling = [s.HEAD, s.KNEE_LEFT, s.KNEE_RIGHT]
    jump = fitted[0, telling] @ facing(fitted[0]) - (pose[telling] - pose[0]) @ facing(pose)
    return None if body.lengths(jump).max() > MAX_JUMP else fitted + pose[0]


def _bridge(start: NDArray, end: NDArray, pause: int, rng: Generator, pause_first: bool = True) -> NDArray:
    """Ticks (T, 20, 3) that ease from one pose to the other, with `pause` still ones before or after."""
    moving = int(body.lengths(end - start).max() / rng.uniform(0.5, 1.3) * RATE) + 2
    before = int(rng.integers(1 + (pause if pause_first else min(pause, 9))))
    share = np.clip((np.arange(pause + moving) - before + 1) / moving, 0, 1)[:, None, None]
    return to_joints(to_bones(start) + (3 - 2 * share) * share**2 * to_bones(end - start))
