"""The frames of public sets in which the posture is plain, going by the authors' labels and the head's height.

Nothing here uses the angles that the posture is estimated from. Frames in between postures are not judged.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import data_folder
from benchmarks.datasets import cached, numbers
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.datasets.intervals import utkinect_spans
from kinact.drivers.skeleton import HEAD, HIP_LEFT
from kinact.models.track import read_tracks

#: Seconds for which a posture must have been held before it is plain.
SETTLE = 0.5
#: Metres by which the head may differ from its height in a posture.
MARGIN = 0.12

#: Activities with both standing and sitting. UTD-MHAD numbers its own.
CHANGES = ("sit_down", "stand_up", "sit_and_stand", "a24", "a25")
#: Activities whose postures neither the label nor the head's height settles.
UNCLEAR = {("msr-daily", "vacuum"), ("ui-prmd", "sit_to_stand")}


class Clip(NamedTuple):
    """One person's recording. `truth` is a posture for each frame, or "" where it is not plain."""

    set: str
    activity: str
    subject: int
    name: str
    times: NDArray
    joints: NDArray
    truth: NDArray


@cached
def clips(name: str) -> list[Clip]:
    """One set's clips, with their plain frames."""
    found = []
    for path, activity, subject in _files(name):
        tracks = read_tracks(open_recording(path).frames(), frozenset({"skeleton"}), max_gap=np.inf)
        if tracks and (name, activity) not in UNCLEAR:
            found.append(
                (path, Clip(name, activity, subject, path.stem, tracks[0].times, tracks[0].skeleton, None))
            )
    heights = defaultdict(list)
    for _, clip in found:
        heights[clip.subject].append(np.percentile(_stature(clip), 90))
    return [
        clip._replace(truth=_truth(clip, path, np.percentile(heights[clip.subject], 75)))
        for path, clip in found
    ]


def _files(name: str) -> Iterator[tuple[Path, str, int]]:
    folder = data_folder(name)
    if name == "utd-mhad":
        for path in sorted(folder.glob("skeleton/*.mat")):
            yield path, path.stem.split("_")[0], numbers(path.stem)[1]
    elif name == "utkinect":
        yield from ((path, "stream", numbers(path.stem)[0]) for path in sorted(folder.glob("joints_*.txt")))
    else:
        for path in sorted(folder.glob("*/*.csv")):
            if not path.name.endswith(".labels.csv"):
                yield path, path.parent.name, numbers(path.stem)[0]


def _stature(clip: Clip) -> NDArray:
    """The head's height above the lowest joint of the legs."""
    return clip.joints[:, HEAD, 1] - clip.joints[:, HIP_LEFT:, 1].min(axis=1)


def _truth(clip: Clip, path: Path, stature: float) -> NDArray:
    truth = np.full(len(clip.times), "", "U8")
    head, share = clip.joints[:, HEAD, 1], _stature(clip) / stature
    top, bottom = head > np.percentile(head, 95) - MARGIN, head < np.percentile(head, 5) + MARGIN
    drop = np.ptp(np.percentile(head, [5, 95]))

    def mark(where: NDArray, posture: str) -> None:
        """From `SETTLE` after each stretch's start, or from the first frame."""
        since = np.maximum.accumulate(np.where(where, -np.inf, clip.times))
        truth[where & (clip.times - since > SETTLE)] = posture

    everywhere = np.ones(len(truth), bool)
    if clip.set == "utkinect":
        spans = {span.label: span for span in utkinect_spans(path)}
        down, up = spans.pop("sitDown"), spans.pop("standUp")
        for span in spans.values():
            truth[(clip.times >= span.start) & (clip.times <= span.end)] = "standing"
        seated = head < np.interp(down.end, clip.times, head) + MARGIN
        mark(seated & (clip.times >= down.start) & (clip.times <= up.start), "sitting")
    elif clip.activity.startswith("fall") or clip.activity == "lie_down":
        if clip.activity != "lie_down":
            mark(top & (share > 0.9), "standing")
        if drop > (0.3 if clip.activity == "lie_down" else 1.0):
            mark(bottom, "lying")
    elif clip.activity in CHANGES:
        if drop > 0.25:
            mark(top, "standing")
            mark(bottom, "sitting")
    elif clip.activity == "rise_walk_sit" or (clip.set, clip.activity) == ("msr-daily", "walk"):
        # These also sit, or pass behind a sofa.
        mark(share > 0.9, "standing")
    elif clip.set == "msr-daily":
        mark(everywhere, "sitting" if clip.name.endswith("_1") else "standing")
    elif clip.set == "smartfall" and clip.activity in ("drink", "wash_hands"):
        mark(everywhere, "sitting" if np.median(share) < 0.8 else "standing")
    else:
        mark(everywhere, "standing")
    return truth
