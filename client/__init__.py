"""Message types and the Subscriber. docs/client.md shows their use."""

from kinact.client.messages import (
    DEFAULT_ENDPOINT,
    Action,
    Message,
    Posture,
    Presence,
    Progress,
    Skeleton,
    State,
    Status,
)
from kinact.client.notices import Gap, Notice, Restart, Silence
from kinact.client.subscriber import Subscriber

__all__ = [
    "DEFAULT_ENDPOINT",
    "Action",
    "Gap",
    "Message",
    "Notice",
    "Posture",
    "Presence",
    "Progress",
    "Restart",
    "Silence",
    "Skeleton",
    "State",
    "Status",
    "Subscriber",
]
