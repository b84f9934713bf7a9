"""Message types and the Subscriber."""
