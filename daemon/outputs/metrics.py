"""Prometheus metrics, served on loopback. docs/outputs.md lists them."""

import logging
from functools import partial
from typing import Annotated, get_args

import msgspec

from kinact.client.messages import Action, Message, Presence, Progress, Status
from kinact.daemon.outputs.base import Output
from kinact.daemon.outputs.external import EVENTS, POSTURES, Occupancy, condition, is_stand_in, require
from kinact.drivers.source import SourceState

log = logging.getLogger(__name__)


class MetricsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The table `[metrics]`."""

    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 9556


class MetricsOutput(Output):
    """Counts on the frame loop, and answers scrapes on a thread of its own."""

    def __init__(self, config: MetricsConfig, sensor: str) -> None:
        require("metrics")
        import prometheus_client as prometheus

        from kinact.daemon.outputs.loopback import Server, address_of, listen

        registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)

        def counter(name: str, text: str, *labels: str) -> prometheus.Counter:
            return prometheus.Counter(name, text, ["sensor", *labels], "kinact", registry=registry)

        def gauge(name: str, text: str, *labels: str) -> prometheus.Gauge:
            return prometheus.Gauge(name, text, ["sensor", *labels], "kinact", registry=registry)

        self._sensor = sensor
        self._actions = counter("actions", "Actions recognised.", "label")
        self._cancelled = counter(
            "cancelled_actions", "Actions that seemed to begin, and did not fire.", "label"
        )
        self._visits = counter("visits", "People who have entered.").labels(sensor)
        self._dropped = counter("dropped_frames", "Frames that were malformed or too late.").labels(sensor)
        self._people = people = Occupancy()
        gauge("people", "People being watched.").labels(sensor).set_function(lambda: len(people))
        postures = gauge("postures", "People in each posture.", "posture")
        for posture in POSTURES:
            postures.labels(sensor, posture).set_function(partial(people.count, posture))
        self._fps = gauge("frames_per_second", "The frame rate in the last second.").labels(sensor)
        self._latency = gauge("latency_seconds", "Mean time from a frame to its messages.").labels(sensor)
        self._beat = gauge("status_timestamp_seconds", "When the frame loop last reported.").labels(sensor)
        self._state = gauge("state", "1 for the state that the source is in.", "state")
        self._labels: tuple[str, ...] = ()
        self._dropped_before = 0
        listener = listen(config.port, "`port` under [metrics], or --metrics")
        self.url = address_of(listener) + "metrics"
        self._server = Server(prometheus.make_asgi_app(registry, disable_compression=True), listener)
        log.info("Metrics: %s", self.url)

    def wants(self, topic: str) -> bool:
        return topic.startswith(EVENTS)

    def send(self, message: Message) -> None:
        if is_stand_in(message):
            return
        self._people.follow(message)
        match message:
            case Action():
                self._actions.labels(self._sensor, message.label).inc()
            case Presence(event="enter"):
                self._visits.inc()
            case Progress(stage="cancel"):
                self._cancelled.labels(self._sensor, message.label).inc()
            case Status():
                self._measure(message)

    def close(self) -> None:
        self._server.close()

    def _measure(self, status: Status) -> None:
        if status.labels != self._labels:
            self._labels = status.labels
            for label in status.labels:  # A series that began at 1 would hide its first action from rate().
                self._actions.labels(self._sensor, label)
                self._cancelled.labels(self._sensor, label)
        for state in (*get_args(SourceState), "fallback"):
            self._state.labels(self._sensor, state).set(state == condition(status))
        self._dropped.inc(max(status.dropped - self._dropped_before, 0))
        self._dropped_before = status.dropped
        self._fps.set(status.fps)
        self._latency.set(status.latency_ms / 1000)
        self._beat.set(status.wall)
