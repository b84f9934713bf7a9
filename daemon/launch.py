"""Putting a daemon together from its settings."""

import gc
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kinact.daemon.config import Config
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.metrics import MetricsOutput
from kinact.daemon.outputs.mqtt import MqttOutput
from kinact.daemon.outputs.osc import OscOutput
from kinact.daemon.recording.recorder import Recorder, recording_path
from kinact.daemon.service import Service
from kinact.daemon.signals import RELOAD, STOP, on_signals, unless_hung_up
from kinact.daemon.sources import open_source
from kinact.drivers.source import Source
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)


@contextmanager
def launch(config: Config, force: bool = False, source: Source | None = None) -> Iterator[Service]:
    """A service that is ready to `run`, with its outputs, obeying signals. For the main thread only.

    `force` lets the recording replace a file. `source` takes the place of the one in the settings.
    """
    record = config.record and recording_path(config.record, config, force)
    model = load_model(config.model)
    with ExitStack() as stack:
        source = stack.enter_context(source or open_source(config))
        service = Service(config, source, model)
        # Entered before the service, so that a signal can still cut its last wait short.
        stack.enter_context(on_signals(STOP, service.stop))
        stack.enter_context(on_signals(RELOAD, unless_hung_up(service.reload, service.stop)))
        stack.enter_context(service)
        for output in _outputs(service):
            service.add_output(output)
        if record:
            if "depth" in model.inputs and not config.record_depth:
                log.info("This model also uses depth: for a replay with the same events, add --record-depth.")
            service.record(Recorder(record, config.record_depth, lossless=not source.paced))
        gc.freeze()  # Or a full collection, over all that is loaded, would now and then hold up a frame.
        yield service


def _outputs(service: Service) -> Iterator[Output]:
    """Those that the settings ask for, beside the publisher."""
    config = service.config
    if config.osc is not None:
        yield OscOutput(config.osc, config.sensor)
    if config.metrics is not None:
        yield MetricsOutput(config.metrics, config.sensor)
    if config.mqtt is not None:
        yield MqttOutput(config.mqtt, config.sensor)
    if config.web:
        from kinact.daemon.console.output import ConsoleOutput

        yield ConsoleOutput(service)
