import pytest

from tests.drivers.live import FakeKinect


@pytest.fixture
def kinect(tmp_path, monkeypatch):
    monkeypatch.setattr("kinact.drivers.live.BACKLOG", 100)  # A test on a loaded machine is a slow reader.
    return FakeKinect(tmp_path, monkeypatch)
