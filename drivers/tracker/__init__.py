"""Skeletons from depth alone, for sensors whose drivers deliver none. docs/tracker.md is the model card."""

from kinact.drivers.tracker.body import BodyTracker

__all__ = ["BodyTracker"]
