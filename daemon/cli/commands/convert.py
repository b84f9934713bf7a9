"""`kinact convert`: any readable recording to MCAP or skeleton CSV."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinact.daemon.cli.options import ForceOption, ReadOption, read_options
from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from kinact.drivers.formats import Recording
    from kinact.drivers.frame import Frame

log = logging.getLogger(__name__)


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A recording of any format.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The .mcap or .csv file to write.")],
    track: Annotated[bool, typer.Option("--track", help="Estimate skeletons from depth.")] = False,
    read: ReadOption = None,
    force: ForceOption = False,
) -> None:
    """Convert a recording to .mcap or to skeleton .csv. Its label file is copied along."""
    from kinact.drivers.files import atomic_output, check_output
    from kinact.drivers.formats import open_recording, write_recording
    from kinact.drivers.formats.inputs import input_files
    from kinact.drivers.formats.writing import holds_depth

    keeps_depth = holds_depth(target)
    check_output(target, force, input_files(source))
    recording = open_recording(source, read_options(read))
    if not (keeps_depth or track or "skeleton" in recording.inputs):
        raise KinactError(
            f"{source} has only depth, and a .csv holds only skeletons. "
            "Pass --track to estimate skeletons, or write an .mcap."
        )
    labels = _labels_to_copy(source, target, force)
    frames = _with_progress(recording.frames())
    write_recording(target, _tracked(frames, recording) if track else frames)
    log.info("Wrote %s", target)
    if labels:
        with atomic_output(labels[1]) as temporary:
            temporary.write_bytes(labels[0].read_bytes())
        log.info("Copied its labels to %s", labels[1])


def _labels_to_copy(source: Path, target: Path, force: bool) -> tuple[Path, Path] | None:
    """The source's label file and the target's, unless there is nothing to do."""
    from kinact.drivers.files import check_output
    from kinact.drivers.formats import find_recordings
    from kinact.drivers.formats.label_names import labels_path

    old, new = labels_path(source), labels_path(target)
    if not old.is_file() or (new.is_file() and new.read_bytes() == old.read_bytes()):
        return None
    others = (path for path in find_recordings(target.parent) if path != target) if new.exists() else ()
    if owner := next((path for path in others if labels_path(path) == new), None):
        raise KinactError(f"{new} holds the labels of {owner.name}. Give {target.name} another stem.")
    check_output(new, force)
    return old, new


def _tracked(frames: Iterator[Frame], recording: Recording) -> Iterator[Frame]:
    """The frames with estimated skeletons. Without a single one, the output would only look like a result."""
    from kinact.models.perception.pipeline import Perception

    source, found, metric = recording.path, False, True
    for frame in filter(None, map(Perception(track=True).process, frames)):
        found = found or any(person.joints is not None for person in frame.people)
        metric = frame.intrinsics.metric if frame.intrinsics else metric
        yield frame
    if not found and not metric:
        raise KinactError(
            f"{source}: the unit of its depth is unknown, so no skeleton can be estimated. "
            "Give the millimetres that one unit stands for with --read depth_scale=..."
        )
    if not found:
        raise KinactError(f"{source}: no skeleton was found in it. {recording.nobody_hint}")


def _with_progress(frames: Iterator[Frame]) -> Iterator[Frame]:
    if not sys.stderr.isatty():
        yield from frames
        return
    from rich.console import Console

    with Console(stderr=True).status("Converting") as status:
        for index, frame in enumerate(frames):
            if index % 30 == 0:
                status.update(f"Converting: {frame.time:.0f} s")
            yield frame
