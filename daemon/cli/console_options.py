"""The console's options, which `run` and `demo` share."""

from pathlib import Path
from typing import Annotated

import typer

WebOption = Annotated[
    bool | None,
    typer.Option("--web/--no-web", help="Serve the browser console, to watch and teach.", show_default=False),
]
WebPortOption = Annotated[
    int | None, typer.Option("--web-port", metavar="PORT", help="The console's port; 8556 by default.")
]
WebDataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="FOLDER", help="Where the console saves takes; ./gestures by default."),
]
