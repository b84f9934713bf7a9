"""A lamp that a wave turns on and a clap turns off, in any room: python lamp.py [ENDPOINT...]"""

import sys

from kinact.client import Action, Gap, Restart, Silence, Status, Subscriber

with Subscriber(*sys.argv[1:], labels=["wave", "clap"]) as subscriber:
    for item in subscriber:
        match item:
            case Action(source="fallback"):
                pass  # A recording that plays while the sensor is away: nobody is waving.
            case Action(label=label, sensor=sensor):
                print(f"{sensor}: lamp {'on' if label == 'wave' else 'off'}", flush=True)
            case Gap() | Restart() | Silence():
                print(item, file=sys.stderr)
            case Status(state="ended", source="replay" | "simulated"):
                break
