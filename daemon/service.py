"""The frame loop: reads a source, runs the engine, and feeds the outputs."""

import logging
import threading
from contextlib import ExitStack
from dataclasses import replace
from time import monotonic, perf_counter, sleep
from typing import Self

from kinact.client.messages import Message
from kinact.daemon.config import Config
from kinact.daemon.notify import Notifier
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.publisher import Publisher
from kinact.daemon.recording.recorder import Recorder
from kinact.daemon.seeking import SeekFilter
from kinact.daemon.sources import check_fallback, open_fallback
from kinact.drivers.errors import KinactError
from kinact.drivers.frame import Frame
from kinact.drivers.source import Source, SourceState
from kinact.models.engine import Engine, Snapshot, check_feed
from kinact.models.recognition.model import Model
from kinact.models.recognition.settings import report_unknown
from kinact.models.recognition.store import load_model

log = logging.getLogger(__name__)

#: Seconds to wait for a frame. It bounds how late an idle daemon greets a subscriber or obeys a signal.
READ_TIMEOUT = 0.1
STATUS_INTERVAL = 1.0
#: Less than the time between a sensor's frames. It spares an unpaced replay two system calls a frame.
HOUSEKEEPING_INTERVAL = 0.01
#: `wait_for` lets go this many seconds after the latest filter, so that a subscriber's others can arrive.
FILTERS_SETTLE = 0.25


class Service:
    """One run of the daemon. It binds at once; leaving its `with` block delivers the last messages.

    `stop`, `reload`, `swap_model`, `model` and `latest` are for any thread. The caller closes `source`.
    """

    def __init__(self, config: Config, source: Source, model: Model) -> None:
        report_unknown(model, config.sensitivities, config.labels)
        self.config = config
        self.source = source
        self._fallback = open_fallback(config)
        self._check_sources(model)
        self.recorder: Recorder | None = None
        #: The file that `reload` reads. None is the starter model.
        self.model_path = config.model
        self._engine = Engine(model, **config.engine_options, source=source.kind, wants=self._wants)
        self._factory = self._engine.factory
        self._filter = SeekFilter(self._engine)
        self._notifier = Notifier()
        self._meter = _Meter()
        self._model = model
        self._state: SourceState = "waiting"
        self._stopping = self._reload_asked = self._broken = self._unfed = False
        self._housekeep_at = 0.0
        self._loader: threading.Thread | None = None
        self._outputs: list[Output] = []
        self._closing = ExitStack()
        self.publisher = Publisher(config.bind, config.security, None if source.paced else self._go_on)
        self.add_output(self.publisher)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def latest(self) -> Snapshot | None:
        """The newest frame and its decisions, or None while there is no stream."""
        return self._filter.latest

    def add_output(self, output: Output) -> None:
        """Feed one more output, and close it at the end. To be called before `run`."""
        self._outputs.append(self._closing.enter_context(output))

    def record(self, recorder: Recorder) -> None:
        """Record each frame as the engine saw it, so that a replay gives the same events. Not a fallback's."""
        self.recorder = self._closing.enter_context(recorder)

    def stop(self) -> None:
        """Make `run` return soon. A signal handler may call this."""
        self._stopping = True

    def reload(self) -> None:
        """Read the model's file again, beside the frame loop. A signal handler may call this."""
        self._reload_asked = True

    def swap_model(self, model: Model) -> None:
        """Use another model from the next frame on. Raises KinactError if the source cannot feed it."""
        self._check_sources(model)
        report_unknown(model, self.config.sensitivities, self.config.labels)
        self._model = model

    def run(self) -> None:
        """Serve until the source ends or `stop` is called."""
        self._notifier.ready()
        try:
            self._send_status()
            self._wait_for_subscribers()
            while not self._stopping and self.source.state != "ended":
                self._step()
        finally:
            self._notifier.stopping()
            self._send(self._filter.reset())
            self._state = "ended"
            self._send_status()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def _check_sources(self, model: Model) -> None:
        check_feed(self.source.name, self.source.inputs, model, self.config.track)
        if self._fallback is not None:
            check_fallback(self._fallback, model, self.config)

    def _go_on(self) -> bool:
        self._notifier.alive()
        return not self._stopping

    def _wait_for_subscribers(self) -> None:
        wanted, subscriptions = self.config.wait_for, self.publisher.subscriptions
        if not wanted:
            return
        log.info("Waiting for %d subscriber%s.", wanted, "s" * (wanted > 1))
        while not self._stopping and (
            len(subscriptions) < wanted or monotonic() < subscriptions.last_filter + FILTERS_SETTLE
        ):
            sleep(FILTERS_SETTLE / 10)
            self._housekeep()

    def _step(self) -> None:
        frame = self.source.read(READ_TIMEOUT)
        arrival = perf_counter()
        self._follow_source(frame)
        if frame is not None and not self._unfed:
            self._process(replace(frame, cut=True) if self._broken else frame, arrival)
        self._housekeep()

    def _follow_source(self, frame: Frame | None) -> None:
        """Announce a change of the source's state or kind. Either breaks the stream."""
        source = self.source
        state: SourceState = source.state if frame is None else "streaming"
        if state == "ended" or (state == self._state and source.kind == self._factory.source):
            return
        try:
            check_feed(source.name, source.inputs, self._model, self.config.track, frame)
            self._unfed = False
        except KinactError as error:
            if source.kind != "fallback":
                raise
            self._unfed = True  # A bridge's fallback could not be checked at the start.
            log.error("Its fallback is ignored. %s", error)
        self._broken |= self._state == "streaming"
        self._send(self._filter.reset())
        self._state, self._factory.source = state, source.kind
        self._notifier.status(f"{source.name}: {state} ({source.kind})")
        self._send_status()

    def _process(self, frame: Frame, arrival: float) -> None:
        previous = self.latest
        messages = self._filter.process(frame, self.source)
        if (snapshot := self.latest) is previous or snapshot is None:
            return
        self._broken = False
        self._send(messages)
        self._meter.count(perf_counter() - arrival)
        for output in self._outputs:
            output.see(snapshot)
        if self.recorder is not None and self._factory.source != "fallback":
            self.recorder.write(snapshot.frame)

    def _housekeep(self) -> None:
        """All that can wait until a frame's messages are out."""
        if (now := monotonic()) < self._housekeep_at and self._model is self._engine.model:
            return
        self._housekeep_at = now + HOUSEKEEPING_INTERVAL
        self._notifier.alive()
        if self._reload_asked and not (self._loader and self._loader.is_alive()):
            self._reload_asked = False
            self._loader = threading.Thread(target=self._load_model, name="reload", daemon=True)
            self._loader.start()
        if swapped := self._model is not self._engine.model:
            self._engine.use(self._model)
        if self.publisher.subscriptions.update() | self._meter.tick() | swapped:
            self._send_status()

    def _load_model(self) -> None:
        self._notifier.reloading()
        try:
            self.swap_model(load_model(self.model_path))
            log.info("Reloaded the model: %s.", ", ".join(self._model.labels))
        except (KinactError, OSError) as error:
            log.error("%s The model that was loaded before goes on serving.", error)
        finally:
            self._notifier.ready()

    def _send_status(self) -> None:
        meter, labels = self._meter, self._engine.model.labels
        fps = meter.fps if self._state == "streaming" else 0.0
        self._send([self._factory.status(self._state, labels, fps, self.source.dropped, meter.latency_ms)])

    def _wants(self, topic: str) -> bool:
        return any(output.wants(topic) for output in self._outputs)

    def _send(self, messages: list[Message]) -> None:
        """The publisher comes first, with all of them: the other outputs wake threads that would hold it up."""
        for output in self._outputs:
            for message in messages:
                if output.wants(message.topic):
                    output.send(message)


class _Meter:
    """The frame rate, and the mean time from a frame's arrival to its last message, in the last interval."""

    def __init__(self) -> None:
        self.fps = self.latency_ms = 0.0
        self._start, self._frames, self._seconds = monotonic(), 0, 0.0

    def count(self, seconds: float) -> None:
        self._frames += 1
        self._seconds += seconds

    def tick(self) -> bool:
        """True, with new figures, once in each interval."""
        elapsed = monotonic() - self._start
        if elapsed < STATUS_INTERVAL:
            return False
        self.fps, self.latency_ms = self._frames / elapsed, 1000 * self._seconds / max(self._frames, 1)
        self._start, self._frames, self._seconds = self._start + elapsed, 0, 0.0
        return True
