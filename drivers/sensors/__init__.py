"""Live Kinects. Each driver runs in a supervised process, because the vendors' libraries crash and hang."""

from kinact.drivers.sensors.opening import SENSORS, SensorConfig, open_sensor

__all__ = ["SENSORS", "SensorConfig", "open_sensor"]
