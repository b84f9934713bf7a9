"""Opening the source that the settings name."""

from collections.abc import Callable
from pathlib import Path

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.files import is_absent
from kinact.drivers.formats import Recording, open_recording
from kinact.drivers.formats.recording import reading
from kinact.drivers.replay import Replay
from kinact.drivers.sensors.registry import SENSORS, open_sensor
from kinact.drivers.source import Source
from kinact.models.engine import check_feed
from kinact.models.recognition.model import Model


def open_source(config: Config) -> Source:
    """A sensor, a bridge, the simulated performer or a replay. The caller closes it."""
    if config.recording is not None:
        return Replay(_open_recording(config.recording, config), _speed(config), config.loop)
    if config.source == "demo":
        return open_demo(config)
    if config.source in SENSORS:
        return open_sensor(config.source, config.driver, _fallback(config))
    from kinact.drivers.network.bridge import BridgeSource

    return BridgeSource(config.source, config.security)


def open_demo(config: Config, depth: bool = False) -> Source:
    """The simulated performer, as skeletons or as a Kinect v1's raw images."""
    from kinact.drivers.simulator.performer import Performance

    performance = Performance(None, seed=0, depth="kinect1" if depth else None)
    return Replay(performance, _speed(config), config.loop, kind="simulated")


def _speed(config: Config) -> float | None:
    return None if config.speed == "max" else config.speed


def _open_recording(path: Path, config: Config) -> Recording:
    with reading(path):
        absent = is_absent(path)
    if absent:
        raise KinactError(
            f"{path} does not exist. A source is {', '.join(SENSORS)}, demo, a bridge's endpoint"
            " such as tcp://192.168.1.20:5557, or a recording."
        )
    return open_recording(path, config.read)


def open_fallback(config: Config) -> Recording | None:
    """The recording that stands in for a sensor, if the source is one."""
    wanted = config.source in SENSORS and config.fallback
    return open_recording(wanted, config.read) if wanted else None


def check_fallback(recording: Recording, model: Model, config: Config) -> None:
    """Refuse a fallback that cannot feed the model now, and not at the first outage."""
    sample = next(recording.frames(), None)
    check_feed(f"The fallback {recording.path}", recording.inputs, model, config.track, sample)


def _fallback(config: Config) -> Callable[[], Source] | None:
    if (recording := open_fallback(config)) is None:  # Now, so that a bad one is refused at start.
        return None
    return lambda: Replay(recording, loop=True, kind="fallback")
