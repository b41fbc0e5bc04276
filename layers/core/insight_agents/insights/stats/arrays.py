"""Array types and the few helpers that every method needs."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """Element by element, with `otherwise` where the divisor is zero."""
    a, b = np.asarray(top, float), np.asarray(bottom, float)
    out = np.full(np.broadcast_shapes(a.shape, b.shape), otherwise)
    np.divide(a, b, out=out, where=b != 0)
    return out


def spread(values: Floats) -> float:
    """A standard deviation that a few wild values do not move."""
    return float(1.4826 * np.median(np.abs(values - np.median(values)))) if len(values) else 0.0


def normal_score(t: ArrayLike, freedom: ArrayLike) -> Floats:
    """The normal deviate that is as rare as Student's t, by Wallace's approximation."""
    score, n = np.asarray(t, float), np.maximum(np.asarray(freedom, float), 1)
    size = (8 * n + 1) / (8 * n + 3) * np.sqrt(n * np.log1p(score**2 / n))
    return np.asarray(np.sign(score) * size)


def rarity(z: float) -> float:
    """Minus the logarithm of a normal deviate's two-sided p-value."""
    size = abs(z)
    if size > 30:  # erfc underflows, and its leading term is by now all of it
        return size**2 / 2 + math.log(size * math.sqrt(math.pi / 2))
    return -math.log(math.erfc(size / math.sqrt(2)))
