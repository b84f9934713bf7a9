"""The error that users are meant to see."""

import sys


class KinactError(Exception):
    """An expected failure. Its message names the file or device, the cause and the remedy."""


class InputError(KinactError, ValueError):
    """An argument of the Python library that cannot be used. Its message says what was expected."""


def install_command(extra: str) -> str:
    """What adds an extra to this very installation, which for a service is not the one on the PATH."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} -m pip install "kinact[{extra}]"'
