"""The interface between the service and whatever carries its messages further."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Self

from kinact.client.messages import Message

if TYPE_CHECKING:
    from kinact.models.engine import Snapshot


class Output(ABC):
    """Takes messages from the frame loop.

    `wants`, `send` and `see` run on that loop: they return within microseconds and never raise.
    An output that may have to wait hands the message to a thread of its own, through a bounded queue.
    """

    def wants(self, topic: str) -> bool:
        """Whether to be sent this topic now. A message that no output wants is not even built."""
        return topic.startswith(("action/", "person/", "status/"))

    @abstractmethod
    def send(self, message: Message) -> None:
        """Pass a message on. Other outputs get the same object, so it must not be changed."""

    def see(self, snapshot: Snapshot) -> None:  # noqa: B027
        """Look at a frame, once its messages are out."""

    def close(self) -> None:  # noqa: B027
        """Deliver what is pending and let go. The last message sent was a status with the state `ended`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
