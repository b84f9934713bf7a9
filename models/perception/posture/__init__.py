"""Standing, sitting or lying. docs/posture.md describes the method."""

from kinact.models.perception.posture.tracker import PostureTracker
from kinact.models.perception.posture.vertical import Vertical

__all__ = ["PostureTracker", "Vertical"]
