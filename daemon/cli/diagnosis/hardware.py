"""What Linux's USB tells about the Kinects: power, permissions, link speed and memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from kinact.daemon.cli.diagnosis.result import Finding
from kinact.drivers.sensors.usb import VENDOR, Part, usbfs_megabytes

NAMES = {"kinect1": "Kinect v1", "kinect2": "Kinect v2"}
#: The slowest link that carries each sensor's depth: its Mbit/s and its name.
LINKS = {"kinect1": (480, "USB 2"), "kinect2": (5000, "USB 3")}
#: Each Kinect v2 keeps this many megabytes of transfers queued, which is all that Linux allows by default.
QUEUED_MEGABYTES = 16
ASMEDIA = "0x1b21"
RULES = "Install 70-kinact.rules as docs/deployment.md shows"


def check_usb(parts: list[Part], root: Path) -> Iterator[Finding]:
    """Findings for each sensor of which a part is plugged in."""
    cameras = [part for part in parts if part.role == "camera"]
    for sensor in sorted({part.sensor for part in parts} - {camera.sensor for camera in cameras}):
        yield Finding(
            "power",
            "failed",
            f"A {NAMES[sensor]} is plugged in, but its camera does not show. Connect its power supply.",
        )
    for camera in cameras:
        serial = f", serial {camera.serial}" if camera.serial else ""
        yield Finding("usb", "ok", f"{NAMES[camera.sensor]} ({VENDOR}:{camera.product}{serial})")
        yield _permission(camera.node)
        yield _link(camera)
        if camera.autosuspend:
            yield Finding("autosuspend", "warning", f"Linux may suspend the sensor when idle. {RULES}.")
    if count := sum(camera.sensor == "kinect2" for camera in cameras):
        yield _memory(usbfs_megabytes(root), count)


def _permission(node: Path) -> Finding:
    if not node.exists():
        return Finding("permission", "failed", f"{node} does not exist. Give the container /dev/bus/usb.")
    if not os.access(node, os.R_OK | os.W_OK):
        return Finding(
            "permission",
            "failed",
            f"This user may not open {node}. {RULES}, run `sudo usermod -aG kinect $USER`, and log in again.",
        )
    return Finding("permission", "ok", f"this user may open {node}")


def _link(camera: Part) -> Finding:
    needed, standard = LINKS[camera.sensor]
    if 0 < camera.speed < needed:
        return Finding(
            "link speed",
            "failed",
            f"{camera.speed:g} Mbit/s is too slow. Use a {standard} port, without a hub or an extension.",
        )
    if camera.sensor == "kinect2" and camera.controller == ASMEDIA:
        return Finding(
            "link speed", "warning", "ASMedia controllers are known to fail. Use an Intel or NEC one."
        )
    return Finding("link speed", "ok", f"{camera.speed:g} Mbit/s" if camera.speed else "unknown")


def _memory(limit: float | None, sensors: int) -> Finding:
    needed = sensors * QUEUED_MEGABYTES
    if limit is None or limit >= 2 * needed:
        return Finding("usbfs memory", "ok", "no limit" if limit is None else f"{limit:g} MB")
    return Finding(
        "usbfs memory",
        "failed" if limit < needed else "warning",
        f"The limit is {limit:g} MB, and depth alone queues {needed} MB. Add"
        f" usbcore.usbfs_memory_mb={4 * needed} to the kernel's command line, and restart.",
    )
