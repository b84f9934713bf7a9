"""Skeletons from depth alone, for sensors whose drivers deliver none. docs/tracker.md is the model card."""

from kinact.models.perception.pose.tracker import BodyTracker, body_scores

__all__ = ["BodyTracker", "body_scores"]
