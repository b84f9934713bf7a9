"""Measurements behind the figures in docs/. Run each as `python -m benchmarks.NAME`."""

import os
import sys
from pathlib import Path

for _pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(_pool, "1")


def data_folder(name: str) -> Path:
    """The folder of one public data set."""
    if "KINACT_DATA" not in os.environ:
        sys.exit("Set KINACT_DATA to the folder that holds the data sets (docs/data-sets.md).")
    return Path(os.environ["KINACT_DATA"]) / name
