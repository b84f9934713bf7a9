"""Floors on real people, since every other model in the tests is trained and tried on the simulator."""

import json

from tests.support import kinact


def test_a_model_of_four_people_spots_the_strikes_of_three_others(data, tmp_path):
    taught, tested = (sorted((data / "precog").glob(f"Seq?_[{people}].csv")) for people in ("1357", "246"))
    kinact("train", *taught, "-o", tmp_path / "model", "--effort", 0.3, "--jobs", 1)
    figures = json.loads(
        kinact("evaluate", *tested, "--model", tmp_path / "model", "--json", "--jobs", 1).stdout
    )
    assert figures["actions"] == 90
    assert figures["f1"] > 0.92
