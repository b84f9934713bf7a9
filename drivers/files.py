"""Writing files without losing what is already there. Every command checks its outputs with `check_output`."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kinact.drivers.errors import InputError, KinactError

#: Seconds to wait for Windows to let go of a file. A virus scanner or a reader often has it for a moment.
RELEASE_WITHIN = 3.0


def check_output(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path before any work is spent on it.

    `force` allows replacing a file, but never one of `inputs`, under whatever name or link.
    """
    with writing(path):
        if path.is_dir():
            raise KinactError(f"{path} is a folder. Give the name of a file to write.")
        if is_absent(path.parent) or not path.parent.is_dir():
            raise KinactError(f"{path}: the folder {path.parent} does not exist. Create it first.")
        if not is_absent(path):
            if not path.is_file():
                raise KinactError(f"{path} is a device or a pipe. Give the name of a file to write.")
            if same := next((file for file in inputs if _same_file(path, file)), None):
                alias = "" if same == path else f" ({same})"
                raise KinactError(f"{path} is an input of this command{alias}. Write to another file.")
        if os.path.lexists(path) and not force:
            raise KinactError(f"{path} already exists. Choose another name, or pass --force to replace it.")
        if sys.platform == "win32" and path.exists() and not _replace_when_free(path, path):
            raise KinactError(f"{path} is open in a program, or read-only. Close it, or choose another name.")
        probe = temporary_beside(path)
        try:
            probe.write_bytes(b"\0")
        finally:
            discard(probe)


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends without an error."""
    temporary = temporary_beside(path)
    try:
        with writing(path):
            yield temporary
            put_in_place(temporary, path)
    finally:
        discard(temporary)


def temporary_beside(path: Path) -> Path:
    """An unused, hidden name in the folder of `path`, with its suffix."""
    return path.with_name(f".{secrets.token_hex(6)}.part{path.suffix[:16]}")


def put_in_place(temporary: Path, path: Path, keep_mode: bool = True) -> None:
    """Rename a written file. It gets the permissions of the file that it replaces, whose other links stay."""
    with temporary.open("rb+") as file:
        os.fsync(file.fileno())
    if keep_mode:
        with suppress(OSError):
            shutil.copymode(path, temporary)
    if not _replace_when_free(temporary, path):
        kept = temporary.replace(path.with_name(f"{path.name}.new"))
        raise KinactError(
            f"{path} is open in a program, or read-only, so the new file was saved as {kept.name}."
        )


def discard(temporary: Path) -> None:
    """Delete a file of our own, if that can be done."""
    with suppress(OSError):
        temporary.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the failures of writing `path` into the message that users see."""
    try:
        yield
    except OSError as error:
        raise KinactError(f"{path} could not be written: {error.strerror or error}.") from error


def as_path(path: str | os.PathLike[str]) -> Path:
    """A path that a caller of the library gave."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected a path, as a string or a Path, not {type(path).__name__}.")
    return Path(path)


def is_absent(path: Path) -> bool:
    """Whether nothing is there. Where a permission or the name is at fault, this raises; `Path.exists` says no."""
    try:
        path.stat()
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) or error.errno == errno.ELOOP:
            return True
        raise
    return False


def _replace_when_free(source: Path, path: Path) -> bool:
    """False if Windows keeps refusing, as it does for a file that any program has open."""
    deadline = time.monotonic() + RELEASE_WITHIN
    while True:
        try:
            source.replace(path)
            return True
        except PermissionError:
            if sys.platform != "win32":
                raise
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
