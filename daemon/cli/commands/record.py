"""`kinact record`."""

import logging
import math
import shlex
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.options import CapOption, ForceOption, ReadOption
from kinact.daemon.cli.settings import (
    ConfigOption,
    SourceArgument,
    SpeedOption,
    TrackOption,
    load_settings,
)
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)

#: How many takes there are, and the seconds that one may last, unless the user says otherwise.
TAKES, TAKE_SECONDS = 5, 10.0


def record(
    source: SourceArgument = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="An .mcap file or a folder. With --label, the folder of training data; data by default.",
        ),
    ] = None,
    depth: Annotated[bool, typer.Option("--depth", help="Record depth images too.")] = False,
    cap: CapOption = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            metavar="S", min=0.1, help="Stop after this long. With --label, each take; 10 by default."
        ),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Record examples of this gesture, trimmed to their motion."),
    ] = None,
    takes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many examples; 5 by default.")
    ] = None,
    countdown: Annotated[int, typer.Option(metavar="S", min=0, help="Seconds before each take.")] = 3,
    config: ConfigOption = None,
    track: TrackOption = None,
    speed: SpeedOption = None,
    force: ForceOption = False,
    read: ReadOption = None,
) -> None:
    """Capture a source until stopped, or record examples of a gesture."""
    from msgspec.structs import replace

    from kinact.daemon.recording.capture import TakeSession
    from kinact.daemon.recording.destinations import choose_destination
    from kinact.daemon.recording.recorder import Recorder
    from kinact.daemon.recording.takes import holds_takes, label_folder, record_folder, spelling
    from kinact.daemon.recording.whole import capture, perceive
    from kinact.daemon.signals import stop_signal
    from kinact.daemon.sources import open_source

    settings = load_settings(
        config, source=source, record_depth=depth or None, record_cap=cap, track=track, speed=speed, read=read
    )
    settings = replace(
        settings, fallback=None, loop=False, record_cap=cap
    )  # The file's cap is for `run`'s folder.
    if not settings.track and (label is not None or not settings.record_depth):
        log.warning("Tracking is off: only skeletons that the source itself delivers are recorded.")

    if label is None:
        if output is None or takes is not None:
            raise KinactError("Give -o FILE.mcap to capture the source, or --label NAME to record examples.")
        destination = choose_destination(output, settings, force)
        with stop_signal() as stopped, open_source(settings) as opened:
            log.info("Recording %s to %s. Ctrl+C ends it.", opened.name, output)
            recorder = Recorder(destination, lossless=not opened.paced)
            capture(perceive(opened, settings.track, stopped), recorder, seconds or math.inf)
        print(*destination.files, sep="\n")
        return

    folder, takes, saved = output or record_folder(settings), takes or TAKES, 0
    folders = list(dict.fromkeys([folder, *filter(holds_takes, [] if output else [settings.console.data])]))
    label = spelling(label, folders)
    with stop_signal() as stopped, open_source(settings) as opened:
        label_folder(folder, label)
        frames = perceive(opened, settings.track, stopped)
        for path in TakeSession(frames, settings, countdown, seconds or TAKE_SECONDS).record(
            folder, label, takes
        ):
            print(path, flush=True)
            saved += 1
        if saved < takes and not stopped():
            raise KinactError(
                f"{opened.name} ended after {saved} of {takes} takes. Those are saved in {folder}."
            )
    data = shlex.join(map(str, folders))
    log.info("Saved %d of %d takes. Next: kinact train %s -o gestures.kinact", saved, takes, data)
