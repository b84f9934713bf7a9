"""Finding the sensor, opening it as the daemon would, and looking through it."""

import time
from collections.abc import Iterator
from pathlib import Path

from kinact.daemon.cli.diagnosis.hardware import check_usb
from kinact.daemon.cli.diagnosis.mounting import check_mounting
from kinact.daemon.cli.diagnosis.result import Finding
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.sensors.access import not_found
from kinact.drivers.sensors.driver import Driver
from kinact.drivers.sensors.registry import SensorConfig, supervise
from kinact.drivers.sensors.supervisor import LOOK_WITHIN

#: Below this many frames a second, something other than the sensor sets the pace.
SLOW = 20
#: The most times that `first_frame` can pass before a sensor streams: once for each decoder, and to appear.
WAITS = 5
#: The frames that the mounting is judged by: the seconds between them, and how many at most.
SAMPLE_EVERY, SAMPLES = 0.2, 20


def check_sensor(drivers: list[Driver], settings: SensorConfig, root: Path) -> Iterator[Finding]:
    """The attached sensor first. The libraries of the others matter only if there is none."""
    on_usb = {driver: findings for driver in drivers if (findings := list(check_usb(driver, root)))}
    libraries = {driver: _library(driver) for driver in on_usb or drivers}
    usable = []
    for driver, library in libraries.items():
        findings = [*on_usb.get(driver, ()), library]
        yield from findings if on_usb else ()
        if all(finding.result != "failed" for finding in findings):
            usable.append(driver)
    if on_usb:
        yield from _stream(usable, settings, root) if usable else ()
        return

    # Only Linux shows what is plugged in. Elsewhere, the libraries have to look.
    findings = (
        _stream(usable, settings, root) if usable else [Finding("sensor", "failed", not_found(drivers))]
    )
    yield from findings
    if findings[0].result == "failed":
        for library in libraries.values():
            yield (
                Finding("library", "warning", library.text) if usable and library.result != "ok" else library
            )


def has_library(driver: Driver) -> bool:
    return _library(driver).result == "ok"


def _library(driver: Driver) -> Finding:
    try:
        driver.check_library()
    except KinactError as error:
        return Finding("library", "failed", f"{driver.title}: {error}")
    return Finding("library", "ok", driver.name)


def _stream(drivers: list[Driver], settings: SensorConfig, root: Path) -> list[Finding]:
    samples: list[Frame] = []
    with supervise(drivers, settings, root) as sensor:
        deadline = time.monotonic() + WAITS * settings.first_frame + LOOK_WITHIN
        rate = problem = None
        while rate is None and problem is None and time.monotonic() < deadline:
            frame = sensor.read(0.1)
            if frame and (not samples or frame.time - samples[-1].time >= SAMPLE_EVERY):
                samples = [*samples[1 - SAMPLES :], frame]
            rate, problem = sensor.rate, sensor.problem
    if rate is None:
        unsteady = f"{sensor.name} keeps stopping. Check its cable and power supply."
        return [Finding("sensor", "failed", problem or unsteady)]
    text = f"{sensor.name} delivers {' and '.join(sorted(sensor.inputs))} at {rate:.0f} frames a second"
    finding = Finding("sensor", "ok", text)
    if rate < SLOW:
        remedy = (
            "a GPU decoder and a USB port of its own" if "cpu decoder" in text else "a USB port of its own"
        )
        finding = Finding("sensor", "warning", f"{text}. For 30, use {remedy}.")
    return [finding, check_mounting(samples, settings.rotation)] if samples else [finding]
