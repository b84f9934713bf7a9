"""The console's settings."""

from pathlib import Path
from typing import Annotated

import msgspec


class ConsoleConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The table `[console]`."""

    #: On loopback. 0 is any free port.
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8556
    #: The training data that takes and models are saved to. It is made when the first is.
    data: Path = Path("gestures")
