"""Whether this process may open a sensor, and why one that is plugged in cannot be had."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kinact.drivers.sensors import lock, usb
from kinact.drivers.sensors.driver import Driver


class Access:
    """Holds the lock of the sensor in use, through its outages too. `root` holds sys/, dev/ and proc/."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._held: tuple[str, Callable[[], None]] | None = None

    def claim(self, driver: Driver, serial: str | None) -> str | None:
        """Take a sensor, or say who has it. Opening a Kinect v2 would reset it under that program."""
        if serial is None:
            return None
        name = f"{driver.source}-{serial}"
        if self._held is None or self._held[0] != name:
            self.release()
            try:
                self._held = name, lock.acquire(name)
            except lock.Held as holder:
                return _in_use(str(holder))
            except OSError as error:
                return f"its lock cannot be taken: {error}."
        for camera in usb.cameras(usb.find_parts(driver.usb, self._root)):
            if camera.serial == serial and (program := usb.claimant(camera, self._root)):
                return _in_use(program)
        return None

    def release(self) -> None:
        if self._held is not None:
            self._held[1]()
            self._held = None

    def obstacle(self, driver: Driver) -> str | None:
        """What USB shows to be wrong. The libraries leave out a sensor that they may not open."""
        parts = usb.find_parts(driver.usb, self._root)
        problems = [usb.power_problem(parts), *map(usb.permission_problem, usb.cameras(parts))]
        return next(filter(None, problems), None)

    def absence(self, drivers: Sequence[Driver], errors: Mapping[int, str]) -> str:
        """Why no driver found a sensor. `errors` holds those that could not look, by their index."""
        for index, driver in enumerate(drivers):
            if usb.find_parts(driver.usb, self._root) and (why := self.obstacle(driver) or errors.get(index)):
                return f"{driver.title}: {why}"
        notes = [f"{drivers[index].title}: {error}" for index, error in errors.items()]
        return " ".join([not_found(drivers), *notes])


def not_found(drivers: Sequence[Driver]) -> str:
    return f"No {makes(drivers)} was found. Check its USB cable and its power supply."


def makes(drivers: Sequence[Driver]) -> str:
    """What the drivers look for, such as "Kinect or RealSense"."""
    return " or ".join(sorted({driver.title.split()[0] for driver in drivers}))


def _in_use(holder: str) -> str:
    return f"it is in use by {holder}. Stop that program, or choose another sensor by its `serial`."
