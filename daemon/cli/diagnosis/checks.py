"""Trying each thing that a daemon with these settings would need."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import zmq

from kinact.daemon.cli.diagnosis.result import Finding
from kinact.daemon.cli.diagnosis.sensor import check_sensor, has_library
from kinact.daemon.config import Config
from kinact.daemon.outputs.external import LIBRARIES, require
from kinact.daemon.sources import check_fallback, open_source
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.network import curve
from kinact.drivers.sensors.registry import SENSORS, drivers_for
from kinact.models.engine import check_feed
from kinact.models.recognition.settings import report_unknown
from kinact.models.recognition.store import load_model

#: Seconds that a bridge or a recording gets to deliver a frame.
PATIENCE = 5.0


def check_source(config: Config, root: Path) -> Iterator[Finding]:
    """The findings on the source, each as soon as it is known. `root` holds sys/, dev/ and proc/."""
    if config.source in SENSORS:
        yield from check_sensor(drivers_for(config.source, config.driver), config.driver, root)
    else:
        yield _attempt("source", lambda: _first_frame(config))


def check_settings(config: Config) -> Iterator[Finding]:
    """The findings on all else."""
    yield _attempt("model", lambda: _model(config))
    yield _attempt("port", lambda: _port(config))
    if (fallback := config.fallback) is not None:
        yield _attempt("fallback", lambda: _fallback(fallback, config))
    for extra in LIBRARIES:
        if getattr(config, extra) is not None:
            yield _attempt(extra, partial(_extra, extra))


def _attempt(check: str, action: Callable[[], str]) -> Finding:
    try:
        return Finding(check, "ok", action())
    except (KinactError, OSError) as error:
        return Finding(check, "failed", str(error))


def _model(config: Config) -> str:
    model = load_model(config.model)
    report_unknown(model, config.sensitivities, config.labels)
    if config.source in SENSORS:
        drivers = drivers_for(config.source, config.driver)
        for driver in list(filter(has_library, drivers)) or drivers[:1]:
            check_feed(driver.name, driver.inputs_at(config.driver.rotation), model, config.track)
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


def _extra(name: str) -> str:
    require(name)
    return "its library is installed"
