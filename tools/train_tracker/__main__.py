"""The command: makes the examples, trains for a number of steps, and writes the weights."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.typing import NDArray

from kinact.drivers import skeleton as sk
from kinact.models.perception.pose.network import Network
from tools.train_tracker import examples, learning, proposals
from tools.train_tracker.footage import SUBJECTS
from tools.train_tracker.poses import Poses

#: Examples in a file of rendered ones, and in a step.
SHARD = 10_000
BATCH = 192
#: The share of a step's examples that show real people.
REAL_SHARE = 0.3
#: The share that are the person finder's proposals.
PROPOSED_SHARE = 0.09
#: Steps between checkpoints, and the steps over which the learning rate rises.
CHECKPOINT = 250
WARM_UP = 50


def stored(path: Path, make: Callable[[], NDArray]) -> NDArray:
    """The examples in a file, which is made first if need be."""
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        np.save(unfinished := path.with_suffix(".part.npy"), make())
        unfinished.replace(path)
    return np.load(path, mmap_mode="r")


def sample(shards: Sequence[NDArray], count: int, rng: np.random.Generator) -> list[NDArray]:
    return [shard[rng.integers(len(shard), size=count // len(shards))] for shard in shards]


@torch.no_grad()
def score(network: Network, shard: NDArray) -> str:
    """Errors on a fixed thousand of a shard's examples."""
    truth = learning.batch(shard[:: len(shard) // 1000].copy(), np.random.default_rng(0), thinning=1)
    errors = (network(truth["positions"], truth["probes"]).joints[-1] - truth["joints"]).norm(dim=-1) * 100
    errors = errors[truth["trust"].sum(-1) > 0]
    return f"{errors.mean():.2f} cm, hands {errors[:, [sk.HAND_LEFT, sk.HAND_RIGHT]].mean():.2f} cm"


def train(
    output: Annotated[Path, typer.Argument(help="The .npz file to write.")],
    work: Annotated[Path, typer.Option(help="A folder for examples (3 GB) and checkpoints.")],
    hold_out: Annotated[list[int] | None, typer.Option(help="A UTD-MHAD subject to leave out, 4-6.")] = None,
    steps: int = 5000,
    rate: Annotated[float, typer.Option(help="The highest learning rate.")] = 0.004,
    shards: Annotated[int, typer.Option(help=f"Rendered examples, in units of {SHARD}.")] = 12,
    thinning: Annotated[int, typer.Option(help="A step sees one in so many of the stored points.")] = 4,
    every: Annotated[int, typer.Option(help="Use one in so many of the real frames.")] = 1,
    start: Annotated[Path | None, typer.Option(help="Weights to start from.")] = None,
) -> None:
    """Train the body tracker. An interrupted run goes on from its last checkpoint."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    work.mkdir(parents=True, exist_ok=True)
    poses = cache(Poses)
    real = {n: stored(work / f"subject{n}.npy", partial(examples.filmed, n, every)) for n in SUBJECTS}
    rendered = [
        stored(work / f"rendered{n}.npy", lambda n=n: examples.rendered(poses(), SHARD, n))
        for n in range(shards)
    ]
    proposed = stored(work / "proposed.npy", lambda: proposals.proposed(poses(), SHARD, 0))
    watched = {"training": rendered[0]} | {f"subject {n}": real.pop(n) for n in hold_out or ()}

    checkpoint = work / f"{output.stem}.checkpoint"
    if checkpoint.exists():
        done, weights = torch.load(checkpoint)
    elif start:
        done, weights = 0, {name: torch.from_numpy(w) for name, w in Network.load(start).weights.items()}
    else:
        done, weights = 0, learning.first_weights()
    network = learning.TorchNetwork({name: w.requires_grad_() for name, w in weights.items()})
    optimiser, rng = learning.Optimiser(weights), np.random.default_rng([steps, done])

    for step in range(done + 1, steps + 1):
        filmed = sample(list(real.values()), round(BATCH * REAL_SHARE), rng)
        drawn = sample([proposed], round(BATCH * PROPOSED_SHARE), rng)
        drawn += sample(rendered, BATCH - sum(map(len, filmed + drawn)), rng)
        truth = learning.batch(np.concatenate(filmed + drawn), rng, thinning)
        learning.loss(network(truth["positions"], truth["probes"]), truth).backward()
        optimiser.step(rate * min((step - done) / WARM_UP, 1, 1.5 * (1.005 - step / steps)))
        if step % CHECKPOINT == 0 or step == steps:
            torch.save((step, weights), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        if step % (2 * CHECKPOINT) == 0 or step == steps:
            scores = "; ".join(f"{name} {score(network, shard)}" for name, shard in watched.items())
            print(f"step {step}, {time.process_time():.0f} s: {scores}", file=sys.stderr)
    np.savez_compressed(output, **{name: w.detach().half().numpy() for name, w in weights.items()})
    checkpoint.unlink()


if __name__ == "__main__":
    typer.run(train)
