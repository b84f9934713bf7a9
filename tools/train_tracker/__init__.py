"""Trains the body tracker on a CPU. Run as `python -m tools.train_tracker`."""
