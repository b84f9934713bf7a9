"""The ways out of the daemon, one module each, behind the interface in `base`."""
