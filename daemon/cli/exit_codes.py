"""Telling a service manager whether starting the daemon again can help."""

import errno
import socket
import sys
from collections.abc import Callable
from functools import wraps

from kinact.daemon.cli.terminal import printable
from kinact.daemon.notify import Notifier
from kinact.drivers.errors import KinactError

#: EX_CONFIG of sysexits.h. The unit does not restart after it.
WRONG_SETTINGS = 78
#: What may mend itself: a port that is still taken, a network that is not up yet, a machine in want.
PASSING = (
    *("EADDRINUSE", "EADDRNOTAVAIL", "ENODEV", "ENETDOWN", "ENETUNREACH", "EHOSTUNREACH"),
    *("ENOSPC", "EDQUOT", "EIO", "ENOMEM", "EMFILE", "ENFILE"),
)


def exit_on_wrong_settings[**P](command: Callable[P, None]) -> Callable[P, None]:
    """Make the command exit with `WRONG_SETTINGS` at an expected error, unless its cause may pass."""

    @wraps(command)
    def wrapped(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except KinactError as error:
            Notifier().status(printable(str(error)))
            if _may_pass(error):
                raise
            print(printable(f"kinact: {error}"), file=sys.stderr)
            sys.exit(WRONG_SETTINGS)

    return wrapped


def _may_pass(error: BaseException | None) -> bool:
    import zmq

    if error is None:
        return False
    names = zmq if isinstance(error, zmq.ZMQError) else errno  # On Windows, their numbers differ.
    codes = [getattr(names, name, getattr(errno, name)) for name in PASSING]
    passing = isinstance(error, socket.gaierror) or getattr(error, "errno", None) in codes
    return passing or _may_pass(error.__cause__ or error.__context__)
