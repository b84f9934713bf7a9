"""The error that users are meant to see."""


class KinactError(Exception):
    """An expected failure. Its message names the file or device, the cause and the remedy."""


class InputError(KinactError, ValueError):
    """An argument of the Python library that cannot be used. Its message says what was expected."""
