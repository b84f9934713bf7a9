"""Time and memory through the interfaces that users call. docs/speed.md gives the method."""
