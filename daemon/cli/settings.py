"""Options that stand for keys of the configuration file, shared by the commands that read it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kinact.daemon.cli.options import read_options
from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from kinact.daemon.config import Config

SourceArgument = Annotated[
    str | None,
    typer.Argument(
        help="auto (the default), kinect1, kinect2, realsense, demo (a simulated performer),"
        " a bridge's endpoint, or a recording.",
        show_default=False,
    ),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="A TOML file of settings, which flags override."),
]
SpeedOption = Annotated[
    str | None,
    typer.Option("--speed", metavar="X", help="The pace of a replay: 2 is twice as fast, max is unpaced."),
]
SensitivityOption = Annotated[
    list[str] | None,
    typer.Option(
        "--sensitivity",
        metavar="[LABEL=]X",
        help="From 0 (fewer false events) to 1 (fewer misses), overall or for one label; 0.5 by default."
        " May be repeated.",
    ),
]
FollowOption = Annotated[
    str | None,
    typer.Option("--follow", metavar="WHOM", help="everyone (the default), nearest, or first (to arrive)."),
]
TrackOption = Annotated[
    bool | None,
    typer.Option(
        "--track/--no-track",
        help="Estimate skeletons for people who are seen only in depth; on by default.",
        show_default=False,
    ),
]


def load_settings(
    config: Path | None,
    speed: str | None = None,
    sensitivity: list[str] | None = None,
    read: list[str] | None = None,
    **flags: Any,
) -> Config:
    """The configuration file's settings under the command line's."""
    from msgspec.structs import replace

    from kinact.daemon.config import load_config

    settings = load_config(
        config, speed=parse_speed(speed), sensitivity=parse_sensitivity(sensitivity), **flags
    )
    return replace(settings, read=read_options(read, settings.read))


def parse_speed(text: str | None) -> float | str | None:
    if text is None or text == "max":
        return text
    try:
        return float(text)
    except ValueError:
        raise KinactError(
            f"--speed {text} is not a speed. Give a number, such as 0.5 or 2, or max."
        ) from None


def parse_sensitivity(texts: list[str] | None) -> dict[str, float]:
    """The value for each label, with "*" for the overall one."""
    values = {}
    for text in texts or ():
        label, _, number = text.rpartition("=")
        try:
            values[label.strip() or "*"] = float(number)
        except ValueError:
            raise KinactError(
                f"--sensitivity {text} is not understood. Give a number from 0 to 1, such as 0.7 or wave=0.7."
            ) from None
    return values
