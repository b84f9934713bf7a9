"""A sensor's parts on a Linux machine's USB, as sysfs shows them, and what keeps a driver from them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

INSTALL_RULES = "Install 70-kinact.rules as docs/deployment.md shows"


@dataclass(frozen=True)
class UsbModel:
    """How a kind of sensor shows on USB, and what it needs there."""

    vendor: str
    #: The role of each product id. A hub or a motor works from USB's own power; a "camera" may not.
    roles: Mapping[str, str]
    #: The slowest link that carries its depth, in Mbit/s.
    link: int
    #: The link that its best image needs, if that is faster.
    best_link: int = 0
    #: Whether its library goes through Video4Linux, and by another serial number than the one on USB.
    video4linux: bool = False
    #: Megabytes of transfers that its library keeps queued, if they come near the kernel's limit.
    queued: int = 0
    #: Makers of USB controllers that it is known to fail on, by PCI vendor id.
    bad_controllers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """One USB device that belongs to a sensor."""

    role: str
    product: str
    serial: str
    #: The link's speed in Mbit/s, or 0 if unknown.
    speed: float
    autosuspend: bool
    #: The device files that a driver opens.
    nodes: tuple[Path, ...]
    #: Whether a program has claimed it through libusb.
    claimed: bool
    #: The PCI vendor id of the USB controller, or "" if unknown.
    controller: str
    hub: Path


def find_parts(model: UsbModel | None, root: Path) -> list[Part]:
    """The parts that are plugged in. `root` holds sys/ and dev/."""
    if model is None:
        return []
    parts = [
        _part(device.resolve(), model, root)
        for device in sorted((root / "sys/bus/usb/devices").glob("*"))
        if _read(device / "idVendor") == model.vendor and _read(device / "idProduct") in model.roles
    ]
    # The cameras of newer Kinect v1 models report zeros, so libfreenect goes by their audio device's serial.
    audio = {part.hub: part.serial for part in parts if part.role == "audio"}
    return [
        part if part.serial.strip("0") else replace(part, serial=audio.get(part.hub, "")) for part in parts
    ]


def cameras(parts: list[Part]) -> list[Part]:
    return [part for part in parts if part.role == "camera"]


def power_problem(parts: list[Part]) -> str | None:
    """The cause and the remedy, if a sensor is plugged in without its power supply."""
    if parts and not cameras(parts):
        return "It is plugged in, but its camera does not show. Connect its power supply."
    return None


def permission_problem(camera: Part) -> str | None:
    """The cause and the remedy, if this process may not open the camera."""
    for node in camera.nodes:
        if not node.exists():
            return f"{node} does not exist. A container needs it passed in."
        if not os.access(node, os.R_OK | os.W_OK):
            return (
                f"This user may not open {node}. {INSTALL_RULES},"
                " run `sudo usermod -aG kinect $USER`, and log in again."
            )
    return None


def claimant(camera: Part, root: Path) -> str | None:
    """The program that has claimed the camera, if one has. Only root can see into others' processes."""
    if not camera.claimed:
        return None
    for process in (root / "proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(link.readlink() in camera.nodes for link in (process / "fd").iterdir()):
                return f"{_read(process / 'comm')!r} (process {process.name})"
    return f"another program, which `sudo fuser -v {camera.nodes[0]}` names"


def usbfs_megabytes(root: Path) -> float | None:
    """The kernel's limit on all programs' USB transfers, or None if there is none."""
    return _number(root / "sys/module/usbcore/parameters/usbfs_memory_mb") or None


def _part(device: Path, model: UsbModel, root: Path) -> Part:
    product = _read(device / "idProduct")
    raw = root / "dev/bus/usb" / _read(device / "busnum").zfill(3) / _read(device / "devnum").zfill(3)
    videos = sorted(root / "dev" / video.name for video in device.glob("*:*/video4linux/video*"))
    return Part(
        role=model.roles[product],
        product=product,
        serial="" if model.video4linux else _read(device / "serial"),
        speed=_number(device / "speed") or 0,
        autosuspend=_read(device / "power/control") == "auto",
        nodes=tuple(videos) if model.video4linux and videos else (raw,),
        claimed=any(link.resolve().name == "usbfs" for link in device.glob("*:*/driver")),
        controller=next(filter(None, (_read(folder / "vendor") for folder in device.parents)), ""),
        hub=device.parent,
    )


def _read(path: Path) -> str:
    """An attribute, or "" if it is absent, as when the device has just been unplugged."""
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def _number(path: Path) -> float | None:
    try:
        return float(_read(path))
    except ValueError:
        return None
