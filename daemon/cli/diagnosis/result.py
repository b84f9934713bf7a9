"""The outcome of one check."""

from typing import Literal

import msgspec


class Finding(msgspec.Struct, frozen=True):
    """Unless all is well, `text` gives the cause and the remedy."""

    check: str
    result: Literal["ok", "warning", "failed"]
    text: str
