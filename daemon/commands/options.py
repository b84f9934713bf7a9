"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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


def read_options(settings: list[str] | None, base: "ReadOptions | None" = None) -> "ReadOptions":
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
            raise KinactError(f"--read {setting}: {error}. docs/formats.md lists the values.") from error
    return options
