"""NTU RGB+D's `.skeleton` files."""

from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path

import numpy as np

from kinact.drivers.formats.options import ReadOptions
from kinact.drivers.formats.recording import DEFAULT_FPS, FormatError, Probe, assumed_rate
from kinact.drivers.formats.tables.rows import NOBODY, PersonIds, Rows, SkeletonRecording
from kinact.drivers.formats.tables.text import count_numbers, filled_lines, parse_lines, quote
from kinact.drivers.frame import MAX_PEOPLE
from kinact.drivers.skeleton import FROM_KINECT2, JOINTS

BODY_FIELDS = 10
#: A full joint line: x y z, two image positions, an orientation, and the SDK's tracking state.
JOINT_FIELDS = 12
KINECT2_JOINTS = 25
CUT_SHORT = "it ends before the {} frames that its first line announces. Copy it again."

#: A frame's number, a person's id, and the lines of our joints, which are none for an empty frame.
type Body = tuple[int, int, list[tuple[int, str]]]


class NtuSkeleton(SkeletonRecording):
    """A frame count; for each frame a body count; for each body a line, a joint count and a line a joint."""

    format = "NTU RGB+D skeleton"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path)
        self._fps = options.fps or DEFAULT_FPS
        self._count = _count(next(filled_lines(path)), range(10**18))
        if 2 * self._count > path.stat().st_size:
            raise FormatError(CUT_SHORT.format(self._count))
        self.notes["clock"] = assumed_rate(self._fps)

    @classmethod
    def fits(cls, probe: Probe) -> bool:
        """Whether a file's first lines are counts, up to the line of its first body."""
        lines = probe.lines
        counts = next((index for index, line in enumerate(lines) if not line.strip().isdecimal()), len(lines))
        if counts == len(lines):
            return all(line.strip() == "0" for line in lines[1:]) and (counts > 1 or lines[0].strip() == "0")
        return counts >= 2 and count_numbers(lines[counts]) == BODY_FIELDS

    def _rows(self) -> Iterator[Rows]:
        for bodies in batched(self._bodies(), 32, strict=False):
            frames, ids, joint_lines = zip(*bodies, strict=True)
            lines = [line for own in joint_lines for line in own]
            width = max(3, len(lines[0][1].split())) if lines else 3
            values = np.zeros((len(bodies), JOINTS, width))
            if lines:
                values[[bool(own) for own in joint_lines]] = parse_lines(lines, width).reshape(
                    -1, JOINTS, width
                )
            confidence = values[..., -1] / 2 if width == JOINT_FIELDS else None
            yield Rows(np.array(frames) / self._fps, values[..., :3], confidence, np.array(ids))

    def _bodies(self) -> Iterator[Body]:
        lines, people = islice(filled_lines(self.path), 1, None), PersonIds()

        def take(count: int) -> list[tuple[int, str]]:
            if len(taken := list(islice(lines, count))) < count:
                raise FormatError(CUT_SHORT.format(self._count))
            return taken

        for frame in range(self._count):
            if not (bodies := _count(take(1)[0], range(MAX_PEOPLE + 1))):
                yield frame, NOBODY, []
            for _ in range(bodies):
                (number, body), count = take(2)
                if len(fields := body.split()) != BODY_FIELDS:
                    raise FormatError(f"line {number} should describe a body, but reads {quote(body)}.")
                joints = take(_count(count, (JOINTS, 21, KINECT2_JOINTS)))
                yield (
                    frame,
                    people[fields[0]],
                    joints if len(joints) == JOINTS else [joints[i] for i in FROM_KINECT2],
                )
        if extra := next(lines, None):
            raise FormatError(
                f"line {extra[0]} comes after the last frame. Correct the count on the first line."
            )


def _count(line: tuple[int, str], allowed: range | tuple[int, ...]) -> int:
    number, text = line[0], line[1].strip()
    if not (text.isdecimal() and len(text) < 19 and int(text) in allowed):
        raise FormatError(f"line {number} should be a count of frames, bodies or joints, not {quote(text)}.")
    return int(text)
