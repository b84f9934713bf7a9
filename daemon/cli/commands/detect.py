"""`kinact detect`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.commands.train import JobsOption
from kinact.daemon.cli.options import ModelOption, ReadOption
from kinact.daemon.cli.settings import (
    ConfigOption,
    FollowOption,
    SensitivityOption,
    TrackOption,
    load_settings,
)
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)


def detect(
    recordings: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    model: ModelOption = None,
    json: Annotated[bool, typer.Option("--json", help="Print each message as a line of JSON.")] = False,
    topic: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="action (the default), progress, posture, person, state or skeleton. May be repeated.",
        ),
    ] = None,
    config: ConfigOption = None,
    sensitivity: SensitivityOption = None,
    follow: FollowOption = None,
    track: TrackOption = None,
    jobs: JobsOption = None,
    read: ReadOption = None,
) -> None:
    """Print the actions in recordings: the same that `run` would publish."""
    from kinact.client.subscriber import TOPICS
    from kinact.daemon.cli.batch import detect_files
    from kinact.daemon.cli.display import as_json, describe
    from kinact.drivers.formats import distinct_recordings

    topics, known = topic or ["action"], [name for name in TOPICS if name != "status"]
    if unknown := [name for name in topics if name not in known]:
        raise KinactError(f"A recording has no topic {unknown[0]!r}. Choose among {', '.join(known)}.")
    settings = load_settings(
        config, model=model, sensitivity=sensitivity, follow=follow, track=track, read=read
    )
    paths = distinct_recordings(recordings, settings.read)
    errors = 0
    for path, result in detect_files(paths, settings, topics, jobs):
        if isinstance(result, KinactError):
            if len(paths) == 1:
                raise result
            errors += 1
            log.error("%s", result)
        elif json:
            print(as_json(result, file=str(path)))
        else:
            print(f"{path}  " * (len(paths) > 1) + describe(result))
    if errors:
        raise KinactError(
            f"{errors} of the {len(paths)} recordings could not be used; the reasons are above."
        )
