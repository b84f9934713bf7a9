"""Fits a `Network`: by gradient descent, or as one linear layer."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from kinact.models.recognition.network import Network, softmax

#: Vectors (N, D), and for each class whether it is a right answer (N, classes).
type Windows = tuple[NDArray, NDArray]

BATCH = 192
#: The share of inputs and of hidden units that each step leaves out, and the weight decay.
INPUT_DROPOUT, DROPOUT, DECAY = 0.2, 0.15, 0.05
#: Each vector is first moved this many standard deviations the way that most raises its loss (adversarial
#: training), which keeps the borders between classes away from the examples.
ADVERSARIAL_STEP = 1.5
#: The share of each target that is spread over all classes, which keeps scores from saturating.
SMOOTHING = 0.02
#: Ridge regression's penalty, as a multiple of the vectors' mean squared length.
RIDGE = 0.6


class Mlp:
    """A small network and AdamW's state, so that learning can go on with more data.

    scikit-learn's network has no dropout, without which a few examples are learned by heart. `strength`
    scales that and the adversarial step.
    """

    def __init__(
        self, sample: NDArray, hidden: tuple[int, ...], classes: int, rng: Generator, strength: float = 1.0
    ) -> None:
        self._rng, self._step = rng, ADVERSARIAL_STEP * strength
        dropouts = np.sqrt(strength) * np.array([INPUT_DROPOUT, *[DROPOUT] * len(hidden)])
        self._mean, spread = sample.mean(axis=0), sample.std(axis=0)
        # The floor keeps a feature that barely varies in training from being blown up.
        self._scale = 1 / (spread + 0.3 * np.median(spread) + 1e-6)
        shapes = list(pairwise((sample.shape[1], *hidden, classes)))
        self._weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
        self._biases = [np.zeros(outputs, np.float32) for _, outputs in shapes]
        self._moments = [(np.zeros_like(p), np.zeros_like(p)) for p in (*self._weights, *self._biases)]
        self._steps = 0
        # Drawing a fresh mask for each step would cost as much as the step.
        self._masks = [
            (rng.random((4 * BATCH, inputs), np.float32) >= share) / np.float32(1 - share)
            for (inputs, _), share in zip(shapes, dropouts, strict=True)
        ]
        self._masks[0] *= self._scale

    def learn(
        self,
        parts: Sequence[Windows],
        passes: float,
        rates: tuple[float, float],
        advance: Callable[[float], None],
    ) -> None:
        """Go through all parts so many times, as the learning rate falls between `rates`."""
        sizes = np.array([len(y) for _, y in parts])
        steps = max(int(passes * sizes.sum() / BATCH), 40)
        # Each batch draws on every part. Joining them instead would double the memory that training takes.
        shares = np.diff(np.round(BATCH * sizes.cumsum() / sizes.sum()).astype(int), prepend=0)
        orders = [
            np.concatenate([self._rng.permutation(size) for _ in range(steps * share // size + 1)])[
                : steps * share
            ].reshape(steps, share)
            for size, share in zip(sizes, shares, strict=True)
        ]
        for step, chosen in enumerate(zip(*orders, strict=True)):
            x, y = (
                np.concatenate([part[column][rows] for part, rows in zip(parts, chosen, strict=True)])
                for column in (0, 1)
            )
            rate = (rates[0] + (rates[1] - rates[0]) * step / steps) * min(1, (step + 1) / 20)
            self._descend(self._gradients(x, y), rate)
            advance(1 / steps)

    def network(self) -> Network:
        """The network as it stands, with the scaling of its inputs folded into the first layer.

        Weights are laid out by column, in which order one vector goes through them a fifth quicker.
        """
        first = self._weights[0] * self._scale[:, None]
        weights = [first, *self._weights[1:]]
        biases = [self._biases[0] - self._mean @ first, *self._biases[1:]]
        return Network(
            tuple(w.astype(np.float32, order="F") for w in weights),
            tuple(b.astype(np.float32) for b in biases),
        )

    def _gradients(self, x: NDArray, y: NDArray) -> list[NDArray]:
        x -= self._mean
        x *= self._mask(0)
        worse = self._errors(x, y)[1][0] @ self._weights[0].T
        worse *= self._step / np.sqrt(np.vecdot(worse, worse)[:, None] + 1e-20)
        x += worse
        inputs, errors = self._errors(x, y)
        weights = [given.T @ error for given, error in zip(inputs, errors, strict=True)]
        return weights + [error.sum(axis=0) for error in errors]

    def _errors(self, x: NDArray, y: NDArray) -> tuple[list[NDArray], list[NDArray]]:
        """Each layer's inputs, and the gradient of the loss at its outputs."""
        inputs, gates = [], []
        for layer, (weight, bias) in enumerate(zip(self._weights, self._biases, strict=True)):
            if layer:
                gates.append(self._mask(layer) * (x > 0))
                x *= gates[-1]
            inputs.append(x)
            x = x @ weight + bias
        # The loss is that of the right answers' summed probability, so they may share it in any way.
        wanted = softmax(np.where(y, x, -np.inf))
        errors = [softmax(x) - (1 - SMOOTHING) * wanted - SMOOTHING / x.shape[1]]
        for weight, gate in zip(self._weights[:0:-1], reversed(gates), strict=True):
            errors.insert(0, errors[0] @ weight.T * gate)
        return inputs, errors

    def _mask(self, layer: int) -> NDArray:
        first = self._rng.integers(len(self._masks[layer]) - BATCH)
        return self._masks[layer][first : first + BATCH]

    def _descend(self, gradients: list[NDArray], rate: float) -> None:
        self._steps += 1
        size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for values, gradient, (mean, square) in zip(
            (*self._weights, *self._biases), gradients, self._moments, strict=True
        ):
            # The moments are kept as plain sums, a tenth and a hundredth of which are Adam's averages.
            mean *= 0.9
            mean += gradient
            square *= 0.99
            square += np.square(gradient, out=gradient)
            square += 1e-12
            np.divide(mean, np.sqrt(square, out=gradient), out=gradient)
            gradient *= size
            values *= 1 - rate * DECAY
            values -= gradient


def fit_linear(x: NDArray, y: NDArray, classes: int, svm_cost: float | None) -> Network:
    """Each class against the rest: a linear SVM, or without a cost ridge regression.

    A class without examples never wins.
    """
    weight, bias = np.zeros((x.shape[1], classes), np.float32), np.full(classes, -10, np.float32)
    present = np.unique(y)
    if len(present) == 1:
        bias[present] = 0
    elif svm_cost is None:
        from sklearn.linear_model import Ridge

        ridge = Ridge(RIDGE * x.var(axis=0).sum() + 1e-6).fit(x, np.where(y[:, None] == present, 1, -1))
        weight[:, present], bias[present] = ridge.coef_.T, ridge.intercept_
    else:
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=svm_cost, dual=True, max_iter=20_000, tol=1e-3, random_state=0).fit(x, y)
        sign = np.array([[-1], [1]]) if len(present) == 2 else np.ones((1, 1))
        weight[:, present], bias[present] = (sign * svm.coef_).T, sign[:, 0] * svm.intercept_
    return Network((weight,), (bias,))
