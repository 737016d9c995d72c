"""Closed forms for the stable Indian buffet process; sigma = 0, c = 1 is the one-parameter IBP.

References: Griffiths and Ghahramani (2011); Teh and Görür (2009).
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaln, exprel, gammaln, xlog1py, xlogy

from ibp_lecture import matrices
from ibp_lecture.parameters import ALPHA, SIGMA, N, P, Parameter, check_process, count

__all__ = [
    "asymptotic_features",
    "expected_atoms_above",
    "expected_degree_counts",
    "expected_features",
    "expected_finite_features",
    "levy_density",
    "limiting_degree_share",
    "log_pmf",
    "new_feature_rates",
]

_WEIGHT = Parameter("w", float, "a number with 0 < w <= 1", lambda w: 0 < w <= 1)


def new_feature_rates(alpha: float, n: int, *, sigma: float = 0, c: float = 1) -> np.ndarray:
    """The mean number of new features in rows i = 1…n.

    λᵢ = α Γ(1+c) Γ(i−1+c+σ) / [Γ(i+c) Γ(c+σ)], so λ₁ = α and λᵢ₊₁ / λᵢ = (i−1+c+σ) / (i+c).
    """
    alpha, sigma, c = check_process(alpha, sigma, c)
    rates = np.arange(-1.0, N.check(n) - 1)
    later = rates[1:]
    np.divide(later + (c + sigma), later + (c + 1), out=later)
    rates[:1] = alpha
    return np.cumprod(rates, out=rates)


def expected_features(alpha: float, n: ArrayLike, *, sigma: float = 0, c: float = 1) -> Any:
    """Λ = λ₁ + … + λₙ: the number of features is Poisson(Λ). `n` may be an array."""
    alpha, sigma, c = check_process(alpha, sigma, c)
    return plain_number(features_per_alpha(whole_numbers(n, "n"), sigma, c)) * alpha


def asymptotic_features(alpha: float, n: ArrayLike, *, sigma: float = 0, c: float = 1) -> Any:
    """The leading term of Λ for large n: α c log n, or (α/σ) Γ(1+c) / Γ(c+σ) n^σ if σ > 0."""
    alpha, sigma, c = check_process(alpha, sigma, c)
    rows = whole_numbers(n, "n")
    if sigma == 0:
        return plain_number(alpha * c * np.log(np.maximum(rows, 1)))
    return plain_number(alpha / sigma * np.exp(gammaln(1 + c) - gammaln(c + sigma)) * rows**sigma)


def expected_finite_features(alpha: float, n: int, p: int) -> float:
    """The mean number of non-empty columns in the finite model: p [1 − ∏ⱼ j / (j + α/p)]."""
    alpha, n, p = ALPHA.check(alpha), N.check(n), P.check(p)
    return float(-p * np.expm1(-np.log1p(alpha / p / np.arange(1, n + 1)).sum()))


def expected_degree_counts(alpha: float, n: int, *, sigma: float = 0, c: float = 1) -> np.ndarray:
    """The mean number of features with m owners, for m = 1…n: binom(n, m) f(m)."""
    alpha, sigma, c = check_process(alpha, sigma, c)
    n = N.check(n)
    return alpha * np.exp(log_degree_rate(np.arange(1, n + 1), n, sigma, c))


def limiting_degree_share(m: ArrayLike, sigma: float) -> Any:
    """The share of features with m owners as n → ∞: σ Γ(m−σ) / [Γ(1−σ) m!]."""
    sigma, owners = SIGMA.check(sigma), whole_numbers(m, "m", least=1)
    log_share = gammaln(owners - sigma) - gammaln(1 - sigma) - gammaln(owners + 1)
    return plain_number(sigma * np.exp(log_share))


def levy_density(w: ArrayLike, alpha: float, *, sigma: float = 0, c: float = 1) -> Any:
    """The density of atoms at weight w: α w^(−1−σ) (1−w)^(c+σ−1) / B(1−σ, c+σ)."""
    alpha, sigma, c = check_process(alpha, sigma, c)
    weights = _weights(w)
    log_shape = xlog1py(c + sigma - 1, -weights) - (1 + sigma) * np.log(weights)
    return plain_number(alpha * np.exp(log_shape - betaln(1 - sigma, c + sigma)))


def expected_atoms_above(
    w: ArrayLike, alpha: float, n: int, *, sigma: float = 0, c: float = 1
) -> Any:
    """The mean number of atoms heavier than w among those that n objects use.

    The weight of a feature with m owners is Beta(m−σ, n−m+c+σ).
    """
    counts = expected_degree_counts(alpha, n, sigma=sigma, c=c)
    m = np.arange(1, counts.size + 1)
    return plain_number(
        betainc((n - m) + (c + sigma), m - sigma, 1 - _weights(w)[..., None]) @ counts
    )


def log_pmf(Z: Any, alpha: float, *, sigma: float = 0, c: float = 1) -> float:
    """The log probability of Z's left-ordered class: e^(−Λ) ∏ₖ f(mₖ) / ∏ₕ Kₕ!.

    f(m) = α B(m−σ, n−m+c+σ) / B(1−σ, c+σ), and Kₕ counts identical columns.
    Empty columns are ignored.
    """
    alpha, sigma, c = check_process(alpha, sigma, c)
    return class_log_pmf(matrices.as_binary(Z), alpha, sigma, c)


def class_log_pmf(Z: Any, alpha: float, sigma: float, c: float) -> float:
    n, owners = Z.shape[0], np.diff(Z.indptr)
    owners = owners[owners > 0]
    return float(
        xlogy(owners.size, alpha)
        + log_column_rate(owners, n, sigma, c).sum()
        - alpha * features_per_alpha(n, sigma, c)
        - gammaln(matrices.identical_column_counts(Z) + 1).sum()
    )


def log_column_rate(m: np.ndarray, n: int, sigma: float, c: float) -> np.ndarray:
    """log f(m) at α = 1: the log mean number of copies of one given column with m ones."""
    return betaln(m - sigma, (n - m) + (c + sigma)) - betaln(1 - sigma, c + sigma)


def log_degree_rate(m: np.ndarray, n: int, sigma: float, c: float) -> np.ndarray:
    log_binomial = -np.log(n + 1) - betaln(m + 1, n - m + 1)
    return log_binomial + log_column_rate(m, n, sigma, c)


def features_per_alpha(n: Any, sigma: float, c: float) -> np.ndarray:
    """Λ / α = 1 + (c+σ) (e^(σS) − 1) / σ, where S = Σⱼ log(1 + σ/(j+c)) / σ over 0 < j < n.

    The usual ratio of gamma functions cancels badly for tiny σ. This form does not, and
    costs the same for any n: past 1,000 terms, S follows Stirling's series.
    """
    terms = np.maximum(n - 1, 0)
    summed = np.minimum(terms, 1000)
    x = np.arange(1, summed.max(initial=0) + 1) + c
    S = np.cumsum(np.r_[0, 1 / (x * exprel(np.log1p(sigma / x)))])[summed]

    start, rest = summed + 1 + c, terms - summed
    u, v = 1 / start, 1 / (start + rest)
    series = (sigma - 1) * (6 - (2 * sigma - 1) * (u + v)) / 12
    S = S + np.log1p(rest * u) - rest * u * v * series
    return np.where(n > 0, 1 + (c + sigma) * S * exprel(sigma * S), 0.0)


def whole_numbers(values: Any, name: str, least: int = 0) -> np.ndarray:
    check, array = count(name, least).check, np.asarray(values)
    suspects = array.ravel()
    if array.dtype.kind in "iu" and array.size:
        suspects = np.array([array.min(), array.max()])
    for value in suspects:
        check(value)
    return array.astype(np.int64)


def _weights(w: ArrayLike) -> np.ndarray:
    weights = np.asarray(w)
    for value in np.sort(weights, axis=None)[[0, -1]] if weights.size else ():
        _WEIGHT.check(value)
    return weights


def plain_number(values: np.ndarray) -> Any:
    return float(values) if np.ndim(values) == 0 else values
