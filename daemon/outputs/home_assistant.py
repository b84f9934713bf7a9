"""The discovery messages that make a sensor appear in Home Assistant as a device."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from kinact.daemon.outputs.external import POSTURES

_EVENT = (
    "{{ {'event_type': value_json.label, 'person': value_json.person, 'score': value_json.score,"
    " 'side': value_json.side, 'id': value_json.id, 'count': value_json.count} | to_json }}"
)


@lru_cache(maxsize=1)
def discovery(prefix: str, root: str, sensor: str, labels: tuple[str, ...]) -> dict[str, bytes]:
    """The payload to retain on each discovery topic, for a daemon whose topics begin with `root`."""
    # Ids may hold only ASCII letters, digits, `_` and `-`. No two roots get the same one.
    node = re.sub(r"[^A-Za-z0-9]", lambda odd: "_" if odd[0] == "/" else f"-{ord(odd[0]):x}-", root)
    running = {"topic": f"{root}/availability"}
    watching = {
        "topic": f"{root}/state",
        "value_template": "{{ 'online' if value == 'streaming' else 'offline' }}",
    }
    entities: dict[tuple[str, str], dict[str, Any]] = {
        ("event", "action"): {
            "state_topic": f"{root}/action/+",
            "event_types": labels,
            "value_template": _EVENT,
            "icon": "mdi:hand-wave",
        },
        ("binary_sensor", "occupancy"): {
            "state_topic": f"{root}/people",
            "value_template": "{{ 'ON' if value | int > 0 else 'OFF' }}",
            "device_class": "occupancy",
        },
        ("sensor", "people"): {
            "state_topic": f"{root}/people",
            "state_class": "measurement",
            "icon": "mdi:account-group",
        },
        ("sensor", "posture"): {
            "state_topic": f"{root}/lowest_posture",
            "value_template": "{{ None if value == 'none' else value }}",
            "device_class": "enum",
            "options": POSTURES,
            "icon": "mdi:human",
        },
        ("sensor", "state"): {
            "state_topic": f"{root}/state",
            "entity_category": "diagnostic",
            "availability": [running],
        },
    }
    shared = {
        "device": {"identifiers": [node], "name": sensor, "model": "kinact"},
        "origin": {"name": "kinact"},
        "availability": [running, watching],
        "availability_mode": "all",
    }
    return {
        f"{prefix}/{platform}/{node}/{name}/config": msgspec.json.encode(
            shared | {"name": name.capitalize(), "unique_id": f"{node}_{name}"} | entity
        )
        for (platform, name), entity in entities.items()
    }
