import time

from tests.daemon.harness import PATIENCE


def wait_until(check, patience=PATIENCE):
    """The first true result of `check`."""
    deadline = time.monotonic() + patience
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return result
