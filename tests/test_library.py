"""The library as its users meet it: its page, its examples, and what importing it does."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import kinact.drivers
import kinact.models

ROOT = Path(__file__).parents[1]
HEAVY = (
    "zmq",
    "paho",
    "sklearn",
    "cv2",
    "scipy",
    "matplotlib",
    "h5py",
    "kinact.daemon",
    "kinact.drivers.network",
)


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_page_runs_and_prints_what_it_says(tmp_path):
    lines = python(
        "-W", "error", ROOT / "tests" / "page.py", ROOT / "docs" / "python.md", cwd=tmp_path
    ).splitlines()
    assert lines[0].startswith("wave ")
    assert {
        "(20, 26) (10, 20, 3) (1120,)",
        "(19, 576)",
        "(2, 600)",
        "['kick']",
        "('bow', 'kick', 'wave')",
    } <= set(lines)


def test_the_example_that_draws(tmp_path):
    python(ROOT / "examples" / "draw_descriptors.py", tmp_path)
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("3dmtg.png", "egti.png"))


def test_the_example_that_feeds_the_engine():
    output = python(ROOT / "examples" / "own_frames.py")
    assert all(f"person {person}: {label}" in output for person in (1, 2) for label in ("wave", "kick"))


def test_the_example_that_cross_validates(data, tmp_path):
    for path in (data / "msr-action3d" / "skeleton").glob("a0[1-4]_s0[1-6]_e01*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    lines = python(ROOT / "examples" / "cross_validate.py", tmp_path).splitlines()
    assert lines[0].endswith("clips of 4 actions")
    assert [float(line.split(": ")[1].split("%")[0]) > 45 for line in lines[1:]] == [True, True]


@pytest.mark.parametrize("package", [kinact.drivers, kinact.models])
def test_every_public_name_is_there(package):
    assert sorted(package.__all__) == dir(package)
    assert all(getattr(package, name).__doc__ for name in package.__all__)


@pytest.mark.parametrize("package", [kinact.drivers, kinact.models])
def test_public_signatures_can_be_inspected(package):
    """An annotation that only the type checker imports would raise NameError here."""
    public = [getattr(package, name) for name in package.__all__]
    members = [member for item in public if inspect.isclass(item) for member in vars(item).values()]
    functions = list(filter(inspect.isfunction, public + members))
    assert functions and all(inspect.signature(function) for function in functions)


def test_the_engine_loads_nothing_that_it_does_not_need():
    loaded = python(
        "-c",
        "import sys; from kinact.models import Engine; from kinact.drivers import simulated_clip\n"
        "engine = Engine(); [engine.push(i / 30, j) for i, j in enumerate(simulated_clip('wave'))]\n"
        "print(*sys.modules)",
    ).split()
    assert [name for name in loaded if name in HEAVY] == []
    assert [name for name in loaded if name.startswith("kinact.drivers.sensors.")] in (
        [],
        ["kinact.drivers.sensors.optics"],
    )


def test_only_the_commands_limit_opencvs_threads():
    environment = {key: value for key, value in os.environ.items() if key != "OPENCV_FOR_THREADS_NUM"}
    work = (
        "import cv2, kinact.drivers as d, kinact.models as m\n"
        "from kinact.drivers.simulator.performer import Performance\n"
        "m.gti(d.simulated_clip('bow', input='depth', fps=3))\n"
        "m.Engine().process(next(Performance(depth='kinect1').frames())); print(cv2.getNumThreads())"
    )
    library = "import cv2; cv2.setNumThreads(3)\n"
    command = (
        "import contextlib, sys; from kinact.daemon.cli.main import main; sys.argv[1:] = ['--version']\n"
        "with contextlib.suppress(SystemExit): main()\n"
    )
    counts = [python("-c", start + work, env=environment).split()[-1] for start in (library, command)]
    assert counts == ["3", "1"]
