"""The `kinact` command: picks the subcommand and turns expected errors into one message."""

import glob
import importlib
import os
import sys
from typing import Annotated

import typer

from kinact.daemon.cli.terminal import printable, set_up_logging, set_up_stdout
from kinact.drivers.errors import KinactError

COMMANDS = (
    "demo",
    "run",
    "listen",
    "record",
    "train",
    "detect",
    "classify",
    "evaluate",
    "convert",
    "info",
    "doctor",
    "bridge",
    "keygen",
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kinact {version('kinact')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Recognise actions from a Kinect or a recording, and publish one label per action."""


def expand_wildcards(arguments: list[str]) -> list[str]:
    """What a Unix shell would have done, for Windows. An option's lone `*` means every label, not every file."""
    expanded = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        literal = argument == "*" and before.startswith("--")
        pattern = os.path.expanduser(os.path.expandvars(argument))  # noqa: PTH111
        expanded += [argument] if literal else sorted(glob.glob(pattern, recursive=True)) or [pattern]  # noqa: PTH207
    return expanded


def main() -> None:
    """Run the command that `sys.argv` names."""
    # A frame's matrices are small: a thread pool only spins beside them. This must precede numpy's import.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    set_up_stdout()
    set_up_logging()

    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in [word for word in sys.argv[1:2] if word in COMMANDS] or COMMANDS:
        app.command(name)(getattr(importlib.import_module(f"kinact.daemon.cli.commands.{name}"), name))
    try:
        app(expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:], prog_name="kinact")
    except (KinactError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        sys.exit(printable(f"kinact: {named or error}"))
