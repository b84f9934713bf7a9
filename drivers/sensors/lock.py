"""One kinact process for each sensor, across all users of the machine. A lock ends with its process."""

import errno
import getpass
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

#: The most bytes in which a holder describes itself.
DESCRIPTION = 200
#: Where lock files lie, on the systems that need them. macOS gives each user a temporary folder of their own.
FOLDER = Path(os.environ.get("TEMP", "") if sys.platform == "win32" else "/tmp")


class Held(Exception):
    """Another process has the lock. The message names it."""

    def __init__(self, description: bytes) -> None:
        text = description.decode(errors="replace").strip()
        super().__init__(text if text and text.isprintable() else "another kinact process")


def acquire(sensor: str) -> Callable[[], None]:
    """Take the lock of this name, or raise `Held`. Returns what releases it."""
    name = f"kinact-{quote(sensor, safe='')[:80]}"
    return _bind(name) if sys.platform == "linux" else _lock_file(name)


def _bind(name: str) -> Callable[[], None]:
    """An abstract socket, which unlike a file is shared with a service that has a /tmp of its own."""
    listener = socket.socket(socket.AF_UNIX)
    try:
        listener.bind(f"\0{name}")
    except OSError as error:
        listener.close()
        if error.errno != errno.EADDRINUSE:
            raise
        description = b""
        with suppress(OSError), socket.socket(socket.AF_UNIX) as holder:
            holder.settimeout(1)
            holder.connect(f"\0{name}")
            description = holder.recv(DESCRIPTION)
        raise Held(description) from None
    listener.listen()

    def answer() -> None:
        with suppress(OSError), listener:
            while True:
                asker, _ = listener.accept()
                with suppress(OSError), asker:
                    asker.sendall(_description())

    def release() -> None:
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
        thread.join()

    thread = threading.Thread(target=answer, name="sensor lock", daemon=True)
    thread.start()
    return release


def _lock_file(name: str) -> Callable[[], None]:
    """The file stays: removing it would let two processes each lock one of that name."""
    file = os.open(FOLDER / f"{name}.lock", os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(file, DESCRIPTION, os.SEEK_SET)  # Locked bytes cannot be read.
            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            with suppress(PermissionError):
                os.fchmod(file, 0o666)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.lseek(file, 0, os.SEEK_SET)
        description = os.read(file, DESCRIPTION)
        os.close(file)
        raise Held(description) from None
    os.lseek(file, 0, os.SEEK_SET)
    os.write(file, _description().ljust(DESCRIPTION))
    return lambda: os.close(file)


def _description() -> bytes:
    """This process. Anybody may ask, so its options are left out."""
    user = ""
    with suppress(KeyError, OSError, ImportError):
        user = f" of user {getpass.getuser()}"
    command = " ".join(["kinact", *filter(str.isalpha, sys.argv[1:2])])
    return f"`{command}` (process {os.getpid()}{user})".encode(errors="replace")[:DESCRIPTION]
