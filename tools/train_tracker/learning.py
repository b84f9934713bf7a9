"""The network under torch: its first weights, its loss, and the optimiser."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from kinact.drivers import skeleton as sk
from kinact.models.perception.pose.network import ROUNDS, Estimate, Network, squared_distances
from kinact.models.perception.pose.points import PROBES

#: Widths: a point's features, its hidden layers, a joint's note, and the summary of the pose.
FEATURES, HIDDEN, NOTE, SUMMARY = 80, 128, 11, 192
#: Arms say the most about what someone does.
IMPORTANCE = torch.tensor([0.7, 0.7, 0.7, 1] + [1, 1.3, 1.6, 2] * 2 + [0.7, 1, 1, 0.7] * 2)
#: A joint is taught to attend to points within about this many metres of the nearest one.
FOCUS = 0.08
#: The share of the examples that get stray points.
STRAYS = 0.3

_MIRRORED_PROBES = [PROBES.tolist().index([row, -column]) for row, column in PROBES.tolist()]


class TorchNetwork(Network):
    def dense(self, layer: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weights[f"{layer}.weight"].T, self.weights[f"{layer}.bias"])

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def softmax(self, logits: Tensor) -> Tensor:
        return logits.softmax(-1)

    def join(self, arrays: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(arrays), -1)

    def fixed(self, values: Tensor) -> Tensor:
        return values.detach()


def first_weights() -> dict[str, Tensor]:
    """Random weights. Layers that add to a running sum start small."""
    layers = {
        "probe": (len(PROBES) + 3, HIDDEN, 1.4),
        "embed": (HIDDEN, FEATURES, 1),
        "judge": (SUMMARY, 64, 1),
        "verdict": (64, 2 * sk.JOINTS + 1, 0.1),
    }
    for stage in range(ROUNDS):
        layers |= {
            f"attend{stage}": (FEATURES, sk.JOINTS, 0.5),
            f"note{stage}": (FEATURES, NOTE, 1),
            f"gather{stage}": (sk.JOINTS * (NOTE + 3), SUMMARY, 0.5),
            f"think{stage}": (SUMMARY, SUMMARY, 1.4),
            f"decide{stage}": (SUMMARY, SUMMARY, 0.3),
            f"pose{stage}": (SUMMARY, 3 * sk.JOINTS, 0.1),
        }
        if stage:
            layers |= {
                f"mix{stage}": (FEATURES + sk.JOINTS + 3, HIDDEN, 1.4),
                f"tell{stage}": (SUMMARY, HIDDEN, 0.5),
                f"update{stage}": (HIDDEN, FEATURES, 0.3),
            }
    weights = {f"offset{stage}": torch.zeros(sk.JOINTS, 3, FEATURES) for stage in range(ROUNDS)}
    for name, (inputs, outputs, gain) in layers.items():
        weights[f"{name}.weight"] = torch.randn(inputs, outputs) * gain / math.sqrt(inputs)
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return weights


def batch(examples: NDArray, rng: np.random.Generator, thinning: int) -> dict[str, Tensor]:
    """Tensors with one of every `thinning` points. Every second example is mirrored, and all are warped a little."""
    count, stored = examples["positions"].shape[:2]
    kept = np.arange(0, stored, thinning) + rng.integers(thinning, size=(count, stored // thinning))
    fields = {name: examples[name][np.arange(count)[:, None], kept] for name in ("positions", "probes")}
    fields |= {name: examples[name].copy() for name in ("joints", "seen", "trust")}
    fields["probes"][::2] = fields["probes"][::2].take(_MIRRORED_PROBES, axis=-1)
    for name in ("joints", "seen", "trust"):
        fields[name][::2] = fields[name][::2, sk.MIRRORED]
    tensors = {name: torch.from_numpy(values).float() for name, values in fields.items()}
    _add_strays(tensors, rng)
    warp = np.eye(3) + rng.normal(0, 0.025, (count, 3, 3))
    warp[::2, 0] *= -1
    shift = torch.from_numpy(rng.normal(0, 0.015, (count, 1, 3))).float()
    for name in ("positions", "joints"):
        tensors[name] = tensors[name] @ torch.from_numpy(warp).float() + shift
    return tensors


def _add_strays(tensors: dict[str, Tensor], rng: np.random.Generator) -> None:
    """Give some examples a piece of a thing beside them, as real masks have: it must not make a body a thing."""
    positions, probes = tensors["positions"], tensors["probes"]
    things, count = np.flatnonzero(~tensors["trust"].numpy().any(axis=1)), positions.shape[1]
    for n in np.flatnonzero(rng.random(len(positions)) < STRAYS) if len(things) else ():
        thing, size = rng.choice(things), rng.integers(2, count // 4)
        piece = np.s_[(start := rng.integers(count - size)) : start + size]
        own, place = rng.choice(count, size, replace=False), rng.uniform((-0.6, -1.1, -0.5), (0.6, 0.3, 0.4))
        strays = positions[thing, piece] - positions[thing, piece].mean(0) + torch.from_numpy(place).float()
        positions[n, own], probes[n, own] = strays, probes[thing, piece].clone()
        centre = 0.5 * size / count * strays.mean(0)
        positions[n] -= centre
        tensors["joints"][n] -= centre


def loss(estimate: Estimate, truth: Mapping[str, Tensor]) -> Tensor:
    """Distances of every round's joints, with lesser terms for attention, confidence and being a body."""
    is_body = (truth["trust"].sum(-1, keepdim=True) > 0).float()
    weights = truth["trust"] * IMPORTANCE
    near = (-squared_distances(truth["joints"], truth["positions"]) / (2 * FOCUS**2)).softmax(-1)
    near = near * (weights * truth["seen"])[..., None]
    total = 0
    for stage, (joints, logits) in enumerate(zip(estimate.joints, estimate.attention, strict=True)):
        errors = (((joints - truth["joints"]) ** 2).sum(-1) + 1e-5).sqrt()
        total += (errors * weights).mean() * (1 if stage == ROUNDS - 1 else 0.25)
        total -= 0.005 * (near * logits.log_softmax(-1)).sum(-1).mean()
    doubt = errors.detach() * (-estimate.log_error).exp() + estimate.log_error
    seen = functional.binary_cross_entropy_with_logits(estimate.seen, truth["seen"], reduction="none")
    body = functional.binary_cross_entropy_with_logits(estimate.body, is_body[:, 0])
    return total + ((0.01 * doubt + 0.02 * seen) * is_body).mean() + 0.08 * body


class Optimiser:
    """Muon (momentum, orthogonalised) for the matrices, and Adam for the rest.

    torch's own Muon works in bfloat16, which most CPUs multiply very slowly.
    """

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self._matrices = [(w, torch.zeros_like(w)) for w in weights.values() if w.ndim == 2]
        self._adam = torch.optim.Adam(
            [w for w in weights.values() if w.ndim != 2], betas=(0.9, 0.98), fused=True
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in self._matrices:
            momentum.lerp_(weight.grad, 0.08)
            update = _orthogonalised(weight.grad.lerp(momentum, 0.92))
            weight.mul_(1 - 0.03 * rate).sub_(update, alpha=rate * 0.2 * math.sqrt(max(weight.shape)))
            weight.grad = None
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._adam.zero_grad()


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz steps with Muon's coefficients."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix
