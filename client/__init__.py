"""Message types and the Subscriber. docs/client.md shows their use."""

from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        """ZeroMQ is loaded only for the Subscriber: the engine makes messages without it."""
        if name != "Subscriber":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from kinact.client.subscriber import Subscriber

        return Subscriber
