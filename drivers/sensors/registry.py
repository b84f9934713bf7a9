"""The drivers, their settings, and the way from a sensor's name to its source."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from kinact.drivers.rotation import Rotation
from kinact.drivers.sensors.driver import Driver
from kinact.drivers.sensors.fallback import WithFallback
from kinact.drivers.sensors.freenect import Freenect
from kinact.drivers.sensors.freenect2 import Freenect2
from kinact.drivers.sensors.realsense import RealSense
from kinact.drivers.sensors.sdk1 import Sdk1
from kinact.drivers.sensors.sdk2 import Sdk2
from kinact.drivers.sensors.supervisor import Supervisor
from kinact.drivers.source import Source

#: `auto` takes the first whose sensor is attached.
DRIVERS: tuple[type[Driver], ...] = (
    Sdk2,
    Freenect2,
    Sdk1,
    Freenect,
    RealSense,
)
SENSORS = ("auto", *sorted({driver.source for driver in DRIVERS}))

_Seconds = Annotated[float, msgspec.Meta(ge=0.5, le=600)]


class _SharedConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    #: Seconds that a sensor may take from being opened to its first frame.
    first_frame: _Seconds = 10.0
    #: Seconds without a frame after which a sensor counts as lost.
    stall: _Seconds = 1.0
    rotation: Rotation = 0


if TYPE_CHECKING:
    SensorConfig = _SharedConfig
else:
    #: The `[driver]` table, with a table in it for each driver that has settings.
    SensorConfig = msgspec.defstruct(
        "SensorConfig",
        [(driver.table, driver.Config, driver.Config()) for driver in DRIVERS if driver.table],
        bases=(_SharedConfig,),
        module=__name__,
    )


def drivers_for(name: str, config: SensorConfig) -> list[Driver]:
    """This system's drivers for one of `SENSORS`."""
    return [
        driver(getattr(config, driver.table) if driver.table else None)
        for driver in DRIVERS
        if name in ("auto", driver.source) and sys.platform in driver.platforms
    ]


def supervise(drivers: list[Driver], config: SensorConfig, root: Path = Path("/")) -> Supervisor:
    """A source that waits for the sensor of one of these drivers."""
    return Supervisor(drivers, config.first_frame, config.stall, config.rotation, root)


def open_sensor(name: str, config: SensorConfig, fallback: Callable[[], Source] | None = None) -> Source:
    """A source that waits for the sensor, and plays `fallback()` while there is none.

    What waiting cannot mend is refused now: a named sensor without its library, or a bad fallback.
    """
    drivers = drivers_for(name, config)
    if name != "auto":
        drivers[0].check_library()
    stand_in = fallback and fallback()
    sensor = supervise(drivers, config)
    return WithFallback(sensor, stand_in, fallback) if stand_in and fallback else sensor
