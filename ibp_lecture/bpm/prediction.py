"""The chance that each of several independent Gaussian scores is the largest."""

import numpy as np
from scipy.special import ndtr

_REACH = 6  # standard deviations; the mass beyond is 1e-9
_CELLS_PER_BLOCK = 2**16


def win_probabilities(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """P(c) = ∫ N(s; mean_c, variance_c) ∏ⱼ≠c Φ((s − mean_j) / sd_j) ds, for each row.

    The largest score lies above floor = maxⱼ (mean_j − 6 sd_j), and a class has its say within
    12 of its own sd from there. So the trapezoid rule, on nodes that spread out geometrically
    from the floor, resolves narrow and wide classes alike.
    """
    sd = np.sqrt(variance)
    mean = mean - (mean - _REACH * sd).max(axis=1, keepdims=True)  # the floor is now 0
    unit = _REACH * sd.min(axis=1, keepdims=True)
    spans = np.log1p((mean + _REACH * sd).max(axis=1, keepdims=True) / unit)
    step = 0.06 / np.sqrt(np.log(mean.shape[1] + 1))  # the largest of many scores is narrower
    t = np.arange(0, spans.max(initial=0) + step, step)[:, None, None]

    wins = np.empty(mean.shape)
    size = 1 + _CELLS_PER_BLOCK // (t.size * mean.shape[1])
    for start in range(0, len(mean), size):
        rows = slice(start, start + size)
        z = (unit[rows] * np.expm1(t) - mean[rows]) / sd[rows]
        below = ndtr(z)  # at least Φ(−6), so it is safe to divide by
        all_below = below.prod(axis=2, keepdims=True)
        wins[rows] = (np.exp(t - z**2 / 2) * all_below / below).sum(axis=0) / sd[rows]
    return wins / wins.sum(axis=1, keepdims=True)
