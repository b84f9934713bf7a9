"""The descriptors that exist, and which of them each recipe uses."""

import importlib

from kinact.drivers.frame import Input
from kinact.models.descriptor import Descriptor

RECIPES: dict[str, dict[Input, str]] = {
    "default": {"skeleton": "body-3dmtg", "depth": "body-egti"},
    "3dmtg": {"skeleton": "3dmtg"},
    "egti": {"depth": "egti"},
}

# Imported on demand, so that a daemon that sees only skeletons never loads OpenCV.
DESCRIPTORS = {
    "3dmtg": ("skeleton.paper", "Mtg"),
    "body-3dmtg": ("skeleton.default", "BodyMtg"),
    "egti": ("depth.paper", "Egti"),
    "body-egti": ("depth.default", "BodyEgti"),
}


def descriptor_class(name: str) -> type[Descriptor]:
    """The descriptor that models know as `name`."""
    module, attribute = DESCRIPTORS[name]
    return getattr(importlib.import_module(f"kinact.models.{module}"), attribute)
