"""From a sensor's name to its source."""

import sys
from collections.abc import Callable
from typing import Annotated

import msgspec

from kinact.drivers.sensors.driver import Driver
from kinact.drivers.sensors.fallback import WithFallback
from kinact.drivers.sensors.freenect import Freenect, FreenectConfig
from kinact.drivers.sensors.freenect2 import Freenect2, Freenect2Config
from kinact.drivers.sensors.sdk1 import Sdk1, Sdk1Config
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.source import Source

SENSORS = ("auto", "kinect1", "kinect2")

_Seconds = Annotated[float, msgspec.Meta(ge=0.5, le=600)]


class SensorConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `[driver]` table."""

    #: Seconds that a sensor may take from being opened to its first frame.
    first_frame: _Seconds = 10.0
    #: Seconds without a frame after which a sensor counts as lost.
    stall: _Seconds = 1.0
    freenect: FreenectConfig = FreenectConfig()
    freenect2: Freenect2Config = Freenect2Config()
    sdk1: Sdk1Config = Sdk1Config()


def drivers_for(name: str, config: SensorConfig) -> dict[str, Driver]:
    """This system's drivers for one of `SENSORS`, by sensor, the better sensor first."""
    drivers: dict[str, Driver]
    if sys.platform == "win32":
        drivers = {"kinect2": Sdk2(), "kinect1": Sdk1(config.sdk1)}
    else:
        drivers = {"kinect2": Freenect2(config.freenect2), "kinect1": Freenect(config.freenect)}
    return drivers if name == "auto" else {name: drivers[name]}


def open_sensor(name: str, config: SensorConfig, fallback: Callable[[], Source] | None = None) -> Source:
    """A source that waits for the sensor, and plays `fallback()` while there is none.

    What waiting cannot mend is refused now: a named sensor without its library, or a bad fallback.
    """
    drivers = drivers_for(name, config)
    if name != "auto":
        drivers[name].check_library()
    stand_in = fallback and fallback()
    sensor = Supervisor(list(drivers.values()), config.first_frame, config.stall)
    return WithFallback(sensor, stand_in, fallback) if stand_in and fallback else sensor
