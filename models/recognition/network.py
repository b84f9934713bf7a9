"""The classifier: dense layers with ReLU between them. A linear SVM is stored as one such layer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Network:
    """`weights[i]` is float32 (inputs, outputs) and `biases[i]` is (outputs,)."""

    weights: tuple[NDArray, ...]
    biases: tuple[NDArray, ...]

    def logits(self, x: NDArray) -> NDArray:
        """Unnormalised log-probabilities (..., classes) for vectors (..., inputs)."""
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = x.dot(weight)
            x += bias
            np.maximum(x, 0, out=x)
        return x.dot(self.weights[-1]) + self.biases[-1]

    def scaled(self, factor: float) -> Network:
        """The same decisions, with every logit multiplied by `factor`."""
        scale = np.float32(factor)
        return Network(
            (*self.weights[:-1], self.weights[-1] * scale), (*self.biases[:-1], self.biases[-1] * scale)
        )


def softmax(logits: NDArray) -> NDArray:
    """Probabilities along the last axis."""
    raised = np.exp(logits - np.maximum.reduce(logits, axis=-1, keepdims=True))
    raised /= np.add.reduce(raised, axis=-1, keepdims=True)
    return raised
