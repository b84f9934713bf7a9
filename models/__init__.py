"""Descriptors, classifiers and the engine: from frames to actions. docs/python.md shows these names."""

from typing import TYPE_CHECKING

from kinact.drivers.lazy import exports

if TYPE_CHECKING:
    from kinact.models.descriptors.egti.functions import depth_maps, egti, gti, radon_features
    from kinact.models.descriptors.mtg.functions import geometry, mtg, trend_histogram
    from kinact.models.descriptors.mtg.histograms import DIRECTIONS
    from kinact.models.engine import Engine
    from kinact.models.estimators.classifier import ActionClassifier
    from kinact.models.estimators.transformers import EGTI, MTG
    from kinact.models.recognition.model import Model
    from kinact.models.recognition.store import load_model, save_model

__all__ = [
    "DIRECTIONS", "EGTI", "MTG", "ActionClassifier", "Engine", "Model", "depth_maps", "egti", "geometry", "gti",
    "load_model", "mtg", "radon_features", "save_model", "trend_histogram",
]  # fmt: skip

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "descriptors.egti.functions": "depth_maps egti gti radon_features",
            "descriptors.mtg.functions": "geometry mtg trend_histogram",
            "descriptors.mtg.histograms": "DIRECTIONS",
            "engine": "Engine",
            "estimators.classifier": "ActionClassifier",
            "estimators.transformers": "EGTI MTG",
            "recognition.model": "Model",
            "recognition.store": "load_model save_model",
        },
    )
