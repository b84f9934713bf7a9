"""Messages to hand to an output."""

from kinact.client.messages import Action, Posture, Presence, Progress, Status

HERE = (0.25, 0.0, 2.5)


def envelope(source="live"):
    return {"v": 1, "sensor": "hall", "source": source, "run": "0", "seq": 1, "time": 1.0, "wall": 1e9}


def action(label, source="live"):
    return Action(
        **envelope(source),
        person=3,
        label=label,
        score=0.5,
        start=0.0,
        side=None,
        position=HERE,
        id=7,
        count=2,
    )


def progress(stage, end=None):
    return Progress(
        **envelope(), person=3, label="wave", id=7, stage=stage, progress=0.25, start=0.5, end=end
    )


def posture(name, person=3, source="live"):
    return Posture(**envelope(source), person=person, posture=name, height=None)


def presence(event, source="live", person=3):
    return Presence(**envelope(source), person=person, event=event, position=HERE)


def status(source="live", dropped=0):
    return Status(
        **envelope(source),
        state="streaming",
        labels=("wave", "kick"),
        fps=30.0,
        dropped=dropped,
        latency_ms=2.0,
    )
