"""Trying each thing that a daemon with these settings would need."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import zmq

from kinact.daemon.cli.diagnosis.hardware import NAMES, check_usb
from kinact.daemon.cli.diagnosis.result import Finding
from kinact.daemon.config import Config
from kinact.daemon.sources import check_fallback, open_source
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.network import curve
from kinact.drivers.sensors.registry import SENSORS, drivers_for
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.sensors.usb import kinect_parts
from kinact.models.engine import check_feed
from kinact.models.recognition.settings import report_unknown
from kinact.models.recognition.store import load_model

#: Below this many frames a second, something other than the sensor sets the pace.
SLOW = 20
#: Seconds that a bridge or a recording gets to deliver a frame.
PATIENCE = 5.0


def diagnose(config: Config, root: Path) -> Iterator[Finding]:
    """The findings, each as soon as it is known. `root` holds sys/ and dev/."""
    yield _attempt("model", lambda: _model(config))
    yield (port := _attempt("port", lambda: _port(config)))
    if (fallback := config.fallback) is not None:
        yield _attempt("fallback", lambda: _fallback(fallback, config))
    if config.source not in SENSORS:
        yield _attempt("source", lambda: _first_frame(config))
        return

    parts = [part for part in kinect_parts(root) if config.source in ("auto", part.sensor)]
    hardware = [*_libraries(config, {part.sensor for part in parts}), *check_usb(parts, root)]
    yield from hardware
    if any(finding.result == "failed" for finding in hardware):
        return
    if port.result == "failed":
        # Opening a Kinect v2 resets it, even under a daemon that is using it.
        yield Finding("sensor", "warning", "Not opened, as a daemon may be using it. Mend the port first.")
    else:
        yield _sensor(config)


def _attempt(check: str, action: Callable[[], str]) -> Finding:
    try:
        return Finding(check, "ok", action())
    except (KinactError, OSError) as error:
        return Finding(check, "failed", str(error))


def _model(config: Config) -> str:
    model = load_model(config.model)
    report_unknown(model, config.sensitivities, config.labels)
    if config.source in SENSORS:
        for driver in drivers_for(config.source, config.driver).values():
            check_feed(driver.name, driver.inputs, model, config.track)
    return f"{config.model or 'the starter model'}, with {len(model.labels)} labels"


def _fallback(path: Path, config: Config) -> str:
    check_fallback(open_recording(path, config.read), load_model(config.model), config)
    return str(path)


def _port(config: Config) -> str:
    with zmq.Context() as context, context.socket(zmq.PUB) as socket:
        curve.bind(socket, config.bind, config.security)
    return f"{config.bind} is free"


def _first_frame(config: Config) -> str:
    with open_source(config) as source:
        if source.read(PATIENCE) is None:
            raise KinactError(
                f"{source.name} gave no frame. Check it, and for a bridge the keys and the port."
            )
        return f"{source.name} delivers {' and '.join(sorted(source.inputs))}"


def _libraries(config: Config, plugged_in: set[str]) -> list[Finding]:
    """A missing library matters if its sensor is plugged in, or if there is no other."""
    findings, missing = [], {}
    for sensor, driver in drivers_for(config.source, config.driver).items():
        try:
            driver.check_library()
            findings.append(Finding("library", "ok", driver.name))
        except KinactError as error:
            missing[sensor] = f"{NAMES[sensor]}: {error}"
    return findings + [
        Finding("library", "failed" if sensor in plugged_in or not findings else "warning", text)
        for sensor, text in missing.items()
    ]


def _sensor(config: Config) -> Finding:
    """Open the sensor as the daemon would, and count its frames."""
    settings = config.driver
    drivers = list(drivers_for(config.source, settings).values())
    with Supervisor(drivers, settings.first_frame, settings.stall) as sensor:
        deadline = time.monotonic() + settings.first_frame + 4 * PATIENCE
        while sensor.rate is None and sensor.problem is None and time.monotonic() < deadline:
            sensor.read(0.1)
        rate, problem = sensor.rate, sensor.problem
    if rate is None:
        unsteady = f"{sensor.name} keeps stopping. Check its cable and power supply."
        return Finding("sensor", "failed", problem or unsteady)
    text = f"{sensor.name} delivers {' and '.join(sorted(sensor.inputs))} at {rate:.0f} frames a second"
    if rate < SLOW:
        return Finding("sensor", "warning", f"{text}. For 30, use a GPU decoder and a USB port of its own.")
    return Finding("sensor", "ok", text)
