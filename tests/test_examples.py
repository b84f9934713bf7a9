import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.daemon.harness import PATIENCE, recording
from tests.support import free_endpoint, kinact

EXAMPLES = Path(__file__).parents[1] / "examples"
ACTIONS = ["person 1: wave", "person 1: swipe_left", "person 1: clap"]


def output_of(tmp_path, *command):
    clip, endpoint = recording(tmp_path / "clip.csv", "wave", "swipe_left", "clap"), free_endpoint()
    with subprocess.Popen([*command, endpoint], stdout=subprocess.PIPE, text=True, cwd=EXAMPLES) as example:
        try:
            flags = "--bind", endpoint, "--speed", "max", "--wait-for", 1, "--sensor", "hall"
            kinact("run", clip, *flags, timeout=PATIENCE)
            output, _ = example.communicate(timeout=PATIENCE)
        finally:
            example.kill()
    assert example.returncode == 0
    return output.splitlines()


def test_plain_pyzmq(tmp_path):
    assert "kinact" not in (EXAMPLES / "plain_pyzmq.py").read_text()
    assert output_of(tmp_path, sys.executable, "plain_pyzmq.py") == ACTIONS


def test_lamp(tmp_path):
    assert output_of(tmp_path, sys.executable, "lamp.py") == ["hall: lamp on", "hall: lamp off"]


def test_node(tmp_path):
    probe = ["node", "-e", "require.resolve('zeromq')"]
    if not shutil.which("node") or subprocess.run(probe, cwd=EXAMPLES, capture_output=True).returncode:
        pytest.skip("needs Node.js and its zeromq package")
    assert output_of(tmp_path, "node", "subscriber.js") == ACTIONS
