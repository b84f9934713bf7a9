"""A skeleton file and a depth file of the same take, read as one recording."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path

from kinact.drivers.formats.depth.images import DepthRecording
from kinact.drivers.formats.depth.matlab import UtdSkeleton
from kinact.drivers.formats.options import DEFAULTS, ReadOptions
from kinact.drivers.formats.recording import ONLY_PERSON, Recording
from kinact.drivers.frame import Frame, Person

#: How the names of a pair's files end, after the stem that they share. An empty suffix is a folder.
DEPTH_ENDINGS = tuple(
    tag + suffix for tag in ("_depth", "_sdepth") for suffix in (".mat", ".bin", ".npy", "")
)
SKELETON_ENDINGS = (
    *(tag + suffix for tag in ("_skeleton3D", "_skeleton") for suffix in (".csv", ".txt", ".mat", ".json")),
    *(".csv", ".tsv", ".skeleton"),
)
#: UTD-MHAD's depth runs this many frames behind its skeletons.
UTD_LAG = 2


def shared_stem(path: Path) -> str | None:
    """What the name of a pair's other file would begin with."""
    endings = (ending for ending in DEPTH_ENDINGS + SKELETON_ENDINGS if path.name.endswith(ending))
    return next((path.name.removesuffix(ending) for ending in endings), None)


def find_pair(path: Path) -> tuple[Path, Path] | None:
    """The skeleton file and the depth file of the pair that `path` belongs to, going by their names."""
    if not (stem := shared_stem(path)):
        return None
    pair = []
    for endings in (DEPTH_ENDINGS, SKELETON_ENDINGS):
        candidates = (path.with_name(stem + ending) for ending in endings)
        if (found := next((file for file in candidates if file.exists()), None)) is None:
            return None
        pair.append(found)
    return (pair[1], pair[0]) if path in pair else None


class PairedRecording(Recording):
    """The skeleton file's frames and clock, each with its depth image."""

    inputs = frozenset({"skeleton", "depth"})

    def __init__(self, skeleton: Recording, depth: DepthRecording, options: ReadOptions = DEFAULTS) -> None:
        super().__init__(skeleton.path)
        self._skeleton, self._depth = skeleton, depth
        usual_lag = UTD_LAG if isinstance(skeleton, UtdSkeleton) else 0
        self._lag = usual_lag if options.lag is None else options.lag
        self.format = f"{skeleton.format} with {depth.format}"
        self.notes = {
            **skeleton.notes,
            "depth_file": f"{depth.path.name} (--read pair=false reads either file alone)",
            "depth_lag": f"{self._lag} frames (--read lag=...)",
            **{"depth_clock" if key == "clock" else key: note for key, note in depth.notes.items()},
        }

    @cached_property
    def _in_step(self) -> bool:
        """Whether the files were written frame by frame, so that counting says more than an assumed rate."""
        count, duration = 0, 0.0
        for frame in self._skeleton.frames():
            count, duration = count + 1, max(duration, frame.time)
        if count == self._depth.count:
            return True
        alike = partial(math.isclose, rel_tol=0.1)
        return alike(count, self._depth.count) and not alike(duration, self._depth.duration, abs_tol=0.2)

    def _read(self, start: float) -> Iterator[Frame]:
        number = ONLY_PERSON
        for bodies, image in self._by_index() if self._in_step else self._by_time():
            if len(bodies.people) == 1:
                number = bodies.people[0].id
            yield bodies if image is None else _join(bodies, image, number)

    def _by_index(self) -> Iterator[tuple[Frame, Frame | None]]:
        """The few skeletons that are left without an image at the end keep the last one."""
        images = chain(
            repeat(None, max(-self._lag, 0)), islice(self._depth.frames(), max(self._lag, 0), None)
        )
        image = None
        for bodies, latest in zip_longest(self._skeleton.frames(), images):
            image = latest or image
            if bodies is not None:
                yield bodies, image

    def _by_time(self) -> Iterator[tuple[Frame, Frame | None]]:
        """Each skeleton takes the nearest image. Images far from any skeleton are frames of their own."""
        reach, shift = 0.501 / self._depth.fps, self._lag / self._depth.fps
        images = (replace(image, time=image.time - shift) for image in self._depth.frames())
        image, used = next(images, None), False
        for bodies in self._skeleton.frames():
            while image is not None and image.time < bodies.time - reach:
                if not used and image.time >= 0:
                    yield Frame(image.time), image
                image, used = next(images, None), False
            near = image is not None and image.time <= bodies.time + reach
            used |= near
            yield bodies, image if near else None
        for rest in chain(() if used or image is None else (image,), images):
            yield Frame(rest.time), rest


def _join(bodies: Frame, image: Frame, number: int) -> Frame:
    """One frame of both. The image's one mask goes to the person with the id `number`."""
    if len(bodies.people) > 1 or not image.segmented:
        return Frame(bodies.time, bodies.people, image.depth, image.intrinsics)
    people = bodies.people
    if image.people:
        people = (replace(people[0] if people else Person(number), mask=image.people[0].mask),)
    return Frame(bodies.time, people, image.depth, image.intrinsics, segmented=True)
