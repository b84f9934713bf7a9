"""The Kinect parts on a Linux machine's USB, as sysfs shows them."""

from dataclasses import dataclass
from pathlib import Path

VENDOR = "045e"
#: Each product id's sensor and part. A hub or a motor works from USB's own power; a camera does not.
PRODUCTS = {
    "02ae": ("kinect1", "camera"),
    "02bf": ("kinect1", "camera"),
    "02ad": ("kinect1", "audio"),
    "02bb": ("kinect1", "audio"),
    "02be": ("kinect1", "audio"),
    "02c3": ("kinect1", "audio"),
    "02b0": ("kinect1", "motor"),
    "02c2": ("kinect1", "hub"),
    "02c4": ("kinect2", "camera"),
    "02d8": ("kinect2", "camera"),
    "02d9": ("kinect2", "hub"),
}


@dataclass(frozen=True)
class Part:
    """One USB device that belongs to a Kinect."""

    sensor: str
    role: str
    product: str
    serial: str
    #: The link's speed in Mbit/s, or 0 if unknown.
    speed: float
    autosuspend: bool
    #: The device file that a driver opens.
    node: Path
    #: The PCI vendor id of the USB controller, or "" if unknown.
    controller: str


def kinect_parts(root: Path) -> list[Part]:
    """The parts that are plugged in. `root` holds sys/ and dev/."""
    parts = []
    for device in sorted((root / "sys/bus/usb/devices").glob("*")):
        product = _read(device / "idProduct")
        if _read(device / "idVendor") != VENDOR or product not in PRODUCTS:
            continue
        node = root / "dev/bus/usb" / _read(device / "busnum").zfill(3) / _read(device / "devnum").zfill(3)
        vendors = (_read(folder / "vendor") for folder in device.resolve().parents)
        parts.append(
            Part(
                *PRODUCTS[product],
                product=product,
                serial=_read(device / "serial"),
                speed=_number(device / "speed") or 0,
                autosuspend=_read(device / "power/control") == "auto",
                node=node,
                controller=next(filter(None, vendors), ""),
            )
        )
    return parts


def usbfs_megabytes(root: Path) -> float | None:
    """The kernel's limit on all programs' USB transfers, or None if there is none."""
    return _number(root / "sys/module/usbcore/parameters/usbfs_memory_mb") or None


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
