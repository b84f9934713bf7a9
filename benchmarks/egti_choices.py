"""What E-GTI's open choices are worth: python -m benchmarks.egti_choices

Each line changes one constant. The figures leave one subject out among MSR-Action3D's and UTD-MHAD's odd
subjects, so no test subject is read.
"""

from unittest.mock import patch

import numpy as np

from benchmarks import data_folder
from benchmarks.datasets import numbers
from benchmarks.egti import HEADLINE, ONE_VOTE, Clip, clouds_of, described, leaving_one_out
from kinact.drivers.formats import open_recording
from kinact.models.descriptors.egti.clips import LEVELS
from kinact.models.descriptors.egti.projection import clip_maps
from kinact.models.descriptors.egti.words import SHARPNESS

CHANGES = [
    ("projection.PLAY", 0.0),
    ("projection.STRAYS", 0.0),
    ("projection.FULL", 0.85),
    ("gti.FLOOR", 0),
    ("radon.BLUR", 1.0),
    ("radon.VIEW_WEIGHTS", np.ones(3, np.float32)),
    ("words.AXES", 96),
]
SETTINGS = {
    "as shipped": (LEVELS, SHARPNESS),
    "one vote": (LEVELS, ONE_VOTE),
    "levels 20 and 30": (HEADLINE, SHARPNESS),
}


def validate(folder: str) -> None:
    """Print one data set's figures."""
    files = [
        (path, *numbers(path.stem)[:2]) for path in sorted((data_folder(folder) / "depth").glob("*.mat"))
    ]
    files = [file for file in files if file[2] % 2]
    clouds = [clouds_of(open_recording(path).frames()) for path, _, _ in files]

    def report(maps: list, settings: dict) -> None:
        clips = [
            Clip(label - 1, subject, described(own, LEVELS))
            for (_, label, subject), own in zip(files, maps, strict=True)
        ]
        for title, accuracy in zip(settings, leaving_one_out(clips, list(settings.values())), strict=True):
            print(f"{folder}, {title}: {accuracy:.1f}", flush=True)

    usual = [clip_maps(clip) for clip in clouds]
    report(usual, SETTINGS)
    for name, value in CHANGES:
        with patch(f"kinact.models.descriptors.egti.{name}", value):
            maps = [clip_maps(clip) for clip in clouds] if name.startswith("projection") else usual
            report(maps, {f"{name} = {value}": SETTINGS["as shipped"]})


if __name__ == "__main__":
    validate("msr-action3d")
    validate("utd-mhad")
