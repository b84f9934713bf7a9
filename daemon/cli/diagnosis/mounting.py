"""Whether a sensor is upright, judged by the people in its view, or else by the floor."""

from collections.abc import Sequence

import numpy as np

from kinact.daemon.cli.diagnosis.result import Finding
from kinact.drivers.frame import Frame, Person
from kinact.drivers.rotation import ROTATIONS, upright
from kinact.drivers.skeleton import HEAD, HIP_CENTER
from kinact.models.perception.pipeline import Perception

#: A joint of this confidence is plainly in view.
SURE = 0.75
#: The least share of sure joints that shows a person, and how many times the next best rotation's it must be.
ENOUGH, CLEAR = 0.25, 3.0
#: Metres by which a head lies above the hips of somebody who stands or sits.
ERECT = 0.25

WORDS = {0: "upright", 90: "on its side", 180: "upside down", 270: "on its side"}
STAND = "Stand in view, 2 to 3 m away, and run doctor again"


def check_mounting(frames: Sequence[Frame], rotation: int) -> Finding:
    """`frames` span a few seconds, and have been turned by the `rotation` of the settings."""
    scores, floors = {}, []
    for further in ROTATIONS:
        total = (rotation + further) % 360
        scores[total], floor = _look(frames, further)
        floors += [total] if floor else []
    *_, second, best = sorted(scores, key=scores.__getitem__)
    if scores[best] >= max(ENOUGH, CLEAR * scores[second]):
        if best == rotation:
            return Finding("mounting", "ok", "people are seen upright")
        text = f"The sensor is {WORDS[best]}, going by the people in view. Set `rotation = {best}` under [driver]."
        return Finding("mounting", "failed", text)
    # A wall or the ceiling can pass for the floor, so this is only a hint.
    if floors and rotation not in floors:
        choices = " or ".join(map(str, sorted(floors)))
        text = f"No floor is in view, as there would be with `rotation` under [driver] at {choices}. {STAND}."
        return Finding("mounting", "warning", text)
    return Finding("mounting", "ok", f"not judged, as nobody was in view. {STAND} to check it")


def _look(frames: Sequence[Frame], rotation: int) -> tuple[float, bool]:
    """How well the frames, so turned, show an upright person, from 0 to 1, and whether they show a floor."""
    perception, scores = Perception(), []
    for frame in frames:
        seen = perception.process(upright(Frame(frame.time, (), frame.depth, frame.intrinsics), rotation))
        scores.append(max(map(_plainness, seen.people if seen else ()), default=0.0))
    return float(np.mean(scores)), perception.floor is not None


def _plainness(person: Person) -> float:
    if person.joints is None or person.confidence is None:
        return 0.0
    erect = person.joints[HEAD, 1] - person.joints[HIP_CENTER, 1] > ERECT
    return float(erect * np.mean(person.confidence > SURE))
