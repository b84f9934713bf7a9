"""Live sensors. Each driver runs in a supervised process, because the vendors' libraries crash and hang."""
