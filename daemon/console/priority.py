"""Leaving the cores to recognition."""

import os
import sys
from contextlib import suppress

#: Windows's BELOW_NORMAL_PRIORITY_CLASS, which a process's children inherit.
_BELOW_NORMAL = 0x4000


def lower_priority(pid: int, niceness: int) -> None:
    """Lower the priority of this process (0) or of its child, unless a sandbox forbids it."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _BELOW_NORMAL)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, max(niceness, os.getpriority(os.PRIO_PROCESS, pid)))
