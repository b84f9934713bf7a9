"""`kinact classify`."""

import json as json_module
import logging
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.options import ModelOption, ReadOption, read_options
from kinact.drivers.errors import KinactError

log = logging.getLogger(__name__)


def classify(
    clips: Annotated[list[Path], typer.Argument(help="Recordings of one action each, or folders of them.")],
    model: ModelOption = None,
    json: Annotated[bool, typer.Option("--json", help="Print each result as a line of JSON.")] = False,
    read: ReadOption = None,
) -> None:
    """Name the action in each cut clip. The answer is always one of the model's labels."""
    from kinact.drivers.formats import distinct_recordings, open_recording
    from kinact.models.evaluation.results import name_clip
    from kinact.models.recognition.store import load_model

    options, loaded = read_options(read), load_model(model)
    paths = distinct_recordings(clips, options)
    errors = 0
    for path in paths:
        try:
            label, score = name_clip(recording := open_recording(path, options), loaded) or (None, 0.0)
            if label is None:
                raise KinactError(
                    f"{path}: nobody is tracked in this clip, so there is no action to name. "
                    f"{recording.nobody_hint}"
                )
        except KinactError as error:
            if len(paths) == 1:
                raise
            errors += 1
            log.error("%s", error)
            continue
        result = {"file": str(path), "label": label, "score": round(score, 4)}
        print(json_module.dumps(result) if json else f"{path}  {label}  {score:.2f}")
    if errors:
        raise KinactError(f"{errors} of the {len(paths)} clips could not be used; the reasons are above.")
