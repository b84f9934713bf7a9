"""Putting a daemon together from its settings."""

import gc
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kinact.daemon.config import Config
from kinact.daemon.console.state import load_chosen_model
from kinact.daemon.outputs.registry import open_outputs
from kinact.daemon.recording.destinations import choose_destination
from kinact.daemon.recording.recorder import Recorder
from kinact.daemon.service import Service
from kinact.daemon.signals import STOP, on_hangup, on_signals
from kinact.daemon.sources import open_source
from kinact.drivers.source import Source

log = logging.getLogger(__name__)


@contextmanager
def launch(config: Config, force: bool = False, source: Source | None = None) -> Iterator[Service]:
    """A service that is ready to `run`, with its outputs, obeying signals. For the main thread only.

    `force` lets the recording replace a file. `source` takes the place of the one in the settings.
    """
    record = config.record and choose_destination(config.record, config, force)
    model, model_path = load_chosen_model(config)
    with ExitStack() as stack:
        source = stack.enter_context(source or open_source(config))
        service = Service(config, source, model)
        service.model_path = model_path
        # Entered before the service, so that a signal can still cut its last wait short.
        stack.enter_context(on_signals(STOP, service.stop))
        stack.enter_context(on_hangup(service.reload, service.stop))
        stack.enter_context(service)
        for output in open_outputs(config, config.sensor):
            service.add_output(output)
        if config.web:
            from kinact.daemon.console.output import ConsoleOutput

            service.add_output(ConsoleOutput(service))
        if record:
            if "depth" in model.inputs and not config.record_depth:
                log.info("This model also uses depth: for a replay with the same events, add --record-depth.")
            service.record(Recorder(record, lossless=not source.paced))
        gc.freeze()  # Or a full collection, over all that is loaded, would now and then hold up a frame.
        yield service
