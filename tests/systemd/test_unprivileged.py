"""The unit's command line, run without privileges, a home, or anywhere to write."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from itertools import islice
from pathlib import Path

import pytest

from kinact.drivers.simulator.performer import Performance
from tests.daemon.harness import PATIENCE, plain_subscriber, read_until
from tests.drivers.fakenect import needs_fakenect, write_config, write_dump
from tests.drivers.live import driver_processes
from tests.support import free_endpoint

REPOSITORY = Path(__file__).parents[2]
NOBODY = 65534
UNNEEDED = "site-packages test include idlelib lib2to3 distutils ensurepip *.opt-?.pyc *.a".split()  # noqa: SIM905


def reachable(folder, copy, *ignored):
    """`folder`, or a copy of it if it lies where only its owner can look, as a Python under /root does."""
    if all(path.stat().st_mode & 0o001 for path in (folder, *folder.parents)):
        return folder
    return shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns(*ignored))


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)


@pytest.fixture
def root():
    """A folder that everyone may enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def install(root):
    """The command that starts a copy of kinact, which has no byte code yet, and its environment."""
    for package in ("client", "daemon", "drivers", "models"):
        shutil.copytree(
            REPOSITORY / package, root / "opt/kinact" / package, ignore=lambda *_: ["__pycache__"]
        )
    python, environment = Path(sys.executable).resolve(), {}
    libraries = Path(sysconfig.get_path("purelib"))
    if os.geteuid() == 0:
        base = Path(sys.base_prefix).resolve()
        home = reachable(base, root / "python", *UNNEEDED)
        python, libraries = home / python.relative_to(base), reachable(libraries, root / "libraries", "torch")
        environment = {"PYTHONHOME": str(home), "LD_LIBRARY_PATH": str(home / "lib")}
    environment |= {"PYTHONPATH": f"{root / 'opt'}:{libraries}", "HOME": "/nonexistent"}
    return [python, "-m", "kinact.daemon"], environment


@needs_fakenect
def test_the_service_runs_unprivileged_from_a_read_only_install(root):
    command, environment = install(root)
    unit = (REPOSITORY / "systemd/kinact@.service").read_text().replace("%i", "hall")
    command += (
        re.search("^ExecStart=(.*)", unit, re.M)[1].replace("/etc/kinact", str(root / "opt")).split()[1:]
    )
    write_config(root / "opt/hall.toml", f'bind = "{(endpoint := free_endpoint())}"')
    dump = write_dump(root / "opt/dump", islice(Performance(["stand"], depth="kinect1").frames(), 10))
    environment |= {"FAKENECT_PATH": str(dump), "NOTIFY_SOCKET": f"@{root}", "WATCHDOG_USEC": "300000"}
    make_read_only(root / "opt")
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}

    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager,
        plain_subscriber(endpoint) as subscriber,
    ):
        manager.bind(f"\0{root}")
        manager.settimeout(PATIENCE)
        with subprocess.Popen(command, cwd=root / "opt", env=environment, **user) as daemon:
            try:
                assert manager.recv(4096) == b"READY=1"
                assert read_until(subscriber, state="streaming")[-1]["sensor"] == "hall"
                while manager.recv(4096) != b"WATCHDOG=1":
                    pass
                drivers = driver_processes(daemon.pid)
                assert Path(f"/proc/{daemon.pid}").stat().st_uid != 0
            finally:
                daemon.terminate()
    assert daemon.returncode == 0
    assert not any(driver.is_running() for driver in drivers)
    assert not list((root / "opt").rglob("__pycache__"))
