"""People and labels in rooms, from raw depth: `python -m benchmarks.rooms --help`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.real_rooms import EMPTY, RATES, filmed, looped
from benchmarks.scenes import Set, on_a_sofa
from benchmarks.tables import heading, row
from kinact.client.messages import Action, Presence
from kinact.drivers.frame import Frame
from kinact.drivers.simulator.sensor import SENSORS
from kinact.models.engine import Engine
from kinact.models.recognition.store import load_model
from tools.tracked_passers import SCENE, passing

#: No training data was made from this seed.
SEED = 100

ModelPath = Annotated[Path | None, typer.Option(help="Another model than the starter.")]
app = typer.Typer(add_completion=False)


def told(engine: Engine, frames: Iterable[Frame]) -> tuple[int, list[Action]]:
    """How many people the engine reports, and their actions."""
    messages = list(engine.process_all(frames))
    people = {message.person for message in messages if isinstance(message, Presence)}
    return len(people), [message for message in messages if isinstance(message, Action)]


def listed(labels: Iterable[str]) -> str:
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).most_common()) or "none"


@app.command()
def real(model: ModelPath = None) -> None:
    """The real rooms as filmed, in which nobody gestures, at their own rate and at a sensor's."""
    heading("Real rooms", "Room", "Frames a second", "Ids", "Labels")
    for room, rate in RATES.items():
        for fps in (rate, 30):
            people, actions = told(Engine(model), filmed(room, fps))
            row(room, fps, people, listed(action.label for action in actions))


@app.command()
def empty(minutes: float = 10, fps: float = 15) -> None:
    """Each real room's empty frames, looped."""
    heading(f"Empty frames, looped for {minutes:g} minutes", "Room", "People")
    for room in EMPTY:
        row(room, told(Engine(), looped(room, 60 * minutes, fps))[0])


@app.command()
def passers(minutes: float = 60, model: ModelPath = None) -> None:
    """Rendered people who only walk and stand. A third of them move as real, even subjects did."""
    loaded, people, labels = load_model(model), 0, []
    for number in range(round(60 * minutes / SCENE)):
        count, actions = told(Engine(loaded), passing(SEED, number, parity=0))
        people += count
        for action in actions:
            print(f"scene {number}, {action.time:.1f} s, person {action.person}: {action.label}", flush=True)
            labels.append(action.label)
    heading("Rendered passers-by", "Minutes", "Ids", "Labels")
    row(f"{minutes:g}", people, listed(labels))


@app.command()
def sofa(rooms: int = 6, first: int = 200, model: ModelPath = None) -> None:
    """Somebody who sits on a sofa from the first frame, and swipes four times."""
    heading("Swipes on a sofa", "Sensor", "Swipes", "Named once", "Other labels")
    swipes = ("swipe_left", "swipe_right") * 2
    for name, sensor in SENSORS.items():
        named, others = 0, []
        for seed in range(first, first + rooms):
            shots = on_a_sofa(Set(seed, sensor=sensor), swipes)
            actions = told(Engine(model), (frame for frame, _ in shots))[1]
            for number, swipe in enumerate(swipes):
                labels = [action.label for action in actions if action.time // 4 == number]
                named += labels == [swipe]
                others += [label for label in labels if label != swipe]
        row(name, rooms * len(swipes), named, listed(others))


if __name__ == "__main__":
    app()
