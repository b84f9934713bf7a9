"""Floors on real people, since every other model in the tests is trained and tried on the simulator."""

import json
import shutil

from benchmarks.datasets import precog_spans
from kinact.drivers.formats.labels import labels_path, write_labels
from tests.support import kinact


def test_a_model_of_four_people_spots_the_strikes_of_three_others(data, tmp_path):
    for part, people in (("train", (1, 3, 5, 7)), ("test", (2, 4, 6))):
        (tmp_path / part).mkdir()
        for path in (path for person in people for path in (data / "precog").glob(f"Seq*_{person}.csv")):
            write_labels(labels_path(shutil.copyfile(path, tmp_path / part / path.name)), precog_spans(path))
    model = tmp_path / "model"
    kinact("train", tmp_path / "train", "-o", model, "--effort", 0.3, "--jobs", 1)
    figures = json.loads(
        kinact("evaluate", tmp_path / "test", "--model", model, "--json", "--jobs", 1).stdout
    )
    assert figures["actions"] > 80
    assert figures["f1"] > 0.92
