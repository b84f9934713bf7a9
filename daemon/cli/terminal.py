"""Keeping file names, labels and other programs' text from giving orders to the terminal."""

import io
import logging
import os
import re
import sys
import warnings
from typing import Any

#: Control characters but for tab and newline, the marks that reorder text, and bytes that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each unprintable character written out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda odd: ascii(odd[0])[1:-1].replace("udc", "x"), text)


def set_up_logging() -> None:
    """Send the log and the library's warnings to stderr, as printable text."""
    logging.setLogRecordFactory(_Record)
    logging.basicConfig(format="%(message)s")
    warnings.showwarning = lambda message, *_, **__: logging.getLogger("kinact").warning("%s", message)
    logging.getLogger("kinact").setLevel(logging.INFO)


def set_up_stdout() -> None:
    """Let only printable text through, and write out the characters that the terminal's encoding lacks."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        # A pipe or a file would get the local code page, in which JSON is not valid and most scripts are lost.
        for standard in (sys.stdout, sys.stderr):
            if isinstance(standard, io.TextIOWrapper):
                standard.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(stream := sys.stdout, io.TextIOWrapper):
        manner: dict[str, Any] = {key: getattr(stream, key) for key in ("line_buffering", "write_through")}
        sys.stdout = _Stream(stream.buffer, stream.encoding, "backslashreplace", **manner)


class _Record(logging.LogRecord):
    def getMessage(self) -> str:
        return printable(super().getMessage())


class _Stream(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(printable(text))
