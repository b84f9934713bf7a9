"""Runs the daemon unpaced over a long stream, and fails if it leaks, drifts, or loses a message or an end.

The stream repeats one simulated episode, in which four people come, act, lose tracking and go, each time
with new ids. One subscriber stays throughout, and another joins and leaves in every episode.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import numpy as np
import psutil

from benchmarks.contract import TOPICS, Contract
from kinact.client import Action, Gap, Presence, Status, Subscriber
from kinact.daemon.config import Config
from kinact.daemon.launch import launch
from kinact.drivers.frame import Frame, Person
from kinact.drivers.simulator.performer import Performance
from kinact.drivers.source import Source

FPS = 30
#: Each visitor's start in seconds, and script.
VISITS = (
    (0, ["enter", "wave", "walk", "kick", "fidget", "bow", "leave"]),
    (15, ["enter", "clap", "squat", "sit_down", "stand_up", "leave"]),
    (55, ["enter", "throw", "leave"]),
    (75, ["wave"]),
)
#: The last visitor vanishes this many seconds into their action.
VANISHING = 1.5
#: An episode's seconds, and those in which nobody is tracked.
EPISODE, BLACKOUT = 120, (10.0, 10.5)
#: The resident performs this in the middle of each episode and never leaves, so that their sums grow old.
RESIDENT = ["swipe_left", "punch"]
#: What counts as flat, in MB after the first tenth of the run, and as the same score.
MAX_GROWTH, MAX_DRIFT = 5.0, 0.01


def episode():
    """For each frame, the role and joints of everyone in view. Role 0 is the resident."""
    casts = [[] for _ in range(EPISODE * FPS)]
    for role, (start, script) in enumerate(VISITS, 1):
        for cast, frame in zip(casts[start * FPS :], Performance(script, seed=role).frames(), strict=False):
            cast += [(role, person.joints) for person in frame.people]
    gone = VISITS[-1][0] + Performance(VISITS[-1][1], seed=len(VISITS)).spans[0].start + VANISHING
    for cast in casts[round(gone * FPS) :]:
        cast[:] = [member for member in cast if member[0] != len(VISITS)]
    own = [frame.people[0].joints for frame in Performance(RESIDENT).frames()]
    for count, cast in enumerate(casts):
        if BLACKOUT[0] <= count / FPS < BLACKOUT[1]:
            cast.clear()
        cast.append((0, own[np.clip(count - len(casts) // 2, 0, len(own) - 1)]))
    return casts


class Days(Source):
    """The episodes. `between` is called before each."""

    name, kind, inputs, paced = "the simulated visitors", "simulated", frozenset(["skeleton"]), False

    def __init__(self, episodes, between):
        self._frames = self._play(episode(), episodes, between)

    def read(self, timeout):
        return next(self._frames, None)

    def _play(self, casts, episodes, between):
        for lap in range(episodes):
            between()
            for count, cast in enumerate(casts, lap * len(casts)):
                people = tuple(Person(role and role + lap * len(VISITS), joints) for role, joints in cast)
                yield Frame(count / FPS, people)
        self.state = "ended"


def listen(endpoint):
    """Each episode's actions as (time within it, label, score), a count of the rest, and the `Contract`."""
    episodes, counts, contract = {}, Counter(), Contract()
    with Subscriber(endpoint, topics=TOPICS) as subscriber:
        for item in subscriber:
            contract.follow(item)
            match item:
                case Action(time=time, label=label, score=score):
                    episodes.setdefault(time // EPISODE, []).append((round(time % EPISODE, 3), label, score))
                case Presence(event=event):
                    counts[event] += 1
                case Gap(lost=lost):
                    counts["lost"] += lost
                case Status(state="ended"):
                    break
    return list(episodes.values()), counts, contract


def soak(episodes):
    """The subscriber's findings, and (MB, handles, threads) before each episode."""
    samples, process, visitor = [], psutil.Process(), []

    def between():
        while visitor:
            visitor.pop().close()
        handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
        samples.append((process.memory_info().rss / 1e6, handles, process.num_threads()))
        # It reads nothing, so it takes a topic that cannot fill its queue within an episode.
        visitor.append(Subscriber(service.publisher.endpoint, topics=["person"]))

    config = Config(bind="tcp://127.0.0.1:*", wait_for=1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        with launch(config, source=Days(episodes, between)) as service:
            listener = pool.submit(listen, service.publisher.endpoint)
            service.run()
            visitor.pop().close()
        return *listener.result(), np.array(samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24, help="stream time")
    start = perf_counter()
    episodes, counts, contract, samples = soak(max(round(parser.parse_args().hours * 3600 / EPISODE), 10))
    tenth = len(samples) // 10
    early, late = np.median(samples[tenth : 2 * tenth + 1], axis=0), np.median(samples[-tenth - 1 :], axis=0)
    # In the first episode the resident has no past yet, so the second is the measure.
    first, others = episodes[1], episodes[2:]
    same = [other for other in others if [event[:2] for event in other] == [event[:2] for event in first]]
    drift = max((abs(a[2] - b[2]) for other in same for a, b in zip(first, other, strict=True)), default=0)

    print(f"{len(samples) * EPISODE / 3600:.1f} h of stream in {perf_counter() - start:.0f} s")
    checks = {
        f"memory: {early[0]:.1f} MB early, {late[0]:.1f} MB late": late[0] - early[0] < MAX_GROWTH,
        f"handles: {early[1]:.0f} early, {late[1]:.0f} late": late[1] <= early[1] + 1,
        f"threads: {early[2]:.0f} early, {late[2]:.0f} late": late[2] <= early[2],
        f"people: {counts['enter']} entered, {counts['leave']} left": counts["enter"] == counts["leave"],
        f"progress: {contract}": contract.counts["begin"] and not contract.breaches,
        f"postures: {contract.counts['posture']}": contract.counts["posture"] >= counts["enter"],
        f"messages lost: {counts['lost']}": not counts["lost"],
        f"episodes with the same {len(first)} events: {len(same)} of {len(samples) - 2}": len(same)
        == len(samples) - 2,
        f"largest change of a score: {drift:.4f}": drift < MAX_DRIFT,
    }
    for text, passed in checks.items():
        print("ok    " if passed else "FAILED", text)
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
