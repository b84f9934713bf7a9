"""Standing, sitting or lying. docs/posture.md describes the method."""

from kinact.models.perception.posture.tracker import PostureChange, PostureTracker
from kinact.models.perception.posture.vertical import Vertical

__all__ = ["PostureChange", "PostureTracker", "Vertical"]
