"""Frames between machines: the bridge, its codec, and who may connect."""
