"""Opening the source that the settings name."""

from collections.abc import Callable
from pathlib import Path

from kinact.daemon.config import Config
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import Recording, open_recording
from kinact.drivers.replay import Replay
from kinact.drivers.sensors.registry import SENSORS, open_sensor
from kinact.drivers.source import Source


def open_source(config: Config) -> Source:
    """A sensor, a bridge, the simulated performer or a replay. The caller closes it."""
    speed = None if config.speed == "max" else config.speed
    if config.recording is not None:
        return Replay(_open_recording(config.recording, config), speed, config.loop)
    if config.source == "demo":
        from kinact.drivers.simulator.performer import Performance

        return Replay(Performance(None, seed=0), speed, config.loop, kind="simulated")
    if config.source in SENSORS:
        return open_sensor(config.source, config.driver, _fallback(config))
    from kinact.drivers.network.bridge import BridgeSource

    return BridgeSource(config.source, config.security)


def _open_recording(path: Path, config: Config) -> Recording:
    if not path.exists():
        raise KinactError(
            f"{path} does not exist. A source is {', '.join(SENSORS)}, demo, a bridge's endpoint"
            " such as tcp://192.168.1.20:5557, or a recording."
        )
    return open_recording(path, config.read)


def _fallback(config: Config) -> Callable[[], Source] | None:
    if config.fallback is None:
        return None
    recording = open_recording(config.fallback, config.read)  # Now, so that a bad one is refused at start.
    return lambda: Replay(recording, loop=True, kind="fallback")
