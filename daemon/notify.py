"""Telling systemd how the daemon is doing, as sd_notify(3) describes. Elsewhere this does nothing."""

import logging
import os
import socket
import time

log = logging.getLogger(__name__)


class Notifier:
    """Speaks to the socket that the environment names."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        # A third of the limit, so that one late or lost datagram does no harm.
        self._interval = int(os.environ.get("WATCHDOG_USEC", 0)) / 3e6 if ours else 0
        self._due = 0.0

    def ready(self) -> None:
        self._send("READY=1")

    def reloading(self) -> None:
        self._send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def status(self, text: str) -> None:
        """The line that `systemctl status` shows."""
        self._send("STATUS=" + " ".join(text.split()))

    def alive(self) -> None:
        """Feed the watchdog, if that is due."""
        if self._interval and (now := time.monotonic()) >= self._due:
            self._due = now + self._interval
            self._send("WATCHDOG=1")

    def _send(self, text: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
                link.setblocking(False)
                link.sendto(text.encode(errors="replace"), self._address)
        except OSError as error:
            log.warning("systemd could not be notified at %r: %s.", self._address, error.strerror or error)
