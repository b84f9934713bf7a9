"""The network that turns a person's points into joints.

Each joint attends to the points that look like its part of the body, and is placed relative to them. A summary
of the whole pose then goes back to the points, which look again: three rounds settle which arm is which.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from kinact.drivers.skeleton import JOINTS

WEIGHTS = Path(__file__).with_name("weights.npz")
ROUNDS = 3
#: A point counts as half near to a joint at this distance, in metres.
NEARNESS = 0.15

#: A numpy array here, and a torch tensor in training, which runs this same code. Leading axes are people.
Array = Any


class Estimate(NamedTuple):
    """The network's answer for N points."""

    #: Each round's joints (20, 3), in metres from the points' centre. The last is the answer.
    joints: list[Array]
    #: Each round's logits (20, N) of the joints' attention.
    attention: list[Array]
    #: (20,): the logarithm of each joint's expected error in metres, and the logit that it is in view.
    log_error: Array
    seen: Array
    #: The logit that the points are of a person at all.
    body: Array


class Network:
    """The layers, over weights named `LAYER.weight` (inputs, outputs) and `LAYER.bias`."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    @classmethod
    @cache
    def load(cls, path: Path = WEIGHTS) -> Self:
        """The network with stored weights, read once for everyone in view."""
        with np.load(path) as stored:
            return cls({name: stored[name].astype(np.float32) for name in stored.files})

    def __call__(self, positions: Array, probes: Array) -> Estimate:
        """The estimate for the fields of `Points`, both as float32."""
        place = 3 * positions
        features = self.dense("embed", self.relu(self.dense("probe", self.join([probes / 80 - 0.7, place]))))
        poses: list[Array] = []
        attention, summary = [], 0
        for stage in range(ROUNDS):
            if stage:
                features = features + self._look_again(stage, features, positions, poses[-1], summary)
            logits = self.dense(f"attend{stage}", features).mT
            shares = self.softmax(logits)
            parts, anchors = shares @ features, shares @ positions
            notes = self.join([self.dense(f"note{stage}", parts), 3 * anchors])
            summary = summary + self.dense(f"gather{stage}", notes.reshape(*notes.shape[:-2], 1, -1))
            summary = summary + self.dense(f"decide{stage}", self.relu(self.dense(f"think{stage}", summary)))
            local = (self.weights[f"offset{stage}"] @ parts[..., None])[..., 0]
            poses.append(anchors + 0.1 * (local + self.dense(f"pose{stage}", summary).reshape(local.shape)))
            attention.append(logits)
        verdict = self.dense("verdict", self.relu(self.dense("judge", summary)))[..., 0, :]
        return Estimate(
            poses, attention, verdict[..., :JOINTS] - 3, verdict[..., JOINTS:-1], verdict[..., -1]
        )

    def _look_again(
        self, stage: int, features: Array, positions: Array, joints: Array, summary: Array
    ) -> Array:
        """What each point learns from the pose so far."""
        nearness = NEARNESS**2 / (NEARNESS**2 + squared_distances(positions, self.fixed(joints)))
        own = self.dense(f"mix{stage}", self.join([features, 3 * nearness, 3 * positions]))
        return self.dense(f"update{stage}", self.relu(own + self.dense(f"tell{stage}", summary)))

    def dense(self, layer: str, inputs: Array) -> Array:
        # As one product of matrices: numpy would make one for each person.
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[f"{layer}.weight"]
        outputs += self.weights[f"{layer}.bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def relu(self, values: Array) -> Array:
        # A row of zeros is twice as fast as one zero.
        return np.maximum(values, np.zeros(values.shape[-1], values.dtype), out=values)

    def softmax(self, logits: Array) -> Array:
        # Without the floor, tiny shares become denormal numbers, which are many times slower to multiply.
        shares = np.exp(np.maximum(logits - logits.max(-1, keepdims=True), -30))
        return shares / shares.sum(-1, keepdims=True)

    def join(self, arrays: Sequence[Array]) -> Array:
        return np.concatenate(arrays, -1)

    def fixed(self, values: Array) -> Array:
        """Values through which training sends no gradient."""
        return values


def squared_distances(these: Array, those: Array) -> Array:
    """(..., N, M) between points (..., N, 3) and (..., M, 3)."""
    return (these * these).sum(-1)[..., None] + (those * those).sum(-1)[..., None, :] - 2 * these @ those.mT
