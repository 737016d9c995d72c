"""One collapsed Gibbs sweep over Z in the linear-Gaussian model, compiled.

With A integrated out, a row x is predicted from the other rows as N(z W, σ_X² (1 + z M zᵀ)),
where M = (ZᵀZ + ratio I)⁻¹, W = M ZᵀX and ratio = σ_X² / σ_A². Taking a row out of M and W, or
putting it back, is a rank-one update (Doshi-Velez and Ghahramani 2009). The code is plain
loops, which compile much faster than array expressions.
"""

import math

import numpy as np

from ibp_lecture.compiling import compiled


@compiled
def sweep(
    X: np.ndarray,
    Z: np.ndarray,  # with at least proposals.sum() empty columns, for new features
    M: np.ndarray,
    W: np.ndarray,
    m: np.ndarray,  # column sums
    noise_variance: float,
    ratio: float,
    proposals: np.ndarray,  # for each row, a Poisson(α/N) number of singletons
    rng: np.random.Generator,
) -> None:
    (N, D), K = X.shape, m.size
    residual, Mz, order = np.empty(D), np.empty(K), np.arange(K)
    for i in range(N):
        z = Z[i]
        spread = _predict(X[i], z, M, W, residual, Mz)
        _update(-1, z, M, W, m, residual, Mz, spread)
        spread = _predict(X[i], z, M, W, residual, Mz)
        error = 0.0
        for d in range(D):
            error += residual[d] ** 2
        fit = _log_likelihood(error, spread, D, noise_variance)

        # Features that other rows have. A fixed order, or dropping this row's singletons
        # first, would each bias the chain.
        for done in range(K):
            pick = done + int(rng.random() * (K - done))
            order[done], order[pick] = order[pick], order[done]
            k = order[done]
            if m[k] == 0:
                continue
            sign = -1.0 if z[k] else 1.0
            new_error = 0.0
            for d in range(D):
                new_error += (residual[d] - sign * W[k, d]) ** 2
            new_spread = spread + 2 * sign * Mz[k] + M[k, k]
            new_fit = _log_likelihood(new_error, new_spread, D, noise_variance)
            odds_against = math.exp(fit - new_fit) * (
                (N - m[k]) / m[k] if sign > 0 else m[k] / (N - m[k])
            )
            if rng.random() * (1 + odds_against) < 1:
                z[k], error, spread, fit = not z[k], new_error, new_spread, new_fit
                for d in range(D):
                    residual[d] -= sign * W[k, d]
                for j in range(K):
                    Mz[j] += sign * M[k, j]

        # Metropolis: swap this row's singletons for the proposed number. No other row says
        # what they look like, so each only adds 1/ratio to the spread.
        gained = proposals[i]
        for k in range(K):
            gained -= m[k] == 0 and z[k]
        new_fit = _log_likelihood(error, spread + gained / ratio, D, noise_variance)
        if gained != 0 and rng.random() < math.exp(new_fit - fit):
            left = proposals[i]
            for k in range(K):
                if m[k] == 0:
                    z[k] = left > 0
                    left -= 1

        spread = _predict(X[i], z, M, W, residual, Mz)
        _update(1, z, M, W, m, residual, Mz, spread)


@compiled
def _log_likelihood(error: float, spread: float, D: int, noise_variance: float) -> float:
    return -0.5 * (D * math.log(1 + spread) + error / (noise_variance * (1 + spread)))


@compiled
def _predict(
    x: np.ndarray, z: np.ndarray, M: np.ndarray, W: np.ndarray, residual: np.ndarray, Mz: np.ndarray
) -> float:
    """Set residual = x − z W and Mz = M zᵀ, and return the spread z M zᵀ."""
    for d in range(x.size):
        residual[d] = x[d]
    for j in range(z.size):
        Mz[j] = 0.0
    spread = 0.0
    for k in range(z.size):
        if z[k]:
            spread += 2 * Mz[k] + M[k, k]
            for d in range(x.size):
                residual[d] -= W[k, d]
            for j in range(z.size):
                Mz[j] += M[k, j]
    return spread


@compiled
def _update(
    sign: int,
    z: np.ndarray,
    M: np.ndarray,
    W: np.ndarray,
    m: np.ndarray,
    residual: np.ndarray,
    Mz: np.ndarray,
    spread: float,
) -> None:
    """Add (sign 1) or remove (sign −1) a row, by the Sherman-Morrison formula."""
    for k in range(z.size):
        m[k] += sign * z[k]
        gain = Mz[k] / (sign + spread)
        for j in range(z.size):
            M[k, j] -= gain * Mz[j]
        for d in range(residual.size):
            W[k, d] += gain * residual[d]
