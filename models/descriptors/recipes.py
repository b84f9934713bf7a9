"""The descriptors that exist, and which of them each recipe uses."""

import importlib

from kinact.drivers.frame import Input
from kinact.models.descriptors.base import Descriptor

RECIPES: dict[str, dict[Input, str]] = {
    "default": {"skeleton": "limb-3dmtg", "depth": "body-egti"},
    "3dmtg": {"skeleton": "3dmtg"},
    "egti": {"depth": "egti"},
}

# Imported on demand, so that a daemon that sees only skeletons never loads OpenCV.
DESCRIPTORS = {
    "3dmtg": ("mtg.camera_frame", "Mtg"),
    "body-3dmtg": ("mtg.body_frame", "BodyMtg"),
    "limb-3dmtg": ("mtg.limb_motion", "LimbMotion"),
    "egti": ("egti.bag_of_words", "Egti"),
    "body-egti": ("egti.ordered_words", "BodyEgti"),
}


def descriptor_class(name: str) -> type[Descriptor]:
    """The descriptor that models know as `name`."""
    module, attribute = DESCRIPTORS[name]
    return getattr(importlib.import_module(f"kinact.models.descriptors.{module}"), attribute)
