"""`kinact doctor`."""

import logging
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.options import ModelOption
from kinact.daemon.cli.settings import ConfigOption, SourceArgument, load_settings
from kinact.drivers.errors import KinactError


def doctor(
    source: SourceArgument = None,
    config: ConfigOption = None,
    model: ModelOption = None,
    bind: Annotated[str | None, typer.Option(metavar="ENDPOINT", help="The endpoint to check.")] = None,
    root: Annotated[
        Path,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Look for sys/ and dev/ under here."),
    ] = Path("/"),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each check.")] = False,
) -> None:
    """Check the sensor, its libraries and the settings, and say how to mend what fails."""
    import msgspec

    from kinact.daemon.cli.diagnosis.checks import check_settings, check_source
    from kinact.daemon.cli.diagnosis.result import Finding

    logging.getLogger("kinact.drivers.sensors").setLevel(logging.ERROR)  # The findings say the same.
    failed: list[str] = []

    def report(finding: Finding) -> None:
        line = f"{finding.result:<8} {finding.check:<14} {finding.text}"
        print(msgspec.json.encode(finding).decode() if as_json else line, flush=True)
        if finding.result == "failed":
            failed.append(finding.check)

    settings = load_settings(None, source=source, model=model, bind=bind)
    try:
        settings = load_settings(config, source=source, model=model, bind=bind)
    except KinactError as error:
        report(Finding("configuration", "failed", f"{error} The other checks use the defaults."))
    loaded = [] if failed else [Finding("configuration", "ok", str(config or "the defaults"))]
    for finding in chain(check_source(settings, root), loaded, check_settings(settings)):
        report(finding)
    if failed:
        raise KinactError(f"Failed: {', '.join(dict.fromkeys(failed))}.")
