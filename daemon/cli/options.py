"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from kinact.drivers.formats import ReadOptions

ReadOption = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="KEY=VALUE",
        help="What a recording does not say itself, such as fps=15, unit=mm or depth_scale=0.2. Repeatable. "
        "`kinact info` shows the keys that apply to a file.",
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="A trained model. Default: the starter model.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
CapOption = Annotated[
    float | None,
    typer.Option(metavar="GB", help="Delete the folder's oldest recordings, to keep it under this size."),
]


def read_options(settings: list[str] | None, base: ReadOptions | None = None) -> ReadOptions:
    """The options that `--read` gives, on top of those in `base`."""
    import msgspec

    from kinact.drivers.formats import ReadOptions

    options = base or ReadOptions()
    keys = ReadOptions.__struct_fields__
    for setting in settings or ():
        key, equals, value = (part.strip() for part in setting.partition("="))
        key = key.replace("-", "_")
        if not equals or key not in keys:
            raise KinactError(f"--read {setting}: write KEY=VALUE, with one of the keys {', '.join(keys)}.")
        try:
            options = msgspec.convert(
                msgspec.structs.asdict(options) | {key: value}, ReadOptions, strict=False
            )
        except msgspec.ValidationError as error:
            choices = _choices(ReadOptions.__annotations__[key])
            cause = f"choose one of {', '.join(choices)}" if choices else str(error).partition(" - at ")[0]
            raise KinactError(f"--read {setting}: {cause}.") from error
    return options


def _choices(annotation: object) -> list[str]:
    """The words that an optional Literal allows."""
    return [word for part in get_args(annotation) for word in get_args(part) if isinstance(word, str)]
