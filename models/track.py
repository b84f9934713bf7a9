"""One person over time: the unit that descriptors and training work on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinact.drivers.frame import Frame, Input, Person
from kinact.models.perception.occlusion import HiddenLimbs
from kinact.models.perception.pipeline import Perception

#: Streams are described on a grid of this many ticks a second, whatever the sensor's own rate.
RATE = 30
#: Someone unseen for longer than this, in seconds, starts with empty windows.
MAX_GAP = 0.6


def observe(kind: Input, frame: Frame, person: Person) -> NDArray | None:
    """What a descriptor reads of one person: joints (20, 3), or a cloud of depth points (N, 3)."""
    if kind == "skeleton":
        return person.joints
    if frame.depth is None or person.mask is None:
        return None
    from kinact.models.descriptors.egti.cloud import person_cloud

    return person_cloud(frame, person)


@dataclass(frozen=True)
class Track:
    """`times` (T,) rise strictly. `joints` is (T, 20, 3); `clouds` has None where there is no new depth.

    `id` is the person's in the recording that the track was read from.
    """

    times: NDArray
    joints: NDArray | None = None
    clouds: list[NDArray | None] | None = None
    id: int | None = None

    @property
    def inputs(self) -> frozenset[Input]:
        """The inputs that this track has."""
        held: dict[Input, object] = {"skeleton": self.joints, "depth": self.clouds}
        return frozenset(kind for kind, values in held.items() if values is not None)

    @property
    def skeleton(self) -> NDArray:
        """The joints of a track that is known to have them."""
        assert self.joints is not None
        return self.joints

    def only(self, inputs: frozenset[Input]) -> Track:
        """The track with no other inputs than these."""
        return Track(
            self.times,
            self.joints if "skeleton" in inputs else None,
            self.clouds if "depth" in inputs else None,
        )

    def between(self, start: float, end: float) -> Track:
        """The frames from `start` to `end`, in seconds."""
        part = slice(np.searchsorted(self.times, start), np.searchsorted(self.times, end, side="right"))
        return Track(
            self.times[part],
            None if self.joints is None else self.joints[part],
            None if self.clouds is None else self.clouds[part],
        )

    def sample(self, at: NDArray) -> Track:
        """The moments `at` of this track, in any order, played one a tick."""
        position = np.interp(at, self.times, np.arange(len(self.times)))
        clouds = None
        if self.clouds is not None:
            nearest = position.round().astype(int)
            fresh = np.diff(nearest, prepend=-1) != 0
            clouds = [self.clouds[i] if new else None for i, new in zip(nearest, fresh, strict=True)]
        joints = None if self.joints is None else interpolate(self.joints, position)
        return Track(np.arange(len(at)) / RATE, joints, clouds)

    def on_ticks(self) -> Track:
        """The whole track on the grid of ticks, counted from its first frame."""
        return self.sample(np.arange(self.times[0], self.times[-1] + 0.5 / RATE, 1 / RATE))


def interpolate(values: NDArray, position: NDArray) -> NDArray:
    """Rows of `values` at fractional indices, by straight lines."""
    before = position.astype(int)
    after = np.minimum(before + 1, len(values) - 1)
    share = (position - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[after] * share


def read_tracks(frames: Iterable[Frame], inputs: frozenset[Input], max_gap: float = MAX_GAP) -> list[Track]:
    """Follow each person through raw frames. An absence longer than `max_gap` seconds ends a track."""
    perception = Perception(track="skeleton" in inputs)
    runs: list[tuple[int, list[tuple[float, NDArray | None, NDArray | None]]]] = []
    current: dict[int, list[tuple[float, NDArray | None, NDArray | None]]] = {}
    limbs: dict[int, HiddenLimbs] = defaultdict(HiddenLimbs)
    for frame in filter(None, map(perception.process, frames)):
        if frame.cut:
            current.clear()
            limbs.clear()
        for person in frame.people:
            joints = limbs[person.id].fill(frame.time, person) if "skeleton" in inputs else None
            cloud = observe("depth", frame, person) if "depth" in inputs else None
            if joints is None and cloud is None:
                continue
            if person.id not in current or frame.time - current[person.id][-1][0] > max_gap:
                current[person.id] = []
                runs.append((person.id, current[person.id]))
            current[person.id].append((frame.time, joints, cloud))
    return [_assemble(id, run) for id, run in runs]


def _assemble(id: int, run: list[tuple[float, NDArray | None, NDArray | None]]) -> Track:
    times = np.array([time for time, _, _ in run])
    clouds = [cloud for _, _, cloud in run]
    posed = {time: joints for time, joints, _ in run if joints is not None}
    joints = None
    if 2 * len(posed) >= len(run):
        position = np.interp(times, list(posed), np.arange(len(posed)))
        joints = interpolate(np.stack(list(posed.values())), position)
    return Track(times, joints, clouds if any(cloud is not None for cloud in clouds) else None, id)
