"""Made-up Linux machines with sensors on their USB."""

import sys

import pytest

needs_sysfs = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows its USB as files")


def plug(root, product, vendor="045e", serial=None, hub=1, videos=(), claimed=False, **settings):
    """Lay a device out as Linux does: under its controller and hub, with a link from the bus. Returns its node."""
    settings = {"speed": 5000, "control": "on", "controller": "0x8086", "usbfs": 64} | settings
    number = len(list(root.glob("sys/bus/usb/devices/*"))) + 2
    name = f"2-{hub}.{number}"
    device = f"sys/devices/pci0000:00/0000:00:14.0/usb2/2-{hub}/{name}"
    attributes = {
        **{
            "idVendor": vendor,
            "idProduct": product,
            "busnum": 2,
            "devnum": number,
            "speed": settings["speed"],
        },
        **{"serial": serial or f"00{number}", "power/control": settings["control"]},
        **{"../../../vendor": settings["controller"], f"{name}:1.0/bInterfaceNumber": 0},
        **{f"{name}:1.0/video4linux/video{video}/name": "camera" for video in videos},
    }
    files = {f"{device}/{name}": value for name, value in attributes.items()}
    files |= {f"dev/video{video}": "" for video in videos}
    files |= {(node := f"dev/bus/usb/002/{number:03}"): ""}
    files |= {"sys/module/usbcore/parameters/usbfs_memory_mb": settings["usbfs"]}
    for file, value in files.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(f"{value}\n")
    (root / "sys/bus/usb/devices").mkdir(parents=True, exist_ok=True)
    (root / "sys/bus/usb/devices" / name).symlink_to(root / device)
    if claimed:
        (usbfs := root / "sys/bus/usb/drivers/usbfs").mkdir(parents=True, exist_ok=True)
        (root / device / f"{name}:1.0/driver").symlink_to(usbfs)
    return root / node


def forbid(node, monkeypatch):
    """No mode keeps root out, so this process is told that one does."""
    monkeypatch.setattr("os.access", lambda path, mode: path != node)
