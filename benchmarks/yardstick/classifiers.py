"""The peers' classifiers, on series of float32 (cases, channels, samples)."""

import warnings
from typing import Any, Protocol

import numpy as np
from dtaidistance import dtw_ndim
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

#: Series are transformed so many at a time, to bound memory.
CHUNK = 1000
#: The ridge head's penalty for windows, and about what turns its margins into logits.
PENALTY, RIDGE_SHARPNESS = 3000.0, 4.0
#: DTW may warp by this share of a series, and is tried on so many templates, the nearest without warping.
BAND, SHORTLIST = 0.25, 30
#: About what turns the logarithms of distances into logits.
DTW_SHARPNESS = 15.0

# The first window of every stream is constant.
warnings.filterwarnings("ignore", "Data seen by instance")


class Classifier(Protocol):
    def learn(self, x: NDArray, y: NDArray) -> None:
        """Learn windows and their classes, on top of those of earlier calls."""

    def logits(self, x: NDArray) -> NDArray:
        """Uncalibrated logits (cases, classes), once every class has been learned."""

    def name(self, x: NDArray, y: NDArray, unknown: NDArray) -> NDArray:
        """Learn cut clips, and return the classes of `unknown`."""


class Rocket:
    """One of aeon's transforms, with a ridge head. For clips, its penalty is cross-validated as in aeon."""

    def __init__(self, transform: Any) -> None:
        self._transform = transform
        self._scaler = StandardScaler(copy=False)
        self._head = RidgeClassifier(PENALTY, copy_X=False)
        self._seen: list[tuple[NDArray, NDArray]] = []

    def _features(self, x: NDArray) -> NDArray:
        return self._transform.transform(x).astype(np.float32, copy=False)

    def learn(self, x: NDArray, y: NDArray) -> None:
        if not self._seen:
            self._scaler.fit(self._transform.fit(x).transform(x[:: len(x) // 500 + 1]))
        self._seen.append((self._scaler.transform(self._features(x)), y))
        self._head.fit(*map(np.concatenate, zip(*self._seen, strict=True)))

    def logits(self, x: NDArray) -> NDArray:
        chunks = (self._scaler.transform(self._features(x[i : i + CHUNK])) for i in range(0, len(x), CHUNK))
        return RIDGE_SHARPNESS * np.concatenate([self._head.decision_function(chunk) for chunk in chunks])

    def name(self, x: NDArray, y: NDArray, unknown: NDArray) -> NDArray:
        head = make_pipeline(StandardScaler(with_mean=False), RidgeClassifierCV(np.logspace(-3, 3, 10)))
        return head.fit(self._transform.fit_transform(x), y).predict(self._transform.transform(unknown))


class NearestNeighbour:
    """Each class is scored by its nearest template under dtaidistance's multivariate DTW."""

    def __init__(self, shortlist: int = SHORTLIST) -> None:
        self._shortlist = shortlist
        self._seen: list[tuple[NDArray, NDArray]] = []

    def learn(self, x: NDArray, y: NDArray) -> None:
        self._seen.append((x, y))
        x, self._classes = map(np.concatenate, zip(*self._seen, strict=True))
        self._templates = np.ascontiguousarray(x.swapaxes(1, 2), float)
        self._flat = x.reshape(len(x), -1)
        self._halves = np.vecdot(self._flat, self._flat) / 2

    def logits(self, x: NDArray) -> NDArray:
        unwarped = self._halves - x.reshape(len(x), -1) @ self._flat.T
        count, band = min(self._shortlist, len(self._flat)), round(BAND * x.shape[2])
        nearest = np.empty((len(x), self._classes.max() + 1))
        for series, rough, best in zip(x.swapaxes(1, 2), unwarped, nearest, strict=True):
            tried = np.argpartition(rough, count - 1)[:count]
            group = np.concatenate([series[None], self._templates[tried]])
            apart = dtw_ndim.distance_matrix_fast(
                group, window=band, block=((0, 1), (1, count + 1)), compact=True, parallel=False
            )
            # A class with no template on the shortlist is taken to be somewhat farther than all that are.
            best[:] = 1.1 * max(apart)
            np.minimum.at(best, self._classes[tried], apart)
        return -DTW_SHARPNESS * np.log(nearest + 1e-6)

    def name(self, x: NDArray, y: NDArray, unknown: NDArray) -> NDArray:
        self.learn(x, y)
        return self.logits(unknown).argmax(axis=1)
