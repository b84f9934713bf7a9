"""A simulated performer and sensor, for the demo and the tests. No accuracy is quoted from it."""
