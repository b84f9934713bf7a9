"""Sensors, recordings and the simulator: everything that produces a `Frame`."""
