"""`kinact info`: what a model or recording holds, and how it was understood."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kinact.daemon.cli.options import ReadOption, read_options

if TYPE_CHECKING:
    from kinact.drivers.formats import ReadOptions


def info(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Models, recordings or label files. Default: the starter model."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each file.")] = False,
    read: ReadOption = None,
) -> None:
    """Describe a model, or show how a recording is understood."""
    from kinact.drivers.formats import distinct_recordings
    from kinact.models.recognition.store import load_model

    options = read_options(read)
    descriptions = (_describe(path, options) for path in distinct_recordings(paths or (), options))
    for index, description in enumerate(descriptions if paths else [load_model(None).describe()]):
        if as_json:
            print(json.dumps(description), flush=True)
        else:
            print("\n" * bool(index) + _as_text(description), flush=True)


def _describe(path: Path, options: ReadOptions) -> dict[str, Any]:
    from kinact.drivers.formats import open_recording
    from kinact.drivers.formats.label_names import is_labels
    from kinact.drivers.formats.labels import labels_path, read_labels
    from kinact.models.recognition.store import is_model, load_model

    if is_labels(path):
        return {
            "file": str(path),
            "format": "labels",
            "spans": [
                {k: v for k, v in s._asdict().items() if v is not None} for s in read_labels(path, options)
            ],
        }
    if is_model(path):
        return {"file": str(path)} | load_model(path).describe()
    description = open_recording(path, options).describe()
    if (labels := labels_path(path)).exists():
        counts = Counter(span.label for span in read_labels(labels, options))
        description |= {"label_file": str(labels), "labels": dict(sorted(counts.items()))}
    return description


def _as_text(description: dict[str, Any]) -> str:
    width = max(map(len, description)) + 2
    return "\n".join(
        f"{key.replace('_', ' '):<{width}}{_flatten(value)}".replace("\n", "\n" + " " * width)
        for key, value in description.items()
    )


def _flatten(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_flatten(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ("\n" if any(isinstance(item, dict) for item in value) else ", ").join(map(_flatten, value))
    # A file's own text must not be able to steer the terminal.
    return "-" if value is None else "".join(char if char.isprintable() else "?" for char in str(value))
