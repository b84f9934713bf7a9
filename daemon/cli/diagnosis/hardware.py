"""What Linux's USB tells about a sensor: power, permissions, link speed and memory."""

from collections.abc import Iterator
from pathlib import Path

from kinact.daemon.cli.diagnosis.result import Finding
from kinact.drivers.sensors import usb
from kinact.drivers.sensors.driver import Driver

#: Mbit/s.
USB3 = 5000


def check_usb(driver: Driver, root: Path) -> Iterator[Finding]:
    """Findings for the sensors of one driver. There are none unless a part of one is plugged in."""
    model, parts = driver.usb, usb.find_parts(driver.usb, root)
    if model is None:
        return
    if problem := usb.power_problem(parts):
        yield Finding("power", "failed", f"{driver.title}: {problem}")
    cameras = usb.cameras(parts)
    for camera in cameras:
        serial = f", serial {camera.serial}" if camera.serial else ""
        yield Finding("usb", "ok", f"{driver.title} ({model.vendor}:{camera.product}{serial})")
        if problem := usb.permission_problem(camera):
            yield Finding("permission", "failed", problem)
        else:
            yield Finding("permission", "ok", f"this user may open {', '.join(map(str, camera.nodes))}")
        yield _link(camera, model)
        # The kernel's own video driver keeps a streaming camera awake.
        if camera.autosuspend and not model.video4linux:
            text = f"Linux may suspend the sensor when idle. {usb.INSTALL_RULES}."
            yield Finding("autosuspend", "warning", text)
    if needed := model.queued * len(cameras):
        yield _memory(usb.usbfs_megabytes(root), needed)


def _link(camera: usb.Part, model: usb.UsbModel) -> Finding:
    if 0 < camera.speed < model.link:
        port = "USB 3" if model.link >= USB3 else "USB 2"
        text = f"{camera.speed:g} Mbit/s is too slow. Use a {port} port, without a hub or an extension."
        return Finding("link speed", "failed", text)
    if 0 < camera.speed < model.best_link:
        text = f"{camera.speed:g} Mbit/s carries only a smaller image. Use a USB 3 port and cable."
        return Finding("link speed", "warning", text)
    if maker := model.bad_controllers.get(camera.controller):
        text = f"{maker} controllers are known to fail. Use an Intel or NEC one."
        return Finding("link speed", "warning", text)
    return Finding("link speed", "ok", f"{camera.speed:g} Mbit/s" if camera.speed else "unknown")


def _memory(limit: float | None, needed: int) -> Finding:
    if limit is None or limit >= 2 * needed:
        return Finding("usbfs memory", "ok", "no limit" if limit is None else f"{limit:g} MB")
    return Finding(
        "usbfs memory",
        "failed" if limit < needed else "warning",
        f"The limit is {limit:g} MB, and depth alone queues {needed} MB. Add"
        f" usbcore.usbfs_memory_mb={4 * needed} to the kernel's command line, and restart.",
    )
