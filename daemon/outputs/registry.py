"""The outputs that a table of the configuration turns on."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from kinact.daemon.outputs import metrics, mqtt, osc
from kinact.daemon.outputs.base import Output

#: By the table's name: the type of its keys, and what makes the output from those and the sensor's name.
OUTPUTS: dict[str, tuple[type, Callable[[Any, str], Output]]] = {
    "osc": (osc.OscConfig, osc.OscOutput),
    "mqtt": (mqtt.MqttConfig, mqtt.MqttOutput),
    "metrics": (metrics.MetricsConfig, metrics.MetricsOutput),
}

if TYPE_CHECKING:

    class OutputTables(msgspec.Struct, frozen=True):
        """The part of the configuration with an optional table for each of `OUTPUTS`."""
else:
    _tables = [(name, table | None, None) for name, (table, _) in OUTPUTS.items()]
    OutputTables = msgspec.defstruct("OutputTables", _tables, module=__name__, frozen=True)


def open_outputs(tables: OutputTables, sensor: str) -> Iterator[Output]:
    """Each output whose table is present. The caller closes them."""
    for name, (_, make) in OUTPUTS.items():
        if (table := getattr(tables, name)) is not None:
            yield make(table, sensor)
