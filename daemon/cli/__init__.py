"""The `kinact` command."""
