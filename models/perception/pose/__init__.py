"""Skeletons from depth alone, for sensors whose drivers deliver none. docs/tracker.md is the model card."""

from kinact.models.perception.pose.tracker import BodyTracker

__all__ = ["BodyTracker"]
