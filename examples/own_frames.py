"""Feed the engine skeletons from a tracker of your own: python own_frames.py"""

from kinact.client import Action, Presence
from kinact.drivers.simulator.performer import Performance
from kinact.models import Engine


def tracker():
    """Put yours here. It yields seconds, and each person's joints (J, 3) in metres by their id."""
    for frame in Performance(["wave", "kick"], people=2).frames():
        yield frame.time, {person.id: person.joints for person in frame.people}


engine = Engine()  # or Engine("gestures.kinact")
for time, people in tracker():
    messages = engine.push(time, None)  # Time passes even with nobody in view, so that people can leave.
    for person, joints in people.items():
        messages += engine.push(time, joints, person)
    for message in messages:
        if isinstance(message, Action):
            print(f"{message.time:5.2f} s  person {message.person}: {message.label}")
        elif isinstance(message, Presence):
            print(f"{message.time:5.2f} s  person {message.person} {message.event}s")
