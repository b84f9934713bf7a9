"""Writing output files without losing what is already there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kinact.drivers.errors import KinactError


def check_output(path: Path, force: bool) -> None:
    """Refuse an output path before any work is spent on it."""
    if path.is_dir():
        raise KinactError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise KinactError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if path.exists() and not force:
        raise KinactError(f"{path} already exists. Choose another name, or pass --force to replace it.")


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends without an error."""
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise KinactError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        temporary.unlink(missing_ok=True)
