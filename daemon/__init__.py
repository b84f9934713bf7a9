"""The engine, its outputs, the service around them and the command line."""
