"""The settings of one daemon: a TOML file, which flags override. docs/configuration.md lists the keys."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import msgspec.inspect
from msgspec import Meta, field

from kinact.client.messages import DEFAULT_ENDPOINT
from kinact.daemon.outputs.registry import OutputTables
from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions
from kinact.drivers.network.curve import Security
from kinact.drivers.sensors.registry import SENSORS, SensorConfig
from kinact.models.perception.selection import Follow, Zone
from kinact.models.recognition.settings import LabelSettings

#: A configuration is a page long. Anything longer, in bytes, is some other file.
MAX_SIZE = 65_536
#: tomllib's time and memory grow with the square of a dotted key's length.
MAX_LINE = 2000

#: What a backslash in double quotes leaves behind.
_CONTROL = re.compile(r"[\x00-\x1f]")
_QUOTING = "Text needs quotes, and a Windows path single ones"

Sensitivity = Annotated[float, Meta(ge=0, le=1)]


class ConsoleConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The table `[console]`."""

    #: On loopback. 0 is any free port.
    port: Annotated[int, Meta(ge=0, le=65535)] = 8556
    #: The training data that takes and models are saved to. It is made when the first is.
    data: Path = Path("gestures")


class Config(OutputTables, frozen=True, forbid_unknown_fields=True):
    """Every setting, with its default. The outputs' registry adds their tables."""

    #: One of `SENSORS`, "demo", a bridge's endpoint, or the path of a recording.
    source: Annotated[str, Meta(min_length=1)] = "auto"
    #: The recording that plays while no sensor is attached.
    fallback: Path | None = None
    speed: Annotated[float, Meta(ge=0.001, le=1e6)] | Literal["max"] = 1.0
    loop: bool = False
    wait_for: Annotated[int, Meta(ge=0)] = 0

    #: None is the starter model.
    model: Path | None = None
    #: One value, or one for each label with the key "*" for all others.
    sensitivity: Sensitivity | dict[str, Sensitivity] = field(default_factory=dict)
    #: Settings for each label, with the key "*" for all others.
    labels: dict[str, LabelSettings] = field(default_factory=dict)
    track: bool = True
    follow: Follow = "everyone"
    zone: Zone | None = None

    #: The name in every message. It also ends up in file names and in other systems' topics.
    sensor: str = "kinact"
    bind: str = DEFAULT_ENDPOINT
    record: Path | None = None
    record_depth: bool = False
    #: The most gigabytes of recordings to keep in a folder.
    record_cap: Annotated[float, Meta(ge=0.001, le=1e9)] | None = None

    web: bool = False
    console: ConsoleConfig = field(default_factory=ConsoleConfig)

    driver: SensorConfig = field(default_factory=SensorConfig)
    read: ReadOptions = field(default_factory=ReadOptions)
    security: Security = field(default_factory=Security)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w. -]{0,63}", self.sensor):
            raise ValueError("`sensor` must be a name of up to 64 letters, digits, spaces, `_`, `-` and `.`")
        for key, text in (("source", self.source), ("bind", self.bind)):
            if _CONTROL.search(text):
                raise ValueError(f"`{key}` has a control character. {_QUOTING}")

    @property
    def sensitivities(self) -> dict[str, float]:
        return _per_label(self.sensitivity)

    @property
    def engine_options(self) -> dict[str, Any]:
        """The settings that `Engine` takes."""
        shared = {key: getattr(self, key) for key in ("labels", "follow", "zone", "track", "sensor")}
        return shared | {"sensitivity": self.sensitivities}

    @property
    def recording(self) -> Path | None:
        """The source, if it is a recording."""
        return None if self.source in (*SENSORS, "demo") or "://" in self.source else Path(self.source)


def load_config(path: Path | None = None, **flags: Any) -> Config:
    """The file's settings under those flags that are not None. A table's flags are a mapping.

    A relative path in the file starts at the file's folder. A flag's must be a `Path`, and is left as it is.
    """
    folder = Path() if path is None else path.parent
    settings = {} if path is None else _read_toml(path)
    config = _convert(settings, folder, str(path))
    if config.recording is not None:
        settings["source"] = str(_locate(folder.absolute(), config.source))
    settings["sensitivity"] = config.sensitivities
    return _convert(_overlay(settings, flags), folder, "On the command line")


def _per_label(sensitivity: float | dict[str, float]) -> dict[str, float]:
    return sensitivity if isinstance(sensitivity, dict) else {"*": sensitivity}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SIZE + 1)
        if len(content) > MAX_SIZE:
            raise KinactError(f"{path} is over {MAX_SIZE // 1024} kB, so it is not a configuration file.")
        if any(len(line) > MAX_LINE for line in content.split(b"\n")):
            raise KinactError(f"{path} has a line of over {MAX_LINE} bytes. Spread long lists over several.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise KinactError(f"{path} cannot be read: {error.strerror}. Check --config.") from error
    except UnicodeDecodeError as error:
        raise KinactError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise KinactError(f"{path} is not valid TOML: {error}. {_QUOTING}.") from error


def _overlay(settings: Mapping[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(settings)
    for key, value in flags.items():
        if isinstance(value, Mapping):
            if table := _overlay(settings.get(key, {}), value):
                merged[key] = table
        elif value is not None:
            merged[key] = value
    return merged


def _convert(settings: dict[str, Any], folder: Path, origin: str) -> Config:
    try:
        return msgspec.convert(settings, Config, dec_hook=lambda _, value: _locate(folder, value))
    except msgspec.ValidationError as error:
        raise KinactError(f"{origin}: {_explain(str(error))}") from error


def _locate(folder: Path, value: object) -> Path:
    if isinstance(value, Path):
        return value
    if not isinstance(value, str) or not value or _CONTROL.search(value):
        raise ValueError(f"Expected a path. {_QUOTING}")
    return folder / os.path.expanduser(value)  # noqa: PTH111 (pathlib's raises on an unknown user)


def _explain(error: str) -> str:
    """msgspec's complaint, in terms of the file's keys and with what would have been right."""
    problem, _, where = error.partition(" - at `$.")
    place = where.removesuffix("`")
    kind = _type_at(place)
    if (key := problem.removeprefix("Object contains unknown field ")) != problem:
        known = [item.encode_name for item in getattr(kind, "fields", ())]
        close = difflib.get_close_matches(key.strip("`"), known, 1)
        remedy = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
        if key.strip("`") in Config.__struct_fields__:
            remedy = f"{key} belongs above the first table."
        return f"unknown key {key}{f' under [{place}]' if place else ''}. {remedy}"
    if isinstance(kind, msgspec.inspect.LiteralType) and problem.startswith("Invalid enum value"):
        problem = f"{problem.split(' ', 3)[-1]} is not {' or '.join(map(repr, kind.values))}"
    return f"`{place}`: {problem}." if place else f"{problem}."


def _type_at(place: str) -> msgspec.inspect.Type | None:
    """The table or the choice of words that a dotted key stands for."""
    described = (msgspec.inspect.StructType, msgspec.inspect.LiteralType)
    kind: msgspec.inspect.Type | None = msgspec.inspect.type_info(Config)
    for key in filter(None, place.split(".")):
        kind = next((item.type for item in getattr(kind, "fields", ()) if item.encode_name == key), None)
        kind = next(
            (option for option in getattr(kind, "types", [kind]) if isinstance(option, described)), None
        )
    return kind
